"""What holds for every bundled assignment."""

import subprocess

import pytest

from tests.helpers.course import COMMAND, ROOT

NAMES = sorted(path.parent.name for path in ROOT.glob("solutions/*/assignment.toml"))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("command", ["verify", "build --check"])
def test_verifies_and_has_a_current_handout(name, command):
    done = subprocess.run(
        [*COMMAND, *command.split(), name], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
