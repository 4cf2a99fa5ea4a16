"""Otter and nbgrader at their best: lean environments, compiled bytecode, and every worker busy."""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import platformdirs
import uv

from benchmarks.measure import ENVIRONMENT, Timing, timed
from benchmarks.workloads import Workload
from tests.helpers.course import ROOT

REQUIREMENTS = {"otter": "otter-grader[grading]", "nbgrader": "nbgrader==0.9.6"}
WARM_OTTER = """
import json, sys
from otter.api import grade_submission
from otter.execute.logging import LogRecordStreamHandler
# Its own handler spins on a core for ever if a kernel ends in the middle of a log record.
LogRecordStreamHandler.handle = lambda self: self.rfile.read()
bundle, *paths = sys.argv[1:]
grade_submission(paths[0], bundle, quiet=True)
print("warm", flush=True)
sys.stdin.readline()
print(json.dumps({path: grade_submission(path, bundle, quiet=True).total for path in paths}))
"""


def _environment(peer: str) -> tuple[Path, dict[str, str]]:
    folder = platformdirs.user_cache_path("autograder") / f"benchmark-{peer}"
    if not (folder / "ready").exists():
        libraries = [
            "numpy",
            "matplotlib",
            "pandas",
            "scikit-learn",
            "-c",
            ROOT / "constraints.txt",
        ]
        for command in (
            ["venv", "--clear", "--python", sys.executable, folder],
            ["pip", "install", "--compile-bytecode", "-p", folder, REQUIREMENTS[peer], *libraries],
            # Optional for jsonschema, and it adds over a second to `import nbformat`.
            ["pip", "uninstall", "-p", folder, "rfc3987-syntax"],
        ):
            subprocess.run([uv.find_uv_bin(), "-q", *command], check=True)
        (folder / "ready").touch()
    return folder / "bin", ENVIRONMENT | {"PATH": f"{folder / 'bin'}{os.pathsep}{os.defpath}"}


def otter(bundle: Path, submissions: Path, jobs: int) -> Timing:
    """Through `otter.api`. The clock starts once each process has graded a notebook."""
    programs, environment = _environment("otter")
    paths = sorted(submissions.iterdir())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    command = [programs / "python", "-c", WARM_OTTER, bundle]
    workers = [
        subprocess.Popen([*command, *paths[n::jobs]], env=environment, text=True, **pipes)
        for n in range(jobs)
    ]
    for worker in workers:
        worker.stdout.readline()
    started = time.perf_counter()
    for worker in workers:
        print(file=worker.stdin, flush=True)
    parts = [json.loads(worker.communicate()[0]) for worker in workers]
    totals = {Path(path).stem: total for part in parts for path, total in part.items()}
    return Timing(time.perf_counter() - started, totals)


def otter_run(bundle: Path, submission: Path) -> float:
    programs, environment = _environment("otter")
    command = [programs / "otter", "run", "-a", bundle, "-o", bundle.parent, submission]
    return timed(lambda: subprocess.run(command, env=environment, check=True, capture_output=True))


def nbgrader(workload: Workload, folder: Path, size: int, jobs: int) -> Timing:
    """`nbgrader autograde`, with a course folder and a database for each worker."""
    programs, environment = _environment("nbgrader")
    courses = [folder / f"nbgrader-{n}" for n in range(jobs)]

    def run_everywhere(*arguments: str) -> None:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": environment}
        runs = [
            subprocess.Popen([programs / "nbgrader", *arguments], cwd=c, **quiet) for c in courses
        ]
        if any([run.wait() for run in runs]):  # noqa: C419  Every run has to be waited for.
            raise SystemExit(f"nbgrader {arguments[0]} failed")

    for n, course in enumerate(courses):
        workload.write_nbgrader(course, range(n, size, jobs))
    run_everywhere("generate_assignment", "hw")
    seconds = timed(lambda: run_everywhere("autograde", "hw"))
    run_everywhere("export")
    rows = [
        row for c in courses for row in csv.DictReader((c / "grades.csv").read_text().splitlines())
    ]
    return Timing(seconds, {row["student_id"]: float(row["score"]) for row in rows})
