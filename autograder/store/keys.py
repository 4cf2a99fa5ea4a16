"""The secrets that let a member in. Only their digests are stored."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from autograder.store.file import DatabaseFile

TOKEN = re.compile(rb"agtoken_[0-9a-f]{40}")
_MOST_OF_A_KIND = 20


class KeyKind(StrEnum):
    LINK = "link"
    SESSION = "session"
    TOKEN = "token"


@dataclass(frozen=True)
class Key:
    digest: str
    made_at: datetime


def _digest(secret: str) -> str:
    """A secret has 160 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Keys:
    def __init__(self, file: DatabaseFile) -> None:
        self._file = file

    def issue(self, member: int, kind: KeyKind, days: float = 365) -> str:
        """Past a generous number, each new one replaces the member's oldest."""
        secret = ("agtoken_" if kind is KeyKind.TOKEN else "") + secrets.token_hex(20)
        now = datetime.now(UTC)
        times = now.isoformat(), (now + timedelta(days)).isoformat()
        with self._file.transaction():
            insert = "INSERT INTO keys VALUES (?, ?, ?, ?, ?)"
            self._file.query(insert, _digest(secret), member, kind, *times)
            for stale in self.of(member, kind)[:-_MOST_OF_A_KIND]:
                self.revoke(member, stale.digest)
        return secret

    def holder(self, secret: str, kind: KeyKind) -> int | None:
        rows = self._file.query(
            "SELECT member FROM keys WHERE digest = ? AND kind = ? AND expires_at > ?",
            *(_digest(secret), kind, datetime.now(UTC).isoformat()),
        )
        return rows[0][0] if rows else None

    def use_up(self, secret: str, kind: KeyKind) -> int | None:
        with self._file.transaction():
            if member := self.holder(secret, kind):
                self.revoke(member, _digest(secret))
        return member

    def of(self, member: int, kind: KeyKind) -> list[Key]:
        select = "SELECT digest, made_at FROM keys WHERE member = ? AND kind = ? ORDER BY made_at"
        rows = self._file.query(select, member, kind)
        return [Key(digest, datetime.fromisoformat(time)) for digest, time in rows]

    def revoke(self, member: int, digest: str | None = None) -> None:
        """With no digest, all of theirs go, which signs them out everywhere."""
        with self._file.transaction():
            delete = "DELETE FROM keys WHERE member = ? AND digest = coalesce(?, digest)"
            self._file.query(delete, member, digest)
