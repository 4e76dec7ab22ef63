"""Serving the dashboard on loopback until it is interrupted."""

import gc
import os
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress

import uvicorn

from harkback.dashboard.app import create_app
from harkback.dashboard.guard import HOST, Guard
from harkback.dashboard.workspace import Workspace
from harkback.errors import HarkbackError

SHUTDOWN_SECONDS = 2


def listen(port: int) -> socket.socket:
    """0 is any free port."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise HarkbackError(
            f"cannot listen on port {port}: {os.strerror(error.errno or 0)}",
            fix="Leave out --port to get a free one.",
        ) from error
    # Or a page's body waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(
    port: int,
    make_workspace: Callable[[], Workspace],
    announce: Callable[[str], None],
    *,
    open_browser: bool,
) -> None:
    """Returns on Ctrl-C or SIGTERM, so that the caller can clean up after either."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), listen(port) as listener, closing(make_workspace()) as workspace:
        workspace.load()
        guard = Guard(create_app(workspace), listener.getsockname()[1])
        gc.freeze()  # or a page now and then waits for a pass over all that was loaded
        announce(guard.link())
        if open_browser:  # in a thread, since some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[guard.one_time_link()], daemon=True).start()
        web_server(guard).run([listener])


def web_server(guard: Guard) -> uvicorn.Server:
    settings = uvicorn.Config(
        guard,
        lifespan="off",
        ws="none",
        log_level="error",
        access_log=False,  # it would hold the token and the searches
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(settings)
