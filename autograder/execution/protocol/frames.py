"""Each message is a JSON tree and then the raw bytes of its arrays, all within limits."""

import json
import math
import os
import re
import struct
from collections import Counter
from collections.abc import Sequence
from typing import Any

MAX_TREE_BYTES = 32 << 20
MAX_BLOB_BYTES = 512 << 20
PLAIN_DTYPE = re.compile(r"[<>|][biufcSUMm][1-9]\d{0,6}(\[\w{1,6}\])?")
_MAX_COLLISIONS = 300
_MAX_ELEMENTS = 1 << 29
_HEADER = struct.Struct("!4sII")
_MAGIC = b"AGv1"
_CHUNK = 1 << 20
_OBJECT_BYTES_PER_CHARACTER = 8
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_from_json = json.JSONDecoder().decode


class ChannelError(Exception):
    """The other end sent something that is not a message."""


class ChannelClosed(ChannelError):
    pass


class TooLarge(ValueError):
    pass


def write_frame(fd: int, tree: Any, blobs: list[bytes]) -> None:
    text = _to_json(tree).encode()
    blob_size = sum(map(len, blobs))
    if len(text) > MAX_TREE_BYTES or blob_size > MAX_BLOB_BYTES:
        raise TooLarge("the value is too large to pass to the grader")
    rest = memoryview(b"".join([_HEADER.pack(_MAGIC, len(text), blob_size), text, *blobs]))
    try:
        while rest:
            rest = rest[os.write(fd, rest) :]
    except OSError as error:
        raise ChannelClosed from error


def read_frame(fd: int) -> tuple[Any, memoryview, int]:
    """Return the tree, the raw bytes, and about how much memory they will fill as a value."""
    magic, text_size, blob_size = _HEADER.unpack(_read(fd, _HEADER.size))
    if magic != _MAGIC or text_size > MAX_TREE_BYTES or blob_size > MAX_BLOB_BYTES:
        raise ChannelError("bad frame header")
    body = memoryview(_read(fd, text_size + blob_size))
    try:
        tree = _from_json(str(body[:text_size], "utf-8"))
    except (ValueError, RecursionError) as error:
        raise ChannelError("bad frame body") from error
    return tree, body[text_size:], text_size * _OBJECT_BYTES_PER_CHARACTER + blob_size


def _read(fd: int, size: int) -> bytearray:
    # Never reads ahead: what is meant for a fork must not pass through its parent's memory.
    data = bytearray()
    while len(data) < size:
        try:
            chunk = os.read(fd, min(size - len(data), _CHUNK))
        except OSError as error:
            raise ChannelClosed from error
        if not chunk:
            raise ChannelClosed
        data += chunk
    return data


def without_collisions(keys: list[Any]) -> list[Any]:
    """Refuse keys chosen to collide, which would take quadratic time to store."""
    if len(keys) > _MAX_COLLISIONS and max(Counter(map(hash, keys)).values()) > _MAX_COLLISIONS:
        raise ValueError("colliding keys")
    return keys


def size_of(shape: Sequence[Any]) -> int:
    if len(shape) > 32 or not all(type(n) is int and n >= 0 for n in shape):
        raise ValueError("bad shape")
    if math.prod(n or 1 for n in shape) > _MAX_ELEMENTS:
        raise ValueError("shape too large")
    return int(math.prod(shape))
