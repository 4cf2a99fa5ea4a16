"""Signs in the one user of `review`, by the token in the address that it printed."""

import hmac
from urllib.parse import urlencode

from flask import Flask, redirect, request, session
from werkzeug import Response


def sign_in_by(token: str, app: Flask) -> None:
    @app.before_request
    def sign_in() -> Response | None:
        offered = request.args.get("token", "")
        if request.method != "GET" or not hmac.compare_digest(offered.encode(), token.encode()):
            return None
        session["is_local"] = True
        rest = urlencode({key: value for key, value in request.args.items() if key != "token"})
        return redirect(f"/{request.path.lstrip('/')}?{rest}".rstrip("?"))
