"""Serves the review application on loopback."""

import contextlib
import gc
import getpass
import logging
import secrets
import socket
from collections.abc import Callable
from pathlib import Path

from waitress.server import create_server

from autograder.web.app import create_app
from autograder.web.cached_gradebook import CachedGradebook


def serve(results: Path, port: int, announce: Callable[[str], None]) -> None:
    token = secrets.token_urlsafe(32)
    with (
        contextlib.closing(CachedGradebook(results, getpass.getuser())) as cached,
        socket.create_server(("127.0.0.1", port)) as listener,
    ):
        # One thread, so that requests take turns at the gradebook.
        server = create_server(
            create_app(cached, token), sockets=[listener], threads=1, max_request_body_size=1 << 20
        )
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        gc.freeze()  # The whole class is in memory, and a collection would walk through it.
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}")
        server.run()
