"""The upkeep that nobody asks for: the daily tick, and eviction at the record cap."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from harkback.learning.retention import is_permanent, is_reprieved
from harkback.learning.strength import strength
from harkback.records.memory import DAY
from harkback.records.vitals import Vitals
from harkback.service import burial
from harkback.service.lifecycle import MemoryLifecycle
from harkback.service.tick_pass import vitals_pages
from harkback.store.protocol import Batch

if TYPE_CHECKING:
    from harkback.service.engine import Engine

TICK_INTERVAL = DAY
# Finding the weakest takes a look at every memory. Past this many, that is too dear for each capture,
# so eviction goes a little below the cap.
EXACT_CAP = 2_000
HEADROOM_SHARE = 0.005


@dataclass(frozen=True, slots=True)
class _Bare:
    """All that a lifecycle needs of a service."""

    _engine: Engine


def tick_if_due(engine: Engine, pause: Callable[[], None] = lambda: None) -> bool:
    """Tick unless that was done within a day. `pause` is called between steps, to let a prompt go first."""
    last = engine.ledger.tally().last_success.get("tick", -math.inf)
    # A time far in the future came from a wrong clock, and must not stop the ticks until then.
    if abs(engine.clock() - last) < TICK_INTERVAL:
        return False
    MemoryLifecycle(_Bare(engine))._tick(dry_run=False, pause=pause)
    return True


def evict(engine: Engine, just_stored: Collection[str] = ()) -> int:
    """Past `max_records`, bury the weakest that are neither semantic nor pinned. Returns how many."""
    ledger, cap = engine.ledger, engine.config.max_records
    if (live := ledger.tally().live) <= cap:
        return 0
    target = cap - int(max(cap - EXACT_CAP, 0) * HEADROOM_SHARE)
    weakest = _weakest(engine, live - target, set(just_stored))
    evicted = sum(len(_bury_down_to(engine, target, keys)) for keys in burial.in_writes(weakest))
    burial.trim(ledger, MemoryLifecycle.TOMBSTONE_RETENTION_LIMIT)
    return evicted


def _weakest(engine: Engine, count: int, just_stored: set[str]) -> list[str]:
    now, confidence_decay = engine.clock(), engine.config.confidence_decay

    def standing(vitals: Vitals) -> tuple[float, ...]:
        return (
            is_reprieved(vitals.restored_at, now),
            strength(vitals, now, confidence_decay=confidence_decay),
            vitals.confidence,
            vitals.decay_clock,
            vitals.key in just_stored,
        )

    mortal = (vitals for page in vitals_pages(engine.ledger) for vitals in page if not is_permanent(vitals))
    return [vitals.key for vitals in heapq.nsmallest(count, mortal, key=standing)]


def _bury_down_to(engine: Engine, target: int, keys: list[str]) -> list[str]:
    ledger, confidence_decay = engine.ledger, engine.config.confidence_decay

    def decide(batch: Batch) -> list[str]:
        entries = ledger.read(keys)
        # Counted after the read: if another process evicts these meanwhile, the write conflicts.
        excess = max(ledger.tally().live - target, 0)
        doomed = [
            key for key in keys if (entry := entries.get(key)) and entry.live and not is_permanent(entry.live)
        ]
        for key in doomed[:excess]:
            burial.bury(ledger, batch, entries[key], "evicted", confidence_decay=confidence_decay)
            batch.count("evicted")
        return doomed[:excess]

    return ledger.transact(decide)
