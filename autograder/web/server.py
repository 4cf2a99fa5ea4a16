"""`autograder serve` and `autograder review`: start everything, and stop it in order."""

import contextlib
import gc
import getpass
import logging
import logging.handlers
import secrets
import shutil
import socket
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from autograder.course.caretaker import Caretaker
from autograder.course.course import Course
from autograder.course.dispatch import OVERFLOW
from autograder.course.settings import RESULTS, open_store
from autograder.course.versions import SCRATCH, Versions
from autograder.errors import AutograderError
from autograder.reports.published_ledger import PublishedLedger
from autograder.service.local import core_count, open_service
from autograder.store.file import AlreadyRunning, sole_run
from autograder.web.app import course_app, review_app
from autograder.web.http import http_server
from autograder.web.upload_limits import UploadLimits

_LAST_TASKS_SECONDS = 3
_SWITCH_SECONDS = 0.001
"""A request then waits less for a thread that is adding up a whole class."""


def review(results: Path, port: int, marker: str | None, announce: Callable[[str], None]) -> None:
    token = secrets.token_urlsafe(32)
    with (
        contextlib.closing(PublishedLedger(results)) as ledger,
        _listen("127.0.0.1", port) as listener,
    ):
        app = review_app(ledger, marker or getpass.getuser(), token)
        server = http_server(app, listener, threads=1)
        gc.freeze()  # The whole class is in memory, and a collection would walk through it.
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}")
        server.run()


def serve(
    host: str,
    port: int,
    announce: Callable[[str, Course], None],
    *,
    jobs: int | None,
    scheduler: str | None,
    python: str | None,
    sandbox: bool,
) -> None:
    with contextlib.ExitStack() as stack:
        store = open_store()
        _claim_course(stack)
        listener = stack.enter_context(_listen(host, port))
        store.set_fact("served at", address := _address(host, listener))
        _start_log()
        sys.setswitchinterval(_SWITCH_SECONDS)
        service = open_service(jobs or core_count(), scheduler, overflow=OVERFLOW)
        stack.callback(service.close, at_once=True)
        course = Course(store, service)
        caretaker = Caretaker(course, Versions(service, sandbox=sandbox, python=python))
        stack.callback(_wind_down, course, caretaker)

        # Attempts are taken at once, so a restart turns nobody away while the checks load.
        app = course_app(course)
        app.config["CARETAKER"] = caretaker
        limits = UploadLimits(app, course)
        server = http_server(app, listener, address=course.settings.address, screen=limits)
        (thread := threading.Thread(target=server.run, daemon=True)).start()
        caretaker.start()
        gc.freeze()
        announce(address, course)
        with contextlib.suppress(KeyboardInterrupt):
            thread.join()
        server.accepting = False


def _claim_course(stack: contextlib.ExitStack) -> None:
    try:
        stack.enter_context(sole_run(RESULTS))
    except AlreadyRunning:
        raise AutograderError("This course is being served already.") from None
    shutil.rmtree(SCRATCH, ignore_errors=True)  # A server that was killed has left its own.
    SCRATCH.mkdir(0o700)
    stack.callback(shutil.rmtree, SCRATCH, ignore_errors=True)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise AutograderError(f"Cannot listen on {host}, port {port}: {cause}.") from None


def _address(host: str, listener: socket.socket) -> str:
    name = socket.gethostname() if host in ("0.0.0.0", "::", "") else host
    return f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"


def _start_log() -> None:
    file = logging.handlers.RotatingFileHandler(
        RESULTS / "server.log", maxBytes=10 << 20, backupCount=5, encoding="utf-8"
    )
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    logging.raiseExceptions = False  # A full disk must not fill the terminal too.
    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(message)s",
        datefmt="%Y-%m-%d %H:%M:%S%z",
        handlers=[file, terminal],
    )
    logging.getLogger("autograder").setLevel(logging.INFO)


def _wind_down(course: Course, caretaker: Caretaker) -> None:
    caretaker.stop()
    course.dispatcher.queue.close(_LAST_TASKS_SECONDS)
    course.dispatcher.is_stopping = True
    course.share_out_allowances()
    for offering in course.in_service():
        caretaker.look_if_due(offering, is_last=True)
