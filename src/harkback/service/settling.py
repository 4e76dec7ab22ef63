"""Storing what is waiting, so that a read sees everything that was said before it."""

import math
import time
from functools import partial
from pathlib import Path

from harkback.errors import StoreError
from harkback.records.turns import Turn
from harkback.service.capture import digest_new, store_turns
from harkback.service.engine import Engine
from harkback.service.spool import LOCK_SECONDS
from harkback.store.protocol import WAIT_SECONDS

HURRIED_SECONDS = 0.25  # a prompt works off a backlog for this long, and leaves the rest


def settle(engine: Engine) -> bool:
    """False if a hurried engine left some for later. Raises if the store is out, which ends the operation."""
    if engine.former_agent_id:
        _adopt(engine, engine.sibling(engine.former_agent_id))
    if not engine.spool.waiting():
        return True
    started = time.monotonic()
    with engine.spool.locked(WAIT_SECONDS if engine.hurried else LOCK_SECONDS) as locked:
        finished = _drain(engine, started) if locked else True  # whoever holds the lock will do it
    if outage := engine.outage_since(started):
        raise type(outage)(str(outage), fix=outage.fix)
    return finished


def store_now(engine: Engine, turn: Turn) -> list[str]:
    """Store and embed a turn. If the store is out, the turn waits in the spool."""
    try:
        settle(engine)
        (stored,) = store_turns(engine, [turn])
    except StoreError:
        engine.spool.park(turn)
        raise
    started = time.monotonic()
    digest_new(engine, stored.changed)
    if stored.changed and not engine.outage_since(started):
        engine.contained("embed", None, lambda: engine.retriever.embed(stored.changed))
    return stored.keys


def _drain(engine: Engine, started: float) -> bool:
    deadline = time.monotonic() + (HURRIED_SECONDS if engine.hurried else math.inf)
    done = 0
    for path in engine.spool.waiting():
        # A prompt and its reply are no backlog, however slow the machine.
        if engine.outage_since(started) or (done >= 2 and time.monotonic() > deadline):
            return False
        engine.contained("capture", None, partial(_store, engine, path))  # one bad turn stops no other
        done += not path.exists()
    return True


def _store(engine: Engine, path: Path) -> None:
    if (turn := engine.spool.read(path)) is None:
        return
    try:
        (stored,) = store_turns(engine, [turn])
    except StoreError as outage:
        engine.mark_outage(outage)  # and logged once, by the operation that it ends
    else:
        digest_new(engine, stored.changed)
        engine.spool.done(path)


def _adopt(engine: Engine, former: Engine) -> None:
    """Memories follow a repository that gains its first remote."""
    settle(former)
    if former.ledger.store.scan(former.config.agent_id, "", 1).entries:
        from harkback.service.projects import merge  # which settles, too

        merge(former.ledger, engine.ledger)
        former.retriever.scrub()
    engine.former_agent_id = None
