"""Turns the exception that ended a check into an outcome, and decides whose fault it was."""

import re
import traceback
from dataclasses import dataclass, replace
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
import pytest

from autograder.checks import pytest_internals
from autograder.checks.assertions import Mismatch, PartialCredit, as_plain, is_a, kind_of
from autograder.checks.labels import shown
from autograder.checks.notebook_proxy import Forbidden
from autograder.checks.student_errors import StudentError
from autograder.checks.tracebacks import last_line_in
from autograder.checks.transcript import Transcript
from autograder.errors import AutograderError
from autograder.execution.host.failures import Stage, StudentFailure
from autograder.execution.host.remote import Remote, link_of
from autograder.model.causes import Cause, Kind, of_error
from autograder.model.results import Outcome
from autograder.text import clip

_OUR_OWN = (AutograderError, AssertionError, ImportError, MemoryError, OSError)
_WRONG = "The result is not what this check expects."


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    message: str = ""
    stage: Stage = Stage.WRONG
    detail: str = ""
    voids_question: bool = False
    cause: Cause | None = None
    """The error or the limit that the student's code met."""
    where: str = ""
    """The check's own line."""
    summary: str = ""
    """The exception, for the author."""
    share: float = 0
    """Of the check's points, for partial credit."""


def judge(
    error: BaseException, folder: Path, got: Transcript, expected: Transcript | None
) -> Verdict:
    """`expected` is what the reference gave back in this same case."""
    frame = last_line_in(folder, error)
    where = f"{frame.filename}:{frame.lineno}" if frame else ""
    exception = clip(f"{type(error).__name__}: {error}", 2000)
    detail = f"{where}: {frame.line}\n{exception}" if frame else exception
    verdict = _verdict(error, frame, detail, got, expected)
    is_ours = isinstance(error, StudentError | StudentFailure)
    summary = verdict.message if is_ours else exception
    return replace(verdict, where=where, summary=summary, cause=_cause(error))


def _cause(error: BaseException) -> Cause | None:
    if isinstance(error, StudentError):
        return of_error(error.kind, str(error))
    if isinstance(error, StudentFailure) and error.outcome.hit_limit:
        return Cause(Kind.ERROR, f"a call from a check: {error.outcome}")
    return None


def _verdict(
    error: BaseException,
    frame: traceback.FrameSummary | None,
    detail: str,
    got: Transcript,
    expected: Transcript | None,
) -> Verdict:
    def failed(message: str, stage: Stage = Stage.WRONG) -> Verdict:
        return Verdict(Outcome.FAILED, clip(message, 400), stage, detail)

    match error:
        case StudentFailure():
            message = clip(error.message, 400)
            return Verdict(error.outcome, message, error.stage, detail, type(error) is Forbidden)
        case StudentError():
            return failed(error.report, Stage.RAISED)
        case Mismatch():
            return failed(str(error), error.stage)
        case PartialCredit(share=share):
            return Verdict(Outcome.PARTIAL, clip(str(error), 400), detail=detail, share=share)
        case pytest.fail.Exception():
            return failed(str(error.msg).replace("DID NOT RAISE", "It should have raised"))
        case AssertionError() if not _is_machinery(_origin(error).f_globals["__name__"]):
            # Only the author's own words are shown. A library's would quote the expected value.
            authored = frame and frame.filename == _origin(error).f_code.co_filename
            return failed(str(error) if authored and error.args else _WRONG)
        case FileNotFoundError(filename=file) if expected and got.wrote_files:
            return failed(f"Your code did not write `{Path(file or 'its file').name}`.", Stage.TYPE)
    if expected and isinstance(error, Exception) and not isinstance(error, _OUR_OWN):
        if isinstance(error, TypeError) and "not callable" in str(error) and got.outputs:
            return failed(f"Expected a function, but got {kind_of(got.outputs[-1])}.", Stage.TYPE)
        if misfit := _misfit(error, got):
            return failed(misfit, Stage.TYPE)
        for ours, theirs in zip(expected.outputs, got.outputs, strict=False):
            if unlike := _unlike(theirs, ours):
                return failed(*unlike)
        if got.wrote_files:
            return failed(f"What your code wrote cannot be read ({type(error).__name__}).")
    trace = clip("".join(traceback.format_exception(error)[-4:]), 2000)
    return Verdict(Outcome.GRADER_FAULT, detail=f"{detail}\n{trace}")


def _misfit(error: Exception, got: Transcript) -> str:
    """Explain a crash on an object of the student's, in a case that the reference's passed."""
    if isinstance(error, TypeError) and any(f"'{kind}'" in str(error) for kind in got.kinds):
        return f"Your object cannot do what the check needs: {error}"
    _, *frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    for frame in frames:
        module = frame.f_globals.get("__name__", "")
        is_librarys = "-packages" in frame.f_code.co_filename and not _is_machinery(module)
        for value in frame.f_locals.values() if is_librarys and "pytest" not in module else ():
            if isinstance(value, Remote):
                package, kind = module.partition(".")[0], link_of(value).kind
                return f"{package} could not use your {kind}, and raised {type(error).__name__}."
    return ""


def _is_machinery(module: str) -> bool:
    return module.startswith("autograder.") or pytest_internals.is_machinery(module)


def _origin(error: BaseException) -> FrameType:
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return frame


def _unlike(actual: Any, expected: Any) -> tuple[str, Stage] | None:
    """Say how a value's form differs from the reference's, which would explain a check's crash."""
    if isinstance(expected, Remote) and not isinstance(actual, Remote):
        return f"Expected a function or an object, but got {kind_of(actual)}.", Stage.TYPE
    if isinstance(expected, Remote):
        return None
    if kind_of(actual) != kind_of(expected):
        # Without its size, which may be part of the answer.
        wanted = re.sub(r" of (shape|length) .*", r" of the stated \1", kind_of(expected))
        return f"Expected {wanted}, but got {kind_of(actual)}.", Stage.TYPE
    if is_a(expected, "torch", "Tensor"):
        if expected.requires_grad and not actual.requires_grad:
            return "No gradient flows through the result. Is it detached?", Stage.TYPE
        if expected.dtype != actual.dtype:
            return f"Expected a tensor of {expected.dtype}, not {actual.dtype}.", Stage.TYPE
        actual, expected = as_plain(actual), as_plain(expected)
    if isinstance(expected, tuple | list):
        return next(filter(None, map(_unlike, actual, expected, strict=True)), None)
    if isinstance(expected, dict):
        if expected.keys() - actual.keys():
            return "The dictionary lacks a key that it should have.", Stage.SHAPE
        return next(filter(None, (_unlike(actual[k], v) for k, v in expected.items())), None)
    if isinstance(expected, np.ndarray | float) and np.asarray(expected).dtype.kind in "biuf":
        if np.asarray(actual).dtype.kind not in "biuf":
            return "Expected real numbers in the array.", Stage.TYPE
        if np.isfinite(expected).all() and not np.isfinite(np.asarray(actual, float)).all():
            return "The result contains NaN or infinity.", Stage.NOT_FINITE
    if type(expected).__module__.startswith("pandas") and hasattr(expected, "axes"):
        for column in getattr(expected, "columns", ()):
            if column not in actual.columns:
                return f"The table has no column {shown(column)}.", Stage.SHAPE
        pairs = zip(actual.axes, expected.axes, strict=True)
        if any(set(wanted) - set(have) for have, wanted in pairs):
            return "The table lacks a row that it should have.", Stage.SHAPE
    return None
