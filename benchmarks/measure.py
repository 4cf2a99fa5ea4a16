"""Runs this project's command, and times it."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

COMMAND = Path(sys.executable).with_name("autograder")
# Every side runs from compiled bytecode, with one maths thread for each worker.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"} | {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}


@dataclass(frozen=True)
class Timing:
    seconds: float
    totals: dict[str, float | None]
    out: Path | None = None


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def on_core(core: int, action: Callable[[], float]) -> float:
    """Hold this thread, and the processes that it starts, to one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        return action()
    finally:
        os.sched_setaffinity(0, cores)


def autograder(*arguments: object, cwd: Path | None = None, **variables: str) -> float:
    started = time.perf_counter()
    done = subprocess.run(
        [COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=ENVIRONMENT | variables,
        capture_output=True,
        text=True,
    )
    if done.returncode > 1 or "Traceback" in done.stderr:
        raise SystemExit(done.stderr)
    return time.perf_counter() - started


def grade(assignment: Path, submissions: Path, *options: object, **variables: str) -> Timing:
    """From a cold command to the written reports, into an empty gradebook."""
    out = Path(tempfile.mkdtemp(dir=submissions.parent))
    seconds = autograder("grade", assignment, submissions, "--out", out, *options, **variables)
    with (out / "scores.csv").open() as file:
        totals = {
            row["student"]: float(row["total"]) if row["total"] else None
            for row in csv.DictReader(file)
        }
    return Timing(seconds, totals, out)


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise SystemExit(f"The benchmark is void: {complaint}.")


def show(what: str, figure: str) -> None:
    print(f"  {what:<62} {figure}", flush=True)
