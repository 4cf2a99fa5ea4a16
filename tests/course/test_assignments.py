"""What holds for every bundled assignment."""

import subprocess

import pytest

from tests.helpers.course import COMMAND, ROOT

NAMES = sorted(path.parent.name for path in ROOT.glob("solutions/*/assignment.toml"))


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_verifies(name):
    succeeds("verify", name)


@pytest.mark.parametrize("name", NAMES)
def test_has_a_current_handout(name):
    succeeds("build", "--check", name)


def succeeds(*arguments):
    done = subprocess.run([*COMMAND, *arguments], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
