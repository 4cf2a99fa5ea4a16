"""Keeps the review pages to whoever holds the token, and to requests from those pages alone."""

import hashlib
import hmac
from urllib.parse import urlencode

from flask import Flask, abort, redirect, request
from werkzeug import Response

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def _same(offered: str | None, secret: str) -> bool:
    return hmac.compare_digest((offered or "").encode(), secret.encode())


def install_guard(app: Flask, token: str) -> None:
    form_token = hashlib.sha256(f"form {token}".encode()).hexdigest()
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    app.jinja_env.globals["form_token"] = form_token

    @app.before_request
    def admit() -> Response | None:
        cookie = f"autograder-{request.host.rpartition(':')[2]}"
        if request.method == "GET" and _same(request.args.get("token"), token):
            rest = urlencode({key: value for key, value in request.args.items() if key != "token"})
            response = redirect(f"/{request.path.lstrip('/')}?{rest}".rstrip("?"))
            response.set_cookie(cookie, token, httponly=True, samesite="Strict")
            return response
        if not _same(request.cookies.get(cookie), token):
            abort(403, "Open the address that `autograder review` printed. It holds the token.")
        # Another port on this machine is the same site to a cookie, but not the same origin.
        foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        foreign |= request.origin not in (None, f"http://{request.host}")
        forged = request.method == "POST" and not _same(request.form.get("token"), form_token)
        if foreign or forged:
            abort(403, "This request did not come from a review page.")
        return None

    @app.after_request
    def harden(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = _POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["Cache-Control"] = "no-store"
        return response
