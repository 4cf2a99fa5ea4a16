"""`nose.tools`, which many courses' tests import, and which no longer installs."""

import functools
import re
import unittest
from collections.abc import Callable
from typing import Any

_case = unittest.TestCase()
_case.maxDiff = None
_OLD_SPELLINGS = {
    "assert_equals": "assert_equal",
    "assert_not_equals": "assert_not_equal",
    "assert_almost_equals": "assert_almost_equal",
    "assert_not_almost_equals": "assert_not_almost_equal",
    "assert_items_equal": "assert_count_equal",
    "assert_regexp_matches": "assert_regex",
    "assert_not_regexp_matches": "assert_not_regex",
    "assert_raises_regexp": "assert_raises_regex",
    "assert_": "assert_true",
    "eq_": "assert_equal",
    "ok_": "assert_true",
}
_assertions = {
    re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name): getattr(_case, name)
    for name in dir(_case)
    if name.startswith("assert") and "_" not in name
}
_assertions |= {old: _assertions[new] for old, new in _OLD_SPELLINGS.items()}
globals().update(_assertions)
Function = Callable[..., Any]


def assert_dict_contains_subset(subset: Any, dictionary: Any, msg: str | None = None) -> None:
    _case.assertEqual({**dictionary, **subset}, dict(dictionary), msg)


def raises(*kinds: type[BaseException]) -> Callable[[Function], Function]:
    def decorate(test: Function) -> Function:
        @functools.wraps(test)
        def checked(*args: Any, **kwargs: Any) -> None:
            with _case.assertRaises(kinds):
                test(*args, **kwargs)

        return checked

    return decorate


def nottest(test: Function) -> Function:
    """Like `istest` and `with_setup`, it spoke only to nose's own runner."""
    return test


def with_setup(setup: object = None, teardown: object = None) -> Callable[[Function], Function]:
    return nottest


istest, make_decorator = nottest, functools.wraps
__all__ = [*_assertions, "assert_dict_contains_subset", "istest", "make_decorator", "nottest"]
__all__ += ["raises", "with_setup"]
