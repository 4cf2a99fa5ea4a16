import re

from tests.helpers.course import ROOT


def test_imports_run_only_up_the_table_in_the_docs():
    table = (ROOT / "docs/architecture.md").read_text().partition("## Folders")[2]
    rows = [re.findall(r"`(\w+)", row) for row in re.findall(r"^\| (`.*?) \|", table, re.M)]
    rank = {name: position for position, row in enumerate(rows) for name in row}
    for path in (ROOT / "autograder").rglob("[!_]*.py"):
        own = path.relative_to(ROOT / "autograder").parts[0].removesuffix(".py")
        for imported in re.findall(r"^ *from autograder\.(\w+)", path.read_text(), re.M):
            assert rank[imported] <= rank[own], f"{path} imports {imported}"
