"""Memories from a bulk load that have yet to be compared with the statements they might change.

That takes about ten times as long as storing them, so it follows in the background, as vectors do. The
backlog is a folder of files of keys, worked off from the end: the newest memories matter most.
"""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from harkback.files import write_private
from harkback.service import truth
from harkback.service.engine import Engine

STEP = 4  # memories; a prompt may have to wait for one step
AT_ONCE = 200  # a load of up to this many is reviewed before its command ends

_LINE = 11  # bytes: a key and its newline


def postpone(engine: Engine, keys: Sequence[str]) -> None:
    if keys:
        path = _folder(engine) / f"{time.time_ns():020}-{os.getpid()}.keys"
        write_private(path, "".join(f"{key}\n" for key in keys).encode())


def step(engine: Engine, size: int = STEP) -> bool:
    """Review a few. False if there is no more to do. If two processes meet here, some are reviewed twice."""
    path = max(_folder(engine).glob("*.keys"), default=None)
    if path is None:
        return False
    started = time.monotonic()
    with suppress(FileNotFoundError):
        data = path.read_bytes()
        rest = max(0, len(data) - size * _LINE)
        keys = data[rest:].decode("ascii", "ignore").replace("\0", "").split()
        engine.contained("review", None, lambda: truth.review(engine, keys))
        if engine.outage_since(started):  # any other failure would only come again
            return False
        if rest:
            os.truncate(path, rest)
        else:
            path.unlink()
    return True


def finish_if_short(engines: Sequence[Engine]) -> None:
    for engine in engines if sum(map(waiting, engines)) <= AT_ONCE else ():
        while step(engine, AT_ONCE):
            pass


def waiting(engine: Engine) -> int:
    size = 0
    for path in _folder(engine).glob("*.keys"):
        with suppress(FileNotFoundError):
            size += path.stat().st_size
    return size // _LINE


def _folder(engine: Engine) -> Path:
    return engine.config.home / "unreviewed" / engine.spool.folder.name
