"""Changes that a person makes to single memories."""

from dataclasses import replace

from harkback.errors import HarkbackError
from harkback.records.memory import Memory
from harkback.service.burial import bury, trim
from harkback.service.capture import digest_new, store_turns
from harkback.service.engine import Engine
from harkback.service.lifecycle import MemoryLifecycle
from harkback.service.preparing import prepare
from harkback.store.protocol import Batch


def set_pinned(engine: Engine, key: str, pinned: bool) -> bool:
    def decide(batch: Batch) -> bool:
        return bool(engine.ledger.revise(batch, [key], lambda memory: replace(memory, pinned=pinned)))

    return engine.ledger.transact(decide)


def rules(engine: Engine) -> list[Memory]:
    live = {
        entry.key: entry.live
        for page in engine.ledger.pages()
        for entry in page
        if entry.live and entry.live.rules
    }
    in_force = [memory for memory in live.values() if not memory.superseded_by]
    return sorted(in_force, key=lambda memory: (memory.said_at, memory.key), reverse=True)


def edit(engine: Engine, key: str, text: str) -> list[str]:
    """A key names its text, so the new text is a new memory. The old one is buried, and can be restored."""
    if (old := engine.ledger.memories([key]).get(key)) is None:
        return []
    turn = prepare(
        engine,
        text,
        role=old.role,
        source="api",
        importance=old.importance,
        tags=old.tags,
        pinned=old.pinned,
        rule=old.rules == (old.content.strip(),),
        decay_rate=old.decay_rate,
        cycle=old.cycle,
    )
    if turn.dropped:
        raise HarkbackError(f"the new text cannot be stored ({turn.dropped.replace('_', ' ')})")
    (stored,) = store_turns(engine, [turn])

    def decide(batch: Batch) -> None:
        entry = engine.ledger.read([key]).get(key)
        if entry and entry.live and key not in stored.keys:
            bury(engine.ledger, batch, entry, "edited", confidence_decay=engine.config.confidence_decay)

    engine.ledger.transact(decide)
    trim(engine.ledger, MemoryLifecycle.TOMBSTONE_RETENTION_LIMIT)
    digest_new(engine, stored.changed)
    return stored.keys
