"""The bundled assignment: the grader's own cost, troublesome notebooks, and finding copies."""

import ast
import copy
import json
import os
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean

import psutil

from autograder import similarity
from autograder.formats.load import load_assignment
from benchmarks.measure import ENVIRONMENT, autograder, grade, on_core, require, show, timed
from tests.helpers.course import ROOT, cell, write

ASSIGNMENT = ROOT / "solutions/ridge-lasso-svm"
HANDOUT = json.loads((ROOT / "assignments/ridge-lasso-svm/ridge-lasso-svm.ipynb").read_bytes())
ANSWERS = [
    [path.read_text() for path in sorted(ROOT.glob(f"tests/course/answers/{id}/*.py"))]
    for id in ("ridge", "lasso", "slack", "svm_dual")
]


def filled_handout(answers: list[str], *extra_cells: str) -> bytes:
    document, remaining = copy.deepcopy(HANDOUT), iter(answers)
    for item in document["cells"]:
        if "otter_answer_cell" in item["metadata"].get("tags", ()):
            item["source"] = next(remaining)
    document["cells"] += map(cell, extra_cells)
    return json.dumps(document).encode()


def varied(student: int, *extra_cells: str) -> bytes:
    chance = random.Random(student)
    return filled_handout([chance.choice(own) for own in ANSWERS], f"me = {student}", *extra_cells)


def overhead(folder: Path, size: int) -> None:
    """ridge-lasso-svm against the students' own code, run bare"""
    submissions = write(folder / "class", {f"s{n}.ipynb": varied(n) for n in range(size)})
    command = [sys.executable, "-m", "benchmarks.bare", ASSIGNMENT, submissions, folder / "calls"]
    subprocess.run(command, cwd=ROOT, env=ENVIRONMENT, check=True)
    cores = sorted(os.sched_getaffinity(0))

    def bare(part: int = 0, parts: int = 1) -> float:
        replay = [*command, f"{part}/{parts}"]
        return sum(json.loads(subprocess.check_output(replay, cwd=ROOT, env=ENVIRONMENT)).values())

    def ours() -> float:
        return grade(ASSIGNMENT, submissions).seconds

    def compare(where: str, graded: float, alone: float) -> None:
        graded, alone = graded / size * 1000, alone / size * 1000
        show(where, f"{graded:.0f} ms each, against {alone:.0f} ms: {graded - alone:.0f} ms more")

    with ThreadPoolExecutor(len(cores)) as threads:
        # At the same time, since a shared machine's speed drifts by more than the difference.
        compare("on one core", *threads.map(on_core, cores, [ours, bare]))
        parts = [partial(bare, part, len(cores)) for part in range(len(cores))]
        compare(f"on {len(cores)} cores", ours(), mean(threads.map(on_core, cores, parts)))


def endless(folder: Path, size: int) -> None:
    """What endless code costs a ridge-lasso-svm run"""
    right = [own[0] for own in ANSWERS]
    usual = grade(ASSIGNMENT, write(folder / "usual", {"a.ipynb": filled_handout(right)})).seconds
    for name, code in {
        "cell": "while True: pass",
        "function": "def lasso(X, y, lam):\n    while True: pass",
        "function that cannot be interrupted": "def lasso(X, y, lam):\n    sum(range(10**15))",
    }.items():
        answers = [right[0], code if "lasso" in code else f"{right[1]}\n{code}", *right[2:]]
        seconds = grade(
            ASSIGNMENT, write(folder / name, {"a.ipynb": filled_handout(answers)})
        ).seconds
        show(f"an endless {name}", f"{seconds - usual:.1f} s")


TROUBLE = (
    "while True: pass",
    "import ctypes; ctypes.string_at(0)",
    "import os; os._exit(0)",
    "hoard = [b'x' * 10**8 for _ in range(60)]",
    "import os, time\nfor _ in range(300):\n    if not os.fork(): time.sleep(77.7)",
    "for n in range(8): open(f'big{n}', 'wb').write(bytes(10**8))",
    "for _ in range(200): print('x' * 10**6)",
    "import subprocess; subprocess.Popen(['sleep', '77.7'], start_new_session=True)",
    "import os\nfor fd in range(3, 200):\n"
    "    try: os.write(fd, b'junk' * 9)\n    except OSError: pass",
    "from google.colab import drive\nname = input()\nimport os; os.chdir('/')",
)


