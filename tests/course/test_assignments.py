"""What holds for every bundled assignment."""

import subprocess

import pytest

from tests.helpers.course import COMMAND, ROOT

NAMES = sorted(path.parent.name for path in ROOT.glob("solutions/*/assignment.toml"))
NEEDS_PYTORCH = "neural-network"


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=pytest.mark.slow) if n == NEEDS_PYTORCH else n for n in NAMES]
)
@pytest.mark.parametrize("command", ["verify", "build --check"])
def test_verifies_and_has_a_current_handout(name, command):
    done = subprocess.run(
        [*COMMAND, *command.split(), name], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
