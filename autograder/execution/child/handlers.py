"""Rewrites `try` statements, so that a refusal is noticed even if the student handles it."""

import ast

_NEVER_A_REFUSAL = {"KeyError", "IndexError", "ValueError", "TypeError", "StopIteration"}
# It must still run where the function has been pickled to another interpreter.
_REPORTING_TRY = """
try:
    pass
except (OSError, ImportError, EOFError, RuntimeError):
    __import__("sys").__dict__.get("_note_handled", lambda: 0)()
    raise
"""


def report_handled(node: ast.AST) -> None:
    """Have each `try` report a refusal on its way to the handlers, which may swallow it.

    Other exceptions pass by at almost no cost, since a loop may handle millions.
    """
    for child in ast.iter_child_nodes(node):
        # A decorator such as Numba's may compile the function, and would not know this code.
        if not getattr(child, "decorator_list", None):
            report_handled(child)
    if isinstance(node, ast.Try) and any(map(_may_catch_a_refusal, node.handlers)):
        [inner] = ast.parse(_REPORTING_TRY).body
        for part in ast.walk(inner):
            ast.copy_location(part, node)
        assert isinstance(inner, ast.Try)
        inner.body, node.body = node.body, [inner]


def _may_catch_a_refusal(handler: ast.ExceptHandler) -> bool:
    kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return any(getattr(kind, "id", "") not in _NEVER_A_REFUSAL for kind in kinds)
