"""The reference's answers, computed once for the whole class."""

import copy
import hashlib
from typing import Any, NoReturn

from autograder.channel.values import Encoder


class _NotData(Exception):
    pass


def _refuse(value: object) -> NoReturn:
    raise _NotData


class Memo:
    """It fills only while the reference itself is examined, so no student can make it grow."""

    def __init__(self) -> None:
        self._values: dict[bytes, Any] = {}
        self.filling = True

    def key(self, *call: Any) -> bytes | None:
        """Digest a call as the reference would get it. One with an object or a callback has none,
        since it may have effects that its result does not show."""
        encoder = Encoder(_refuse)
        try:
            digest = hashlib.sha256(repr(encoder.encode(call)).encode())
        except _NotData:
            return None
        for blob in encoder.blobs:
            digest.update(blob)
        return digest.digest()

    def knows(self, key: bytes) -> bool:
        return key in self._values

    def recall(self, key: bytes) -> Any:
        return copy.deepcopy(self._values[key])

    def keep(self, key: bytes, value: Any) -> None:
        if self.filling and self.key(value):
            self._values[key] = copy.deepcopy(value)
