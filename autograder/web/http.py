"""Runs the application under waitress, which reads each request whole before a thread takes it.

So slow clients hold no thread. A request's limits are applied to its headers, before its body.
"""

import contextlib
import logging
import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, request
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

THREADS = 64
FORM_BYTES = 1 << 20
# No header can have these names, since waitress puts a header's in capitals.
RECEIVED_AT, _REFUSAL = "HTTP_received at", "HTTP_refusal"
_CONNECTIONS = 4000


class DiskFull(HTTPException):
    code = 507
    description = "The server's disk is full, so this was not saved. Tell staff, and try again."


@dataclass(frozen=True)
class Allowance:
    """How much of a request's body may be read."""

    size: int = FORM_BYTES
    refusal: HTTPException = field(default_factory=RequestEntityTooLarge)


Screen = Callable[[dict[str, str]], Allowance]


def _screening_parser(screen: Screen) -> type[HTTPRequestParser]:
    class Parser(HTTPRequestParser):
        headers: dict[str, str]
        allowance: Allowance | None = None

        def received(self, data: bytes) -> int:
            try:
                used = super().received(data)
            except OSError:  # A large body waits in a temporary file.
                self._stop_reading(DiskFull())
                return len(data)
            if self.headers_finished and self.body_rcv is not None and not self.error:
                self.allowance = self.allowance or screen(self.headers)
                size = max(self.content_length, self.body_bytes_received)
                if size > self.allowance.size:
                    self._note(_REFUSAL, self.allowance.refusal)
                # A client that is cut off may never see why, so a small body is let finish.
                if size > max(self.allowance.size, FORM_BYTES):
                    self._stop_reading(self.allowance.refusal)
            if self.completed:
                self._note(RECEIVED_AT, datetime.now(UTC))
            return used

        def _note(self, key: str, value: Any) -> None:
            self.headers[key.removeprefix("HTTP_")] = value

        def _stop_reading(self, refusal: HTTPException) -> None:
            with contextlib.suppress(OSError):
                self.close()
            self._note(_REFUSAL, refusal)
            self.headers |= {"CONTENT_LENGTH": "0", "CONNECTION": "close"}
            self.body_rcv, self.completed, self.connection_close = None, True, True

    return Parser


def http_server(
    app: Flask,
    listener: socket.socket,
    *,
    threads: int = THREADS,
    address: str = "",
    screen: Screen = lambda headers: Allowance(),
) -> Any:
    """`address` is where browsers reach it through a proxy, whose own headers are not trusted."""
    public = urlsplit(address)

    def as_addressed(environ: dict[str, Any], start_response: Any) -> Any:
        environ["HTTP_HOST"] = public.netloc or environ.get("HTTP_HOST", "")
        return app(environ, start_response)

    app.before_request_funcs[None].insert(0, _raise_refusal)
    server: Any = create_server(
        as_addressed,
        sockets=[listener],
        threads=threads,
        url_scheme=public.scheme or "http",
        url_prefix=public.path,
        connection_limit=_most_connections(),
        channel_timeout=30,
        cleanup_interval=5,
        asyncore_use_poll=True,
        ident="autograder",
    )
    parser = _screening_parser(screen)
    server.channel_class = type("Channel", (HTTPChannel,), {"parser_class": parser})
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    return server


def _raise_refusal() -> None:
    if refusal := request.environ.get(_REFUSAL):
        raise refusal


def _most_connections() -> int:
    """Each takes a descriptor, and an upload may take another."""
    try:
        import resource
    except ImportError:
        return 200  # Windows has no such limit, but selects among at most 512 sockets.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 3 * _CONNECTIONS if hard == resource.RLIM_INFINITY else min(3 * _CONNECTIONS, hard)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    return min(resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 3, _CONNECTIONS)
