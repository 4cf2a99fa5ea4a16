"""The `student` and `reference` fixtures."""

from typing import Any

from autograder.checks import pytest_internals
from autograder.checks.notebook_proxy import NotebookProxy

__tracebackhide__ = True


class Namespace:
    """Each attribute is a name in the notebook."""

    def __init__(self, subject: NotebookProxy) -> None:
        vars(self)["_Namespace__subject"] = subject

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or pytest_internals.is_probe(name):
            raise AttributeError(name)
        return self.__subject.get(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__subject.bind(name, value)

    def __delattr__(self, name: str) -> None:
        self.__subject.bind(name)


def proxy_of(namespace: Namespace) -> NotebookProxy:
    proxy: NotebookProxy = vars(namespace)["_Namespace__subject"]
    return proxy
