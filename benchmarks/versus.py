"""Side by side with Otter and nbgrader. A ratio counts only if every side gives the same scores."""

from pathlib import Path
from statistics import median

from autograder.service.local import core_count
from benchmarks import peers
from benchmarks.measure import grade, require, show
from benchmarks.workloads import DATA_SCIENCE, LIGHT, PLOTTING, Workload


def _compare(workload: Workload, folder: Path, size: int, *, otter_only: bool = False) -> None:
    jobs = core_count()
    submissions, bundle = workload.write_class(folder / "class", size), workload.write_otter(folder)
    theirs = {"Otter": peers.otter(bundle, submissions, jobs)}
    forms = {"Otter bundle": bundle}
    if not otter_only:
        theirs["nbgrader"] = peers.nbgrader(workload, folder, size, jobs)
        forms["pytest checks"] = workload.write_pytest(folder)
    expected = theirs["Otter"].totals
    require(len(set(expected.values())) > 1, "every notebook has the same score")
    for name, timing in theirs.items():
        require(timing.totals == expected, f"{name} gives other scores")
        show(f"{name}, {size} notebooks, {jobs} workers", f"{timing.seconds:.1f} s")
    fastest = min(timing.seconds for timing in theirs.values())
    for name, assignment in forms.items():
        runs = [grade(assignment, submissions, "--jobs", jobs) for _ in range(3)]
        require(all(run.totals == expected for run in runs), "our scores differ from Otter's")
        seconds = median(run.seconds for run in runs)
        show(f"autograder, {name}", f"{seconds:.2f} s, {fastest / seconds:.1f}x")
    if not otter_only:
        course = workload.write_nbgrader(folder / "course", range(size))
        runs = [grade(course / "source/hw", course / "submitted", "--jobs", jobs) for _ in range(3)]
        require(all(run.totals == expected for run in runs), "our scores differ from nbgrader's")
        seconds = median(run.seconds for run in runs)
        ratio = theirs["nbgrader"].seconds / seconds
        show("autograder, nbgrader course", f"{seconds:.2f} s, {ratio:.1f}x nbgrader")


def light(folder: Path, size: int) -> None:
    """Light notebooks, 20 checks"""
    _compare(LIGHT, folder, size)


def plots(folder: Path, size: int) -> None:
    """The same with two plots in each"""
    _compare(PLOTTING, folder, size)


def data_science(folder: Path, size: int) -> None:
    """Notebooks with pandas, scikit-learn and plots"""
    _compare(DATA_SCIENCE, folder, size // 4, otter_only=True)


def one(folder: Path, size: int) -> None:
    """One submission, from a cold command to its feedback"""
    submission = LIGHT.write_class(folder / "class", 1) / "s0.ipynb"
    forms = {"Otter bundle": LIGHT.write_otter(folder), "pytest checks": LIGHT.write_pytest(folder)}
    theirs = median(peers.otter_run(forms["Otter bundle"], submission) for _ in range(5))
    show("otter run", f"{theirs:.2f} s")
    for name, assignment in forms.items():
        seconds = median(grade(assignment, submission).seconds for _ in range(5))
        show(f"autograder, {name}", f"{seconds:.2f} s, {theirs / seconds:.1f}x")
