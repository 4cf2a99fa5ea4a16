"""The sample class, graded as the README and the reference say."""

import re

from tests.support import COMMAND, ROOT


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
