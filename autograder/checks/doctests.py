"""Decides whether a doctest's example gave what it should."""

import doctest
import re

_NUMPY_SCALAR = re.compile(r"np\.(True|False)_|np\.(?:u?int|float|complex|str_)\d*\(([^()]*)\)")
_CHECKER = doctest.OutputChecker()


def is_as_expected(example: doctest.Example, printed: str, raised: str | None) -> bool:
    flags = sum(flag for flag, enabled in example.options.items() if enabled)
    want, got = example.want, printed if printed.endswith("\n") or not printed else printed + "\n"
    if raised is not None:
        if example.exc_msg is None:
            return False
        want, got = example.exc_msg, raised
        if flags & doctest.IGNORE_EXCEPTION_DETAIL:
            want, got = (text.partition(":")[0].strip().rpartition(".")[2] for text in (want, got))
    return _CHECKER.check_output(want, got, flags) or _CHECKER.check_output(
        _plain(want), _plain(got), flags
    )


def _plain(text: str) -> str:
    """Write scalars as NumPy 1 did, since a test may be older or newer than the NumPy here."""
    return _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], text)
