"""One assignment written for pytest, Otter and nbgrader, and classes of distinct notebooks."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.helpers.course import Course, cell, notebook, question, write
from tests.helpers.otter_bundles import INIT, bundle, ok_test

CHECKS_PER_QUESTION = 5
DATA = "X = np.cos(np.arange({n} * 4.0) ** 2).reshape({n}, 4); y = np.sign(X[:, 1] + X[:, 2])"


@dataclass(frozen=True)
class Problem:
    name: str
    arguments: str
    right: str
    slip: tuple[str, str]
    """An edit that makes the answer wrong."""

    @property
    def call(self) -> str:
        return f"{self.name}({self.arguments})"

    def source(self, wrong: bool) -> str:
        return self.right.replace(*self.slip) if wrong else self.right

    def expected(self, check: int) -> list:
        names = {"np": np}
        exec(f"{self.right}\n{DATA.format(n=10 + check)}", names)
        return eval(self.call, names).tolist()

    def assertion(self, check: int) -> str:
        return (
            f"{DATA.format(n=10 + check)}; assert np.allclose({self.call}, {self.expected(check)})"
        )


PROBLEMS = (
    Problem(
        "ridge",
        "X, y, 0.1",
        "def ridge(X, y, lam):\n    n, d = X.shape\n"
        "    return np.linalg.solve(X.T @ X + n * lam * np.eye(d), X.T @ y)",
        ("n * lam", "lam"),
    ),
    Problem(
        "lasso",
        "X, y, 0.02",
        "def lasso(X, y, lam):\n    w = np.zeros(X.shape[1])\n    for _ in range(200):\n"
        "        z = w - 0.4 * X.T @ (X @ w - y) / len(y)\n"
        "        w = np.sign(z) * np.maximum(np.abs(z) - 0.2 * lam, 0)\n    return w",
        ("0.2 * lam", "0.4 * lam"),
    ),
    Problem(
        "slack",
        "X, y, np.ones(4), 0.5",
        "def slack(X, y, w, b):\n    return np.maximum(0, 1 - y * (X @ w + b))",
        (" + b", ""),
    ),
    Problem(
        "kernel",
        "X[:3], 0.5",
        "def kernel(X, gamma):\n    return np.exp(-gamma * ((X[:, None] - X) ** 2).sum(axis=2))",
        ("-gamma", "-2 * gamma"),
    ),
)
PLOTS = [
    "t = np.linspace(0, {k}, 200)\nplt.plot(t, np.sin(t), label='sine')\nplt.title('Curve')\n"
    "plt.legend()\nplt.show()",
    "plt.scatter(*np.random.default_rng({k}).normal(size=(2, 80)))\nplt.xlabel('x')\nplt.show()",
]
MODELLING = [
    "frame = pd.DataFrame(np.random.default_rng({k}).normal(size=(2000, 6)), columns=[*'abcdef'])\n"
    "frame['label'] = frame.a + frame.b > 0\nframe.groupby('label').agg(['mean', 'std'])",
    "features = frame.drop(columns='label')\n"
    "cross_val_score(LogisticRegression(), features, frame.label, cv=3).mean()",
]
PYPLOT = "import matplotlib.pyplot as plt"
LIBRARIES = (
    "import pandas as pd\nfrom sklearn.linear_model import LogisticRegression\n"
    "from sklearn.model_selection import cross_val_score"
)


@dataclass(frozen=True)
class Workload:
    imports: str
    extra_cells: list[str]
    packages: list[str]

    def answers(self, student: int) -> list[str]:
        chance = random.Random(student)
        return [p.source(chance.random() < 0.25) + f"\n\n\nattempt = {student}" for p in PROBLEMS]

    def _extras(self, student: int) -> list[str]:
        return [source.format(k=student + 1) for source in self.extra_cells]

    def submission(self, student: int) -> bytes:
        cells = [INIT, self.imports]
        for problem, answer in zip(PROBLEMS, self.answers(student), strict=True):
            cells += [cell("A question.", "markdown"), answer, f'grader.check("{problem.name}")']
        return notebook(*cells, *self._extras(student))

    def write_class(self, folder: Path, size: int) -> Path:
        return write(folder, {f"s{n}.ipynb": self.submission(n) for n in range(size)})

    def write_pytest(self, folder: Path, extra: Sequence[dict] = (), settings: str = "") -> Path:
        checks = ["import numpy as np, pytest\nfrom autograder import assert_close"]
        for p in PROBLEMS:
            checks += [
                f"@pytest.mark.question('{p.name}')\n@pytest.mark.points(1)\n"
                f"def test_{p.name}_{n}(student, reference):\n    {DATA.format(n=10 + n)}\n"
                f"    assert_close(student.{p.call}, reference.{p.call})"
                for n in range(CHECKS_PER_QUESTION)
            ]
        cells = [c for p in PROBLEMS for c in question(p.name, CHECKS_PER_QUESTION, p.right)]
        settings = f"packages = {self.packages}\n{settings}"
        return Course(
            folder,
            cells=[self.imports, *cells, *extra],
            checks="\n".join(checks),
            settings=settings,
        ).assignment

    def write_otter(self, folder: Path) -> Path:
        tests = {
            p.name: ok_test(
                p.name,
                [
                    {"code": f">>> {p.assertion(n)}", "hidden": n > 0, "points": 1}
                    for n in range(CHECKS_PER_QUESTION)
                ],
            )
            for p in PROBLEMS
        }
        return (
            write(folder, {"autograder.zip": bundle(tests, requirements=self.packages)})
            / "autograder.zip"
        )

    def write_nbgrader(self, folder: Path, students: range) -> Path:
        notebooks = {f"submitted/s{n}/hw/hw.ipynb": self._nbgrader_notebook(n) for n in students}
        return write(folder, notebooks | {"source/hw/hw.ipynb": self._nbgrader_notebook(None)})

    def _nbgrader_notebook(self, student: int | None) -> bytes:
        """The instructor's copy, or a student's."""

        def graded(source: str, id: str, *, solution: bool) -> dict:
            marks = {"grade": not solution, "solution": solution, "locked": not solution}
            marks |= {"grade_id": id, "schema_version": 3, "task": False}
            return cell(source, metadata={"nbgrader": marks | ({} if solution else {"points": 1})})

        answers = [p.right for p in PROBLEMS] if student is None else self.answers(student)
        cells = [self.imports]
        for p, answer in zip(PROBLEMS, answers, strict=True):
            cells += [cell("A question.", "markdown"), graded(answer, p.name, solution=True)]
            cells += [
                graded(p.assertion(n), f"{p.name}-{n}", solution=False)
                for n in range(CHECKS_PER_QUESTION)
            ]
        return notebook(*cells, *self._extras(student or 0))


NUMPY = "import numpy as np"
LIGHT = Workload(NUMPY, [], ["numpy"])
PLOTTING = Workload(f"{NUMPY}\n{PYPLOT}", PLOTS, ["numpy", "matplotlib"])
DATA_SCIENCE = Workload(
    f"{NUMPY}\n{PYPLOT}\n{LIBRARIES}",
    MODELLING + PLOTS,
    ["numpy", "matplotlib", "pandas", "scikit-learn"],
)
