"""What a user sees in the terminal, held against the README and the reference."""

import os
import re
import termios

import pytest

from tests.helpers.course import COMMAND, ROOT, write
from tests.helpers.slow_class import slow_class


@pytest.mark.slow
def test_the_readme_command_prints_what_the_readme_shows(course):
    for name in ("solutions/ridge-lasso-svm", "solutions/course", "examples"):
        (course.folder / name).symlink_to(ROOT / name)
    readme = (ROOT / "README.md").read_text()
    arguments = re.search(r"bin/autograder (grade .*)", readme)[1].split()
    done = course.run(*arguments)
    assert (done.returncode, done.stdout) == (0, re.search(r"```text\n(.*?)```", readme, re.S)[1])

    example = re.findall(r"```python\n(.*?)```", (ROOT / "docs/reference.md").read_text(), re.S)[-1]
    printed = course.run("-c", example, command=COMMAND[:1]).stdout
    assert "sample-01-all-right {'ridge': 5.0, 'lasso': 6.0" in printed


def test_a_terminal_gets_a_progress_bar_with_the_time_left(course):
    write(course.folder / "class", slow_class(6))
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    course.run("grade", "hw", "class", capture_output=False, stderr=terminal)
    assert re.search(r"Grading .* [1-6]/6, \d\d:\d\d left", os.read(screen, 1 << 16).decode())
