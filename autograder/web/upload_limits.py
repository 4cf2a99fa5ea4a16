"""Limits uploads in size and in rate, from their headers alone."""

import math
import time
from collections import defaultdict, deque

from flask import Flask
from werkzeug.exceptions import RequestEntityTooLarge, TooManyRequests, Unauthorized

from autograder.course.course import Course
from autograder.web.access import by_session, by_token
from autograder.web.http import Allowance

UPLOADS_A_MINUTE, LARGEST_A_MINUTE = 60, 5
"""The second counts bytes, in uploads of the largest size."""
_ENVELOPE_BYTES = 4096


class UploadLimits:
    """Only the thread that reads requests calls it."""

    def __init__(self, app: Flask, course: Course) -> None:
        self._app, self._course = app, course
        self._recent: dict[int, deque[tuple[float, int]]] = defaultdict(deque)
        """By member, the time and size of each upload in the last minute."""

    def __call__(self, headers: dict[str, str]) -> Allowance:
        if not headers.get("CONTENT_TYPE", "").lower().startswith("multipart/"):
            return Allowance()
        credentials = {
            f"HTTP_{name}": headers.get(name, "") for name in ("AUTHORIZATION", "COOKIE")
        }
        with self._app.test_request_context(environ_overrides=credentials):
            member = by_token() or by_session()
        if member is None:
            return Allowance(-1, Unauthorized("The token or the sign-in is missing or not valid."))
        megabytes = self._course.settings.upload_mb
        most = (megabytes << 20) + _ENVELOPE_BYTES
        size = int(headers.get("CONTENT_LENGTH") or most)
        if size <= most and (seconds := self._seconds_to_wait(member.number, size, most)):
            said = f"That is too many uploads in a minute. Try again in {seconds} seconds."
            return Allowance(-1, TooManyRequests(said, retry_after=seconds))
        said = f"This is larger than the limit of {megabytes} MB. Leave out data and large outputs."
        return Allowance(most, RequestEntityTooLarge(said))

    def _seconds_to_wait(self, member: int, size: int, most: int) -> int:
        recent, now = self._recent[member], time.monotonic()
        while recent and recent[0][0] < now - 60:
            recent.popleft()
        sent = size + sum(earlier for _, earlier in recent)
        if len(recent) >= UPLOADS_A_MINUTE or sent > LARGEST_A_MINUTE * most:
            return max(math.ceil(recent[0][0] + 60 - now), 1)
        recent.append((now, size))
        return 0
