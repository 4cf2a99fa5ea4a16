"""Messages between the trusted processes that start a student's: JSON, with descriptors."""

import json
import socket
from collections.abc import Sequence
from typing import Any

_MOST_BYTES, _MOST_FDS = 1 << 16, 4


def pair() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair(type=socket.SOCK_SEQPACKET)


def send(peer: socket.socket, fields: dict[str, Any], fds: Sequence[int] = ()) -> None:
    socket.send_fds(peer, [json.dumps(fields).encode()], fds)


def receive(peer: socket.socket) -> tuple[dict[str, Any], list[int]]:
    data, fds, _, _ = socket.recv_fds(peer, _MOST_BYTES, _MOST_FDS)
    if not data:
        raise ConnectionResetError("the other end has gone")
    return json.loads(data), fds


def ask(peer: socket.socket, fields: dict[str, Any], fds: Sequence[int] = ()) -> dict[str, Any]:
    send(peer, fields, fds)
    return receive(peer)[0]
