"""What report.html tells staff."""

import re

from tests.helpers.course import ANSWERS, DOUBLE, MISTAKES, RIGHT, SQUARE, Course, notebook, write


def report(course):
    page = (course.out / "report.html").read_text().partition("<body>")[2]
    return " ".join(re.sub(r"<[^>]*>", " ", page).split())


def test_it_ranks_misconceptions_and_lists_what_needs_a_person(course):
    write(course.assignment, {"answers.py": MISTAKES})
    files = {f"t{n}.ipynb": notebook("double = lambda x: 3 * x", "square = abs") for n in range(4)}
    dies = notebook(DOUBLE, "square = __import__('os')._exit")
    course.grade(files | {"dies.ipynb": dies, "cut.ipynb": RIGHT[:50]})
    for line in (
        "Misconceptions Students Question What happened 4 double That is three times x. t0, t1",
        "4 square Failed: every check.",
        "Unreadable (1) cut",
        "Limits hit (1) dies square: crashed",
        "Checks that nearly everyone fails (1) square Squares. (0% pass)",
        "double mean 0.40 / 2 Doubles. 20%",
    ):
        assert line in report(course)


def test_it_pairs_a_disguised_copy_and_nobody_else(tmp_path):
    given = (ANSWERS / "ridge/right_gauss_loops.py").read_text()
    course = Course(tmp_path, extra=[given])
    own = {path.stem: path.read_text() for path in ANSWERS.glob("svm_dual/right_*.py")}
    copy = re.sub(r"\b(a|E|dj|moved)\b", r"my_\1_", own["right_smo_all_pairs"])
    own["copy"] = copy.replace(":\n", ":  # my own work\n\n")
    one_liner = (
        "def ridge(X, y, lam):\n    return solve(X.T @ X + len(y) * lam * eye(X.shape[1]), X.T @ y)"
    )
    one_liner += "\ndef slack(X, y, w, b):\n    return np.maximum(0, 1 - y * (X @ w + b))"
    own |= {"short_a": one_liner, "short_b": one_liner}
    rows = course.grade(
        {f"{name}.ipynb": notebook(given, DOUBLE, SQUARE, code) for name, code in own.items()}
    )
    assert re.findall(r"(\w+) and (\w+) share", report(course)) == [("copy", "right_smo_all_pairs")]
    assert {(row["total"], row["status"]) for row in rows.values()} == {("3", "graded")}
