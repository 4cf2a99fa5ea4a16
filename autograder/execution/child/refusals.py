"""Recognises what the grader's machine refused, and the student's own would have allowed."""

import ast
import errno
import functools
import os
import re
import socket
import sys
import traceback
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from typing import Any

from IPython.core.error import UsageError

from autograder.execution.child import imports
from autograder.execution.child.handlers import report_handled
from autograder.model.causes import Cause, Kind

_DENIED = {errno.EACCES, errno.EPERM, errno.ENOSYS, errno.EXDEV, errno.EAGAIN, errno.EOPNOTSUPP}
_NO_TERMINAL = {errno.ENOTTY, errno.ENXIO}
_NO_GPU = re.compile(r"\b(CUDA|cuda|NVIDIA|MPS|mps|GPUs?|xpu)\b")
_SYSTEM_ERROR = re.compile(
    "Permission denied|Operation not permitted|Function not implemented|Network is unreachable"
    "|No such file or directory|cannot be opened|unable to open|readonly database"
    "|can't start new thread|killed by signal|terminated abruptly",
    re.I,
)
_ELSEWHERE = (
    r"/(Users|Volumes|content|home|kaggle|mnt|gdrive|tmp)/|\b[A-Za-z]:(\\+|/)\w\w|(~|\.\.)/"
)
_OWN_PATH = re.compile(_ELSEWHERE)
_DOWNLOAD = re.compile(r"\b(wget|curl|gdown|git clone|kaggle)\b")
_WORTH_READING = re.compile(f"{_ELSEWHERE}|{_DOWNLOAD.pattern}")
_LONGEST_CHAIN = 10
_COMMANDS = ("system", "getoutput", "run_line_magic")
_COMMAND_ERROR = re.compile(f"{_SYSTEM_ERROR.pattern}|not found|resolve", re.I)
_compile_module = SourceFileLoader.source_to_code

provided: tuple[str, ...] = ()
"""Paths of the assignment's data, which are on this machine too."""
met: set[Cause] = set()
"""Since it was last emptied, whether the student's code handled them or not."""


def install() -> None:
    vars(sys)["_note_handled"] = lambda: note(sys.exception())
    SourceFileLoader.source_to_code = _compile_reporting  # type: ignore[assignment]


def take() -> set[Cause]:
    taken = met.copy()
    met.difference_update(taken)
    return taken


def note(error: BaseException | None) -> Cause | None:
    """A library often raises an error of its own in place of the system's, so the chain is read."""
    chain: list[BaseException] = []
    while error is not None and len(chain) < _LONGEST_CHAIN:
        chain.append(error)
        error = error.__cause__ or error.__context__
    causes = (recognise(link) for recognise in (_refusal, _refusal_by_text) for link in chain)
    if (cause := next(filter(None, causes), None)) and len(met) < 100:
        met.add(cause)
    return cause


def _refusal(error: BaseException) -> Cause | None:
    match error:
        case ModuleNotFoundError(name=str(name)):
            return Cause(Kind.PACKAGE, name)
        case ImportError() if part := re.match(r"cannot import name '(\w+)'", _first_line(error)):
            return Cause(Kind.PACKAGE, f"{error.name}.{part[1]}")
        case ImportError():
            return Cause(Kind.PACKAGE, error.name or "a package", _first_line(error))
        case UsageError() if magic := re.search(r"`(%+\w+)` not found", str(error)):
            return Cause(Kind.PACKAGE, magic[1])
        case EOFError() if "reading a line" in str(error) or not error.args:
            return Cause(Kind.KEYBOARD)
        case KeyError(args=[str(name)]) if _is_from_environ(error):
            return Cause(Kind.DENIED, example=f"the variable {name} is not set")
        case OSError() if cause := _of_the_system(error):
            return cause
        case AssertionError() | RuntimeError() if _NO_GPU.search(_first_line(error)):
            return Cause(Kind.GPU)
    return None


def _refusal_by_text(error: BaseException) -> Cause | None:
    """Code written in C often passes on only the text of the system's error."""
    if isinstance(error, KeyError | IndexError | NameError | TypeError | AttributeError):
        return None
    text = _first_line(error)
    if "No space left on device" in text or "disk is full" in text:
        return Cause(Kind.FULL_DISK)
    return Cause(Kind.DENIED, example=text) if _SYSTEM_ERROR.search(text) else None


def _is_from_environ(error: KeyError) -> bool:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return bool(frames) and frames[-1].f_globals is vars(os)


def _of_the_system(error: OSError) -> Cause | None:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Cause(Kind.FULL_DISK)
    if isinstance(error, socket.gaierror | socket.herror) or error.errno == errno.ENETUNREACH:
        return Cause(Kind.NETWORK)
    if error.errno in _DENIED or error.errno == errno.EMFILE or error.errno in _NO_TERMINAL:
        return Cause(Kind.DENIED, example=_first_line(error))
    if isinstance(error, FileNotFoundError) or re.search("not found|non-existent", str(error)):
        named = re.search(r"['`\"]+(.+?)['`\"]|^(.+) not found", _first_line(error))
        path = str(error.filename or (named and (named[1] or named[2])) or _first_line(error))
        path = path.replace(os.environ.get("HOME", "\0") + os.sep, "")
        is_elsewhere = os.path.isabs(path) or _OWN_PATH.match(path)
        return Cause(Kind.OWN_PATH, example=path) if is_elsewhere else Cause(Kind.FILE, path)
    return None


def _first_line(error: BaseException) -> str:
    try:
        return str(error).strip().partition("\n")[0][:200]
    except Exception:
        return ""


@functools.cache
def may_be_silent(source: str) -> bool:
    return bool(_WORTH_READING.search(source))


def silent(statement: ast.stmt) -> Iterator[Cause]:
    """Find what fails with no exception, such as a `glob` of a folder on another machine."""
    docstrings = {id(node.value) for node in ast.walk(statement) if isinstance(node, ast.Expr)}
    for node in ast.walk(statement):
        match node:
            case ast.Constant(str(text)) if text.startswith(provided):
                pass
            case ast.Constant(str(text)) if id(node) not in docstrings and _OWN_PATH.match(text):
                yield Cause(Kind.OWN_PATH, example=text[:200])
            case ast.Call(ast.Attribute(attr=method), [*_, ast.Constant(str(line))]):
                if method in _COMMANDS and _DOWNLOAD.search(line):
                    yield Cause(Kind.NETWORK)
                elif method in _COMMANDS and _OWN_PATH.search(line):
                    yield Cause(Kind.OWN_PATH, example=line[:200])


def _compile_reporting(loader: Any, data: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
    if isinstance(data, bytes) and b"except" in data and imports.is_own_file(path):
        report_handled(data := ast.parse(data, path))
    return _compile_module(loader, data, path, *args, **kwargs)


def note_command(status: int, output: str) -> None:
    """A shell command that fails raises nothing."""
    lines = (line for line in output[-2000:].splitlines() if _COMMAND_ERROR.search(line))
    if status and (line := next(lines, "")):
        met.add(Cause(Kind.DENIED, example=line.strip()[:200]))
