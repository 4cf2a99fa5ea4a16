"""What the pages and the API share: taking an upload, waiting for feedback, and sending files."""

import io
import threading
from dataclasses import replace
from datetime import UTC, datetime

from flask import abort, request, send_file
from werkzeug import Response

from autograder.course.hand_in import hand_in, record_with_feedback
from autograder.course.offering import Offering
from autograder.course.record import GRADING, QUEUED, Feedback, StudentRecord
from autograder.folders import zip_files
from autograder.lms.files import File
from autograder.store.gradebook import Gradebook
from autograder.web.access import current_member, served_course
from autograder.web.http import RECEIVED_AT, THREADS

_LONGEST_WAIT_SECONDS = 25
_waiting_places = threading.Semaphore(THREADS - 16)
"""Each wait holds a thread, and some must be left for other requests."""


def take_upload(offering: Offering) -> int:
    uploads = [upload for upload in request.files.getlist("file") if upload.filename]
    if len(uploads) != 1:
        abort(400, "Send one notebook or zip, in the field `file`.")
    file = File((uploads[0].filename or "",), request.content_length or 0, uploads[0].read)
    time = request.environ.get(RECEIVED_AT) or datetime.now(UTC)
    asks = request.args.get("late") == "ask"
    return hand_in(served_course(), offering, current_member(), file, time, asks_if_late=asks)


def own_feedback(offering: Offering, id: int | None) -> tuple[StudentRecord, Feedback | None]:
    """With no id, it is the current attempt's. `?wait=SECONDS` waits for it to be ready."""
    record, feedback = _look_up(offering, id)
    seconds = request.args.get("wait", 0.0, type=float)
    if feedback and feedback.receipt.status in (QUEUED, GRADING) and seconds > 0:
        task = served_course().dispatcher.practice_task(offering, feedback.receipt.id)
        if task and _waiting_places.acquire(blocking=False):
            task.done.wait(min(seconds, _LONGEST_WAIT_SECONDS))
            _waiting_places.release()
        record, feedback = _look_up(offering, id)
    return record, feedback


def _look_up(offering: Offering, id: int | None) -> tuple[StudentRecord, Feedback | None]:
    course = served_course()
    record = record_with_feedback(course, offering, current_member())
    feedback = record.current if id is None else record.feedback(id)
    if feedback is None and id is not None:
        abort(404, "You have no such attempt.")
    if feedback and feedback.receipt.status == QUEUED:
        task = course.dispatcher.practice_task(offering, feedback.receipt.id)
        if task and task.started_at:
            feedback = replace(feedback, receipt=replace(feedback.receipt, status=GRADING))
    return record, feedback


def send_files(book: Gradebook, attempt: int, stem: str) -> Response:
    files = book.contents(attempt).files or abort(404, "No files are stored for this attempt.")
    if len(files) == 1:
        [(path, data)] = files.items()
        return send_download(data, path)
    return send_download(zip_files(files.items()), f"{stem}.zip")


def send_download(data: bytes, path: str) -> Response:
    """It is never shown in the browser, whatever it holds."""
    name = "".join(filter(str.isprintable, path.rpartition("/")[2]))
    return send_file(io.BytesIO(data), "application/octet-stream", True, name)
