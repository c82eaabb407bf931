"""Serve a folder to this machine's browser."""

import contextvars
import hashlib
import json
import logging
import mimetypes
import socket
from collections.abc import Awaitable, Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from mien import viewer
from mien.app.api import Api
from mien.app.security import HOST, Guard, Keys
from mien.app.study import NotSaved, Study
from mien.errors import MienError

logger = logging.getLogger(__name__)

WEB = Path(__file__).parent / "web"
# The same port each time, if it is free, so that a tab which outlives its server can still save.
USUAL_PORT = 8463
MAX_FILE_MB = 200


def application(api: Api, keys: Keys, port: int) -> Starlette:
    """`Api.get_state` answers ``GET /api/state``, and so on. The scripts lie as they do in the package."""
    # Windows may have been told otherwise, and a browser runs no module of another type.
    mimetypes.add_type("text/javascript", ".js")
    methods = [
        (name.split("_"), getattr(part, name))
        for part in (api, api.camera)
        for name in dir(part)
        if name.startswith(("get_", "post_"))
    ]
    routes = [
        Route("/", lambda _: FileResponse(WEB / "index.html")),
        *(Route(f"/api/{noun}", _endpoint(method), methods=[verb]) for (verb, noun), method in methods),
        Mount("/app/web", StaticFiles(directory=WEB)),
        Mount("/viewer/web", StaticFiles(directory=viewer.WEB)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard, keys, port)])


def _endpoint(method: Callable[..., Any]) -> Callable[[Request], Awaitable[Response]]:
    def answer(request: Request, body: bytes) -> Response:
        try:
            query = {name: value for name, value in request.query_params.items() if name != "token"}
            result = method(**query, **json.loads(body or "{}"))
        except (MienError, OSError) as error:
            return PlainTextResponse(
                str(error).encode(errors="replace"), 503 if isinstance(error, NotSaved) else 400
            )
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            logger.debug("A request failed.", exc_info=True)
            return PlainTextResponse(f"That request makes no sense ({error!r}).", 400)
        if isinstance(result, Response):
            return result
        # The page asks for the state several times a second, and it seldom changes.
        data = json.dumps(result, separators=(",", ":")).encode()
        headers = {"ETag": f'"{hashlib.sha256(data).hexdigest()[:32]}"'}
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        return Response(data, headers=headers, media_type="application/json")

    async def endpoint(request: Request) -> Response:
        # Base 64 makes a file a third larger.
        if int(request.headers.get("content-length", 0)) > MAX_FILE_MB * 1e6 * 4 / 3:
            return PlainTextResponse(f"The app takes files of up to {MAX_FILE_MB} MB.", 400)
        try:
            body = await request.body()
        except ClientDisconnect:
            return Response(status_code=400)
        return await run_in_threadpool(answer, request, body)

    return endpoint


def serve(study: Study, port: int | None, on_ready: Callable[[str, str], None]) -> None:
    """Until Ctrl-C. ``on_ready`` is given the page's address, and another that works only once."""
    with _listen(port) as listener, closing(Api(study)) as api:
        # asyncio does this only for its own sockets. Without it, each small answer waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        keys, port = Keys(), listener.getsockname()[1]
        config = uvicorn.Config(
            application(api, keys, port),
            log_level="error",
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=2,
        )
        on_ready(*(f"http://{HOST}:{port}/?token={key}" for key in (keys.token, keys.ticket)))
        # Apart from the caller's listeners: the page shows the progress of what it asks for.
        contextvars.Context().run(uvicorn.Server(config).run, [listener])


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise MienError(
            f"Port {port} cannot be used ({error.strerror}). Give another, or --port 0."
        ) from error
