"""Errors that are shown to staff as one clear message, with no traceback."""


class AutograderError(Exception):
    """The job cannot start or go on. The message names the cause."""


class AuthorError(AutograderError):
    """A mistake in an assignment's own files."""

    def __init__(self, where: object, problem: str) -> None:
        super().__init__(f"{where}: {problem}")
