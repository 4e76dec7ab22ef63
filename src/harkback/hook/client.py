"""`harkback-hook [--harness NAME]`: one payload in, at most one JSON object out, and always exit 0.

This runs before every prompt, so it imports only what the interpreter has loaded anyway, and hands the
payload to the warm process. Without one it does the same work itself.
"""

import _socket
import os
import sys
import time

from harkback.home import home_folder
from harkback.hook import wire

DEADLINE_SECONDS = 2.0
# Shares of the deadline. What is left after either must be enough to save the text without the warm process.
ACCEPT_SHARE, ANSWER_SHARE = 0.25, 0.7


def main() -> None:
    try:
        _run()
    finally:
        # Any other status can discard the user's prompt. This also skips the interpreter's slow teardown.
        os._exit(0)


def _run() -> None:
    started = time.monotonic()
    if sys.stdin.isatty():
        print("harkback-hook reads a client's payload on stdin. See `harkback --help`.", file=sys.stderr)
        return
    request = _read_request()
    patience = _deadline_seconds(request.environ)
    hung = False
    if hasattr(_socket, "AF_UNIX") and len(request.payload) <= wire.PAYLOAD_LIMIT:
        try:
            if (output := _ask_warm_process(request, started, patience)) is not None:
                os.write(1, output)
                return
        except (TimeoutError, BlockingIOError):
            hung = True
        except OSError:
            pass  # there is none, or it has just died

    from harkback.hook import cold

    cold.run(request, started + patience, hung=hung)


def _read_request() -> wire.Request:
    try:
        directory = os.getcwd()
    except OSError:
        directory = os.sep  # it was deleted; the payload names the project anyway
    environ = dict(os.environ)
    environ["HARKBACK_HOME"] = home_folder(environ, directory)
    words = [word for argument in sys.argv[1:] for word in argument.split("=", 1)]
    harness = words[words.index("--harness") + 1] if "--harness" in words[:-1] else None
    payload = sys.stdin.buffer.read(wire.PAYLOAD_LIMIT + 1)
    return wire.Request(environ, directory, harness, payload, os.urandom(8).hex())


def _deadline_seconds(environ: dict[str, str]) -> float:
    chosen = environ.get("HARKBACK_DEADLINE", "").strip()
    return (float(chosen) if chosen.replace(".", "", 1).isdecimal() else 0) or DEADLINE_SECONDS


def _ask_warm_process(request: wire.Request, started: float, patience: float) -> bytes | None:
    connection = wire.connect(request.environ["HARKBACK_HOME"], patience * ACCEPT_SHARE)
    try:
        connection.sendall(wire.pack("hook", request))
        connection.shutdown(_socket.SHUT_WR)
        if connection.recv(1) != wire.ACCEPTED:
            return None
        answer = b""
        while not answer.endswith(b"\n"):
            connection.settimeout(max(started + patience * ANSWER_SHARE - time.monotonic(), 0.01))
            if not (part := connection.recv(65536)):
                return None
            answer += part
        return answer.lstrip(b"\n")
    finally:
        connection.close()
