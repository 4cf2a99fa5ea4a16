"""Sets the bench up for a plain `pytest solutions/NAME`."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from autograder.assignment.environment import choose_environment
from autograder.assignment.load import load_assignment
from autograder.checks.bench import Bench
from autograder.errors import AutograderError
from autograder.notebook import Unreadable, read_notebook
from autograder.session.launcher import Containment, Launcher


@contextlib.contextmanager
def standalone_bench(
    folder: Path, submission: Path | None, seed: int | None, no_sandbox: bool
) -> Iterator[Bench]:
    assignment = load_assignment(folder)
    try:
        notebook = submission and read_notebook(submission.name, submission.read_bytes())
    except (Unreadable, OSError) as error:
        raise AutograderError(f"{submission} {error}") from None
    python = choose_environment(assignment.settings.packages, None).python
    # The reference is the author's own code, so it runs wherever the author works.
    sandbox = not no_sandbox and (submission is not None or sys.platform == "linux")
    containment = Containment(python, sandbox, (str(assignment.path),))
    with contextlib.ExitStack() as stack:
        launcher = Launcher(containment, assignment.settings.limits, [])
        stack.callback(launcher.close)
        bench = Bench(assignment, launcher)
        stack.callback(bench.close)
        bench.seed = bench.seed if seed is None else seed
        bench.start_reference()
        session = (
            bench.open_notebook(notebook, {}) if notebook else bench.open(assignment.reference)
        )
        bench.examine(stack.enter_context(session))
        yield bench
