"""The students' own code with no grader: python -m benchmarks.bare ASSIGNMENT CLASS CALLS [PART]

Without PART, it grades each notebook and saves the calls that the checks made. With one, such as
0/2, it runs that part's cells and calls in this warm process, drawing no figures, and prints the
seconds that they took.
"""

import contextlib
import io
import pickle
import sys
import time
import warnings
from pathlib import Path

from autograder.assignment.load import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.setup import prepare
from autograder.notebook import read_notebook
from autograder.runtime import figures, stand_ins
from autograder.session.launcher import Launcher

assignment, submissions, calls_file = map(Path, sys.argv[1:4])
notebooks = {p.name: read_notebook(p.name, p.read_bytes()) for p in sorted(submissions.iterdir())}


def calls_made_on(notebook, grader):
    calls = []
    with grader.bench.open_notebook(notebook, {}) as session:
        request = session.request

        def noting(operation, *arguments, **options):
            if operation == "act":
                (function, *args) = arguments[1]
                calls.append((function._label, args))
            return request(operation, *arguments, **options)

        session.request = noting
        grader.examiner.examine(session)
    return pickle.dumps(calls)


def record(grader):
    calls = {name: calls_made_on(notebook, grader) for name, notebook in notebooks.items()}
    calls_file.write_bytes(pickle.dumps(calls))


def replay(part, parts):
    import matplotlib.pyplot  # noqa: F401
    import scipy.optimize  # noqa: F401

    stand_ins.install()
    figures.install()
    figures.warm_up()
    warnings.simplefilter("ignore")
    seconds = 0
    for name, saved in list(pickle.loads(calls_file.read_bytes()).items())[part::parts]:
        names, calls, started = {}, pickle.loads(saved), time.perf_counter()
        for cell in notebooks[name].code:
            with contextlib.suppress(Exception):
                exec(cell.source, names)
        for function, args in calls:
            with contextlib.suppress(Exception):
                names[function](*args)
        seconds += time.perf_counter() - started
        figures.show()
    return seconds


if len(sys.argv) == 4:
    setup = prepare(load_assignment(assignment), notebooks=["import scipy.optimize"])
    limits = setup.assignment.settings.limits
    with contextlib.closing(Launcher(setup.containment, limits, setup.preload)) as launcher:
        with_grader(setup.assignment, launcher, record)
else:
    with contextlib.redirect_stdout(io.StringIO()):
        taken = replay(*map(int, sys.argv[4].split("/")))
    print(taken)
