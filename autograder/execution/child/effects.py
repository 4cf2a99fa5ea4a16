"""Tells whether a statement that raised had done anything yet, from its bytecode."""

import dis
import inspect
from types import TracebackType
from typing import Any

_ONLY_READS = (
    *("RESUME", "NOP", "NOT_TAKEN", "PUSH_NULL", "POP_TOP", "COPY", "SWAP", "EXTENDED_ARG"),
    *("LOAD_CONST", "LOAD_SMALL_INT", "LOAD_NAME", "LOAD_GLOBAL", "LOAD_FAST", "LOAD_DEREF"),
    *("LOAD_CLOSURE", "LOAD_LOCALS", "LOAD_BUILD_CLASS", "STORE_FAST", "SETUP_ANNOTATIONS"),
    *("BUILD_TUPLE", "BUILD_LIST", "BUILD_MAP", "BUILD_CONST_KEY_MAP", "BUILD_SLICE"),
    *("MAKE_FUNCTION", "MAKE_CELL", "SET_FUNCTION_ATTRIBUTE", "KW_NAMES", "PRECALL"),
)
_OPERATORS = ("LOAD_ATTR", "LOAD_METHOD", "BINARY_", "UNARY_", "COMPARE_OP")


def had_no_effect(error: BaseException, notebook: dict[str, Any]) -> bool:
    """Whether running the statement again would repeat nothing. In doubt, it would."""
    has_own_classes = any(
        isinstance(value, type) and value.__module__ == "__main__" for value in notebook.values()
    )
    # An operator or a property of the student's own could do anything.
    harmless = _ONLY_READS if has_own_classes else _ONLY_READS + _OPERATORS
    level = error.__traceback__
    while level and level.tb_frame.f_globals is not notebook:  # IPython's own frames.
        level = level.tb_next
    if level is None:
        return False
    while level:
        if level.tb_frame.f_globals is not notebook or not _only_read(level, harmless):
            return False
        level = level.tb_next
    return True


def _only_read(level: TracebackType, harmless: tuple[str, ...]) -> bool:
    frame, stopped_at = level.tb_frame, level.tb_lasti
    code = dis.Bytecode(frame.f_code)
    is_class_body = not frame.f_code.co_flags & inspect.CO_OPTIMIZED and (
        frame.f_locals is not frame.f_globals
    )
    allowed = (*harmless, "STORE_NAME") if is_class_body else harmless
    if any(entry.start <= stopped_at < entry.end for entry in code.exception_entries):  # type: ignore[attr-defined]
        return False  # A `finally` or an `except` has run.
    steps = list(code)
    # In a call, the offset can point past the instruction, into its inline cache.
    *done, current = (step for step in steps if step.offset <= stopped_at)
    in_loop = any("BACKWARD" in s.opname and s.argval <= stopped_at for s in steps)
    # Any other way into the next frame, such as `list(map(f, xs))`, may have been round it before.
    called_directly = level.tb_next is None or _calls_by_name(level.tb_next, done)
    return (
        not in_loop
        and called_directly
        and current.opname.startswith(("LOAD_", "CALL", "PRECALL"))
        and all(step.opname.startswith(allowed) and not _is_in_place(step) for step in done)
    )


def _calls_by_name(inner: TracebackType, done: list[dis.Instruction]) -> bool:
    """The callable is the first thing that such a statement loads."""
    loads = (
        step for step in done if step.opname in ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_BUILD_CLASS")
    )
    first = next(loads, None)
    name = inner.tb_frame.f_code.co_name
    return first is not None and (first.opname == "LOAD_BUILD_CLASS" or first.argval == name)


def _is_in_place(step: dis.Instruction) -> bool:
    return step.opname == "BINARY_OP" and step.argrepr.endswith("=")
