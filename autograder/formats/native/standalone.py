"""Sets the context up for a plain `pytest solutions/NAME`."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from autograder.checks.context import CheckContext, open_context, require_clean_start
from autograder.checks.memo import Memo
from autograder.checks.programs import notebook_program, reference_program
from autograder.errors import AutograderError
from autograder.execution.backends.backend import open_backend
from autograder.execution.backends.interpreter import Containment
from autograder.execution.backends.preload import Preload
from autograder.execution.backends.support import staged
from autograder.execution.host.session import SessionFactory
from autograder.execution.provision import provide
from autograder.formats.forbidden import with_forbidden_modules
from autograder.formats.load import load_assignment
from autograder.model.notebook import Unreadable, read_notebook


@contextlib.contextmanager
def standalone_context(
    folder: Path, submission: Path | None, seed: int | None, no_sandbox: bool
) -> Iterator[CheckContext]:
    assignment = load_assignment(folder)
    try:
        notebook = submission and read_notebook(submission.name, submission.read_bytes())
    except (Unreadable, OSError) as error:
        raise AutograderError(f"{submission} {error}") from None
    environment = provide(assignment, None).environment
    assignment = with_forbidden_modules(assignment, environment)
    settings = assignment.settings
    # The reference is the author's own code, so it runs wherever the author works.
    sandbox = not no_sandbox and (submission is not None or sys.platform == "linux")
    secret, data = (str(assignment.path),), tuple(assignment.data.values())
    containment = Containment(
        environment.python, sandbox, secret, False, data, environment.extra_paths
    )
    with (
        staged(assignment.support_files) as support,
        contextlib.closing(
            open_backend(containment, settings.limits, Preload(), support)
        ) as backend,
    ):
        sessions, program = SessionFactory(backend, settings.limits), reference_program(assignment)
        with sessions.open(program) as reference:
            require_clean_start(assignment, reference)
        if submission and notebook:
            paths = {name: submission.parent / name for name in assignment.modules}
            modules = {name: path.read_bytes() for name, path in paths.items() if path.is_file()}
            program = notebook_program(assignment, submission.name, notebook, modules)
        seed = settings.seed if seed is None else seed
        with open_context(assignment, sessions, program, seed, Memo()) as context:
            yield context
