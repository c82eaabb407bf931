"""Let in only the user's own page, as Jupyter does: by a token, and by the Host and Origin it names."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # Faces stay out of the browser's cache.
    "Cache-Control": "no-store",
}
NO_TOKEN = "This page needs its token. Open the whole address that `mien app` printed in the terminal."


class Keys:
    """The ``token``, and a ``ticket`` that works once, since others can read the browser's command line."""

    def __init__(self) -> None:
        self.token, self.ticket = secrets.token_hex(24), secrets.token_hex(24)

    def admits(self, offered: str) -> bool:
        if self.ticket and secrets.compare_digest(offered.encode(), self.ticket.encode()):
            self.ticket = ""
            return True
        return secrets.compare_digest(offered.encode(), self.token.encode())


class Guard:
    """Middleware. A token in the address becomes a cookie, so that a reload or a second tab works."""

    def __init__(self, app: ASGIApp, keys: Keys, port: int) -> None:
        self._app, self._keys, self._cookie = app, keys, f"mien-{port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, extra = Request(scope), dict(HEADERS)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(extra)
            await send(message)

        if not (refusal := _foreign(request)):
            header = request.headers.get("authorization", "").partition(" ")[2]
            if self._keys.admits(request.query_params.get("token", "")):
                extra["Set-Cookie"] = f"{self._cookie}={self._keys.token}; HttpOnly; Path=/; SameSite=Strict"
            elif not any(map(self._keys.admits, (header, request.cookies.get(self._cookie, "")))):
                refusal = NO_TOKEN
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send_with_headers)


def _foreign(request: Request) -> str | None:
    """Why a request cannot be from the app's page. Any port will do for Host, as a tunnel changes it."""
    host = request.headers.get("host", "")
    if host.rpartition(":")[0] not in (HOST, "localhost") and host not in (HOST, "localhost"):
        return f"This server answers only at {HOST}."
    is_other_site = request.headers.get("sec-fetch-site") in ("same-site", "cross-site")
    if request.headers.get("origin", f"http://{host}") != f"http://{host}" or (
        is_other_site and request.url.path != "/"
    ):
        return "Another site may not use this server."
    return None
