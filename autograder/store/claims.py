"""Which answer each marker has open, so that no two are sent to the same one."""

from datetime import UTC, datetime, timedelta

from autograder.store.file import DatabaseFile

_LASTS = timedelta(minutes=15)


class Claims:
    def __init__(self, file: DatabaseFile) -> None:
        self._file = file

    def of_others(self, question: str, marker: str) -> dict[str, str]:
        """Return who has each answer."""
        select = "SELECT answer, name FROM claims WHERE question = ? AND marker != ? AND until > ?"
        return dict(self._file.query(select, question, marker, datetime.now(UTC).isoformat()))

    def take(self, question: str, marker: str, name: str, answer: str) -> None:
        """It lets go of the one that they had before."""
        row = question, marker, name, answer, (datetime.now(UTC) + _LASTS).isoformat()
        with self._file.transaction():
            self._file.query("REPLACE INTO claims VALUES (?, ?, ?, ?, ?)", *row)
