"""Errors that are shown to staff as one clear message, with no traceback."""


class AutograderError(Exception):
    """The job cannot start or go on. The message names the cause."""


class AuthorError(AutograderError):
    """A mistake in an assignment's own files."""

    def __init__(self, where: object, problem: str) -> None:
        super().__init__(f"{where}: {problem}")

    @classmethod
    def of_all(cls, problems: list[tuple[str, str]]) -> "AuthorError":
        """Report several at once, each with its place, on a line of its own."""
        (where, first), *others = problems
        return cls(where, "\n".join([first, *(f"{place}: {problem}" for place, problem in others)]))
