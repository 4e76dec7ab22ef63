"""Lets in only the person who started the dashboard, and no web page acting through their browser."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with no-referrer, our own forms would send the origin "null"
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    """Wraps the whole application, so that error pages and static files are covered too."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._port = app, port
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {HOST + suffix, "localhost" + suffix}
        self._cookie_name = f"harkback_{port}"  # a browser shares cookies between ports
        self._token, self._cookie = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
        self._ticket: str | None = None

    def link(self) -> str:
        return self._link_with(self._token)

    def one_time_link(self) -> str:
        """For starting a browser: any user of this machine can read a program's arguments."""
        self._ticket = secrets.token_urlsafe(32)
        return self._link_with(self._ticket)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        has_token = self._takes(request.query_params.get("token", ""))
        refusal = self._refusal(request, has_token)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if has_token and not refusal:
                    cookie = f"{self._cookie_name}={self._cookie}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, request: HTTPConnection, has_token: bool) -> Response | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        if host not in self._hosts:
            return PlainTextResponse(f"Harkback answers only as {HOST}:{self._port}.\n", 403)
        if not (has_token or _same(request.cookies.get(self._cookie_name, ""), self._cookie)):
            return PlainTextResponse(
                "Open the link that `harkback ui` printed. It is new at each start.\n", 401
            )
        # Another port of this machine is the same site, so its pages get the cookie sent along.
        from_elsewhere = request.headers.get("sec-fetch-site") in ("same-site", "cross-site")
        unproven_change = request.scope["method"] not in ("GET", "HEAD") and origin is None
        if origin not in (None, f"http://{host}") or (not has_token and (from_elsewhere or unproven_change)):
            return PlainTextResponse("Harkback answers only its own pages.\n", 403)
        return None

    def _takes(self, token: str) -> bool:
        if self._ticket and _same(token, self._ticket):
            self._ticket = None
            return True
        return _same(token, self._token)

    def _link_with(self, token: str) -> str:
        return f"http://{HOST}:{self._port}/?token={token}"


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
