"""The students' own code with no grader: python -m benchmarks.bare ASSIGNMENT CLASS CALLS [PART]

Without PART, it grades each notebook and saves the calls that the checks made. With one, such as
0/2, it runs that part's cells and calls in this warm process, drawing no figures, and prints the
seconds that each notebook took, as JSON.
"""

import contextlib
import io
import json
import pickle
import sys
import time
import warnings
from functools import partial
from pathlib import Path

from autograder.checks.context import open_context
from autograder.checks.examination import Examination, run_checks
from autograder.checks.memo import Memo
from autograder.checks.programs import notebook_program
from autograder.checks.suite import with_suite
from autograder.execution.child import figures, stand_ins
from autograder.execution.host.remote import link_of
from autograder.execution.host.session import SessionFactory
from autograder.formats.load import load_assignment
from autograder.model.notebook import read_notebook
from autograder.service.setup import prepare

assignment, submissions, calls_file = map(Path, sys.argv[1:4])
notebooks = {p.name: read_notebook(p.name, p.read_bytes()) for p in sorted(submissions.iterdir())}


def calls_made_on(name, notebook, suite, backend):
    calls, loaded = [], setup.assignment
    program = notebook_program(loaded, name, notebook, {})
    with open_context(
        loaded,
        SessionFactory(backend, loaded.settings.limits),
        program,
        loaded.settings.seed,
        Memo(),
    ) as context:
        request = context.student.session.request

        def noting(operation, *arguments, **options):
            if operation == "act":
                (function, *args) = arguments[1]
                calls.append((link_of(function).label, args))
            return request(operation, *arguments, **options)

        context.student.session.request = noting
        run_checks(suite, context, Examination())
    return pickle.dumps(calls)


def record(backend, suite):
    calls = {name: calls_made_on(name, own, suite, backend) for name, own in notebooks.items()}
    calls_file.write_bytes(pickle.dumps(calls))


def replay(part, parts):
    import matplotlib.pyplot  # noqa: F401
    import scipy.optimize  # noqa: F401

    stand_ins.install()
    figures.install()
    figures.warm_up()
    warnings.simplefilter("ignore")
    seconds = {}
    for name, saved in list(pickle.loads(calls_file.read_bytes()).items())[part::parts]:
        names, calls, started = {}, pickle.loads(saved), time.perf_counter()
        for cell in notebooks[name].code:
            with contextlib.suppress(Exception):
                exec(cell.source, names)
        for function, args in calls:
            with contextlib.suppress(Exception):
                names[function](*args)
        seconds[name] = time.perf_counter() - started
        figures.show()
    return seconds


if len(sys.argv) == 4:
    with (
        prepare(load_assignment(assignment)).on_this_machine() as setup,
        contextlib.closing(setup.open_backend()) as backend,
    ):
        with_suite(setup.assignment, partial(record, backend))
else:
    with contextlib.redirect_stdout(io.StringIO()):
        taken = replay(*map(int, sys.argv[4].split("/")))
    print(json.dumps(taken))
