"""An exception in the student's process, raised again in the check."""

import builtins
import re

from autograder.execution.protocol.messages import Raised
from autograder.text import clip

MAX_EXCEPTION_CHARS = 160
_DATA_IN_TEXT = re.compile(r"\[[^\]]*\d[^\]]*(\]+|$)|-?\d+\.\d+(e[-+]?\d+)?|(-?\d+[, ]+){3,}-?\d+")
_QUOTED_SENTENCE = re.compile(r"""(?<=: )(['"])(?=[^'"]* )[^'"]{24,}(\1|$)""")


class StudentError(Exception):
    """The student's code raised. It is also an instance of the built-in class that was raised."""

    kind = ""
    """The name of the exception's own class."""
    place = ""
    report = ""


def student_error(label: str, raised: Raised) -> StudentError:
    # StopIteration would quietly end a loop in the check. The rest need special arguments.
    unsafe = (StopIteration, StopAsyncIteration, UnicodeError, BaseExceptionGroup)
    bases = [
        kind
        for kind in (getattr(builtins, name, None) for name in raised.kinds[:20])
        if isinstance(kind, type) and issubclass(kind, Exception) and not issubclass(kind, unsafe)
    ]
    error: StudentError = type("StudentError", (StudentError, *bases[:1]), {})(raised.text)
    error.kind = clip(raised.kinds[0] if raised.kinds else "an exception", 40)
    error.place = raised.place
    where = f" in {raised.place}" if raised.place else ""
    first_line = raised.text[:1000].strip().partition("\n")[0]
    text = clip(_QUOTED_SENTENCE.sub("…", _DATA_IN_TEXT.sub("…", first_line)), MAX_EXCEPTION_CHARS)
    error.report = f"`{label}` raised {error.kind}{where}" + (f": {text}" if text else ".")
    return error