def trouble(folder: Path, size: int) -> None:
    """A class with one troublesome notebook in five"""
    size = size * 5 // 2
    (scratch := folder / "scratch").mkdir()
    clean = {f"s{n}.ipynb": varied(n) for n in range(size)}
    bad = {f"s{n}.ipynb": varied(n, TROUBLE[n // 5 % len(TROUBLE)]) for n in range(0, size, 5)}
    before = grade(ASSIGNMENT, write(folder / "clean", clean))
    after = grade(ASSIGNMENT, write(folder / "mixed", clean | bad), TMPDIR=str(scratch))
    require(after.totals == before.totals, "a score differs from the clean run's")
    left = [p for p in psutil.process_iter(["cwd"]) if str(scratch) in (p.info["cwd"] or "")]
    require(not left and not list(scratch.iterdir()), "a process or a file was left behind")
    show(f"{size} clean notebooks", f"{before.seconds:.0f} s")
    show(f"{len(bad)} of them troublesome: same scores, nothing left", f"{after.seconds:.0f} s")


def authoring(folder: Path, size: int) -> None:
    """build and verify"""
    for assignment in sorted(path.parent for path in ROOT.glob("solutions/*/assignment.toml")):
        for command in ("build", "verify"):
            show(
                f"{command} {assignment.name}",
                f"{autograder(command, assignment, cwd=folder):.1f} s",
            )


def _disguised(code: str, chance: random.Random) -> str:
    """Rename every variable, drop the comments, reformat, and add stray lines."""
    tree = ast.parse(code)
    own = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in own:
            node.id = f"my_{node.id[::-1]}"
        if isinstance(node, ast.FunctionDef | ast.For) and chance.random() < 0.5:
            stray = ast.parse(chance.choice(["steps = 0", "pass", "print('here')"])).body[0]
            node.body.insert(chance.randint(0, len(node.body)), stray)
    return re.sub(
        r"\n", lambda _: "  # mine\n" if chance.random() < 0.2 else "\n", ast.unparse(tree)
    )


def copies(folder: Path, size: int) -> None:
    """Similar submissions: disguised copies among independent answers"""
    long_answers = [
        [path.read_text() for path in sorted(ROOT.glob(f"tests/course/answers/{id}/right_*.py"))]
        for id in ("lasso", "svm_dual")
    ]
    handout = load_assignment(ASSIGNMENT).handout_code

    def shingles(cells: list[str]) -> bytes:
        return similarity.shingles(similarity.own_code(cells, handout))

    for what, copied in (("both long answers", 2), ("one answer", 1)):
        found = alarms = innocent = 0
        for trial in range(size):
            chance = random.Random(trial)
            # Nobody shares a long answer but the copier. Short answers repeat, as they really do.
            lassos, duals = (chance.sample(own, 7) for own in long_answers)
            students = [
                [lasso, dual, chance.choice(ANSWERS[0][2:5]), chance.choice(ANSWERS[2])]
                for lasso, dual in zip(lassos, duals, strict=True)
            ]
            for taken in chance.sample(range(2), copied):
                students[1][taken] = _disguised(students[0][taken], chance)
            pairs = similarity.similar_pairs({str(n): shingles(s) for n, s in enumerate(students)})
            hit = any((pair.first, pair.second) == ("0", "1") for pair in pairs)
            found, alarms, innocent = found + hit, alarms + len(pairs) - hit, innocent + 20
        show(
            f"copies of {what}: found, and false alarms",
            f"{found} of {size}, {alarms} of {innocent} pairs",
        )

    chance = random.Random(0)
    crowd = [[_disguised(chance.choice(own), chance) for own in ANSWERS] for _ in range(1000)]
    seconds = timed(
        lambda: similarity.similar_pairs({str(n): shingles(s) for n, s in enumerate(crowd)})
    )
    show("1,000 submissions, from their code", f"{seconds:.1f} s")
