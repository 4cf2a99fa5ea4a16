"""Builds nbgrader courses: by hand for one case, or from a seed across its features."""

import copy
import json
import random

from tests.helpers.course import Course, cell, notebook, write

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def marked(id, source, kind="code", **flags):
    defaults = {"grade": False, "solution": False, "locked": False, "task": False}
    metadata = defaults | flags | {"grade_id": id, "schema_version": 3}
    return cell(source, kind, metadata={"nbgrader": metadata})


def answer(id, source):
    return marked(id, source, solution=True)


def graded(id, source, points=1):
    return marked(id, source, grade=True, locked=True, points=points)


def locked(id, source):
    return marked(id, source, locked=True)


def written(id, source, points=2, kind="markdown"):
    return marked(id, source, kind, grade=True, solution=True, points=points)


def task(id, source, points=2):
    return marked(id, source, "markdown", task=True, locked=True, points=points)


def hidden(source):
    return f"### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"


def with_source(original, source, **changes):
    return original | {"source": source} | changes


class NbgraderCourse(Course):
    """A course folder with `source/hw`. Its files are given by their paths from there."""

    def __init__(self, folder, files, config=""):
        self.folder, self.out = folder, folder / "results" / "hw"
        self.assignment = write(folder / "source" / "hw", files)
        write(folder, {"nbgrader_config.py": f"c = get_config()\n{config}"})

    def hand_in(self, student, files):
        write(self.folder / "submitted" / student / "hw", files)

    def grade(self, notebooks=None, *arguments):
        for student, cells in (notebooks or {}).items():
            self.hand_in(student, {"hw.ipynb": notebook(*cells)})
        self.last = self.run("grade", "source/hw", "submitted", *arguments)
        assert self.last.returncode in (0, 1) and "Traceback" not in self.last.stderr, self.last
        return self.scores()


AUTOTESTS = """
python3:
  setup: "from hashlib import sha1"
  hash: 'sha1({{snippet}}.encode("utf-8") + b"{{salt}}").hexdigest()'
  dispatch: "type({{snippet}})"
  normalize: "str({{snippet}})"
  check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
  success: "print('Passed')"
  templates:
    default:
      - {test: "{{snippet}}", fail: "{{snippet}} is wrong"}
    float:
      - {test: "round({{snippet}}, 2)", fail: "{{snippet}} is not near enough"}
"""
# {q} is the question's number.
TESTS = (
    "assert f{q}(2) == 4",
    "assert f{q}(2) == 4\n" + hidden("assert f{q}(-3) == -6"),
    hidden("assert f{q}(5) == 10 and v{q} == base + 1"),
    "score = 0\nscore += 0.5 * (f{q}(2) == 4)\n"
    + hidden("score += 1 * (f{q}(3) == 6)")
    + "\nscore",
    "print('checking')\nf{q}(1) == 2 or None",
    "0.25 * (f{q}(4) == 8);",
    "log.append({q})\nassert log.count({q}) == 1 and f{q}(1) == 2",
    "import helper\nassert helper.TWO == f{q}(1) == int(open('data/two.txt').read())",
    "try:\n    f{q}(None)\nexcept TypeError:\n    pass\nelse:\n    raise AssertionError",
    "import os\nassert f{q}(0) == 0 and os.environ.get('NBGRADER_EXECUTION') != 'validate'",
    "import sys\nif f{q}(3) != 6:\n    print('wrong', file=sys.stderr)",
    "### AUTOTEST f{q}(7); v{q}\n" + hidden("### HASHED AUTOTEST f{q}(1 / 3)"),
    "%%capture\nassert f{q}(6) == 12",
)
SOLUTION = "def f{q}(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
BODIES = ("2 * x", "2 * x", "x + x", "x * x", "abs(2 * x)", "2 * (x or 0)", "x * 2 +")


def generated_source(chance):
    files = {"helper.py": "TWO = 2", "data/two.txt": "2", "autotests.yml": AUTOTESTS}
    tests = chance.sample(TESTS, len(TESTS))
    for name, numbers in (("one", range(7)), ("two", range(7, len(tests)))):
        cells = [locked("setup", "base, log = 10, []")]
        for q in numbers:
            cells += [cell(f"Question {q}.", "markdown"), answer(f"f{q}", SOLUTION.format(q=q))]
            cells += [answer(f"v{q}", f"v{q} = base + 1")]
            cells += [graded(f"t{q}", tests[q].format(q=q), chance.choice([1.5, 2, 3]))]
        scheme = "Discuss.\n=== BEGIN MARK SCHEME ===\nOne point each.\n=== END MARK SCHEME ==="
        cells += [written("why", "Because."), task("discuss", scheme)]
        files[f"{name}.ipynb"] = notebook(*cells)
    return files


def _unknown(chance):
    """An error that much of a class shares would wait for staff."""
    return "".join(chance.choices("abcdefgh", k=8))


def filled_in(handout, chance):
    """Return a student's copy of a released notebook, with the slips that nbgrader copes with."""
    document, cells = json.loads(handout), []
    for original in document["cells"]:
        own, roll = copy.deepcopy(original), chance.random()
        id = own["metadata"].get("nbgrader", {}).get("grade_id", " ")
        if id[0] == "f" and roll < 0.85:
            own["source"] = f"def {id}(x):\n    return {chance.choice(BODIES)}"
        elif id[0] == "v" and roll < 0.85:
            own["source"] = (
                chance.choice(["", "", f"{_unknown(chance)}\n"])
                + f"{id} = {chance.choice([11, 11, 3])}"
            )
        elif id == "why" and roll < 0.6:
            own["source"] = "My reason."
        elif id[0] == "t" and roll < 0.15:
            own["source"], own["metadata"]["nbgrader"]["points"] = "pass", 99
        elif id == "setup" and roll < 0.3:
            own["source"] = "base, log = 2, []"
        is_moved = id[0] == "t" and roll > 0.92
        cells.insert(len(cells) - 2 * is_moved, own)
        if roll > 0.8 and id[0] == "v":
            cells.append(
                cell(chance.choice([_unknown(chance), "base = 5", "print(log)"])) | {"id": id}
            )
    return json.dumps(document | {"cells": cells}).encode()


def generate(folder, seed, students, peer):
    chance = random.Random(seed)
    config = "c.LateSubmissionPlugin.penalty_method = 'zero'"
    course = NbgraderCourse(folder, generated_source(chance), config)
    peer.run(
        "nbgrader", "db", "assignment", "add", "hw", "--duedate=2027-02-01 12:00:00 UTC", cwd=folder
    )
    peer.run("nbgrader", "generate_assignment", "hw", cwd=folder)
    for number in range(students):
        names = ["one.ipynb", "two.ipynb"][number == 1 :]
        files = {
            name: filled_in((folder / "release/hw" / name).read_bytes(), chance) for name in names
        }
        files["timestamp.txt"] = f"2027-02-0{1 + (number in (2, 3))} 11:00:00.000000 UTC"
        course.hand_in(f"s{number}", files)
    return course
