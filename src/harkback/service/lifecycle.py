"""Promoting what proved useful, and forgetting, reversibly, what did not."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol, TypedDict, TypeVar

from harkback.learning.retention import Thresholds, is_discredited
from harkback.learning.strength import strength
from harkback.records.memory import EPISODIC, Entry, Memory, Tombstone
from harkback.service import burial, truth
from harkback.service.lifecycle_policy import Filters, Policy, check_filters, check_tier
from harkback.service.tick_pass import Pass
from harkback.store.protocol import Batch

if TYPE_CHECKING:
    from harkback.service.engine import Engine

T = TypeVar("T")
Record = Memory | Tombstone | str


class Service(Protocol):
    @property
    def _engine(self) -> Engine: ...


class TickResult(TypedDict):
    promoted: int
    forgotten: int
    tombstoned: int
    duration_ms: float


@dataclass(frozen=True, slots=True)
class LifecycleState:
    tier: str
    access_count: int
    last_accessed: float | None
    importance_score: float  # its strength now
    promotion_eligible: bool
    forget_eligible: bool


class MemoryLifecycle(Thresholds):
    """Tiers, forgetting and tombstones for one agent. Each method takes a record or its key.

    `should_promote(record, lifecycle)` returns a tier or None, and `should_forget(record, lifecycle)` a
    bool. `partition_filters` maps "role", "source" or "tag" to the value or values to look at.
    """

    def __init__(
        self,
        service: Service,
        *,
        should_promote: Callable[[Memory, MemoryLifecycle], str | None] | None = None,
        should_forget: Callable[[Memory, MemoryLifecycle], bool] | None = None,
        partition_filters: Filters | None = None,
    ) -> None:
        self.partition_filters = check_filters(partition_filters)
        self._engine = service._engine
        self._should_promote = should_promote
        self._should_forget = should_forget

    def tag_new(self, record: Record, tier: str = EPISODIC) -> Memory | None:
        """Set the tier of a live memory, and return it."""
        check_tier(tier)

        def change(batch: Batch, entry: Entry) -> Memory | None:
            revised = self._engine.ledger.revise(batch, [entry.key], lambda old: replace(old, tier=tier))
            return next(iter(revised), None)

        return self._engine.guarded("tag_new", None, lambda: self._change("tag_new", record, change))

    def tick(self, dry_run: bool = False) -> TickResult:
        """Promote and forget. A dry run gives the same counts and changes nothing."""
        return self._tick(dry_run)[0]

    def assess(self, record: Record) -> LifecycleState | None:
        """How a live memory stands now."""

        def work() -> LifecycleState | None:
            if not ((entry := self._entry(record)) and (memory := entry.live)):
                return None
            now, policy = self._engine.clock(), self._policy()
            return LifecycleState(
                memory.tier,
                memory.access_count,
                memory.last_accessed,
                strength(memory, now, confidence_decay=policy.confidence_decay),
                *policy.eligibility(entry, memory, now),
            )

        return self._engine.guarded("assess", None, work)

    def confidence_forget_eligible(self, record: Record) -> bool:
        """Whether enough evidence speaks against it, whatever its tier and idle time."""

        def work() -> bool:
            memory = entry.live if (entry := self._entry(record)) else None
            switch = self._engine.config.confidence_decay
            return memory is not None and is_discredited(memory, self, confidence_decay=switch)

        return self._engine.guarded("assess", False, work)

    def tombstone(self, record: Record, reason: str = "policy") -> Tombstone | None:
        """Forget a live memory so that it can be restored."""
        if not isinstance(reason, str):
            raise ValueError(f"a reason is a string, not {type(reason).__name__}")
        ledger = self._engine.ledger

        def change(batch: Batch, entry: Entry) -> Tombstone | None:
            switch = self._engine.config.confidence_decay
            return burial.bury(ledger, batch, entry, reason, confidence_decay=switch) if entry.live else None

        def work() -> Tombstone | None:
            if tombstone := self._change("tombstone", record, change):
                burial.trim(ledger, self.TOMBSTONE_RETENTION_LIMIT)
            return tombstone

        return self._engine.guarded("tombstone", None, work)

    def restore(self, key_or_tombstone: Record) -> Memory | None:
        """Bring a buried memory back as it was. For 30 days no tick buries it again."""

        def change(batch: Batch, entry: Entry) -> Memory | None:
            return burial.restore(self._engine.ledger, batch, entry)

        def work() -> Memory | None:
            if not (memory := self._change("restore", key_or_tombstone, change)):
                return None
            # What was said while it lay buried may have changed it.
            engine.contained("review", None, lambda: truth.review(engine, [memory.key]))
            return memory

        engine = self._engine
        return engine.guarded("restore", None, work)

    def list_tombstones(self, limit: int | None = None) -> list[Tombstone]:
        """Newest first."""
        return [entry.tombstone for entry in self._buried(limit) if entry.tombstone]

    def get_tombstone(self, key: Record) -> Tombstone | None:
        entry = self._engine.guarded("tombstones", None, lambda: self._entry(key))
        return entry.tombstone if entry else None

    def tombstone_count(self) -> int:
        if self.partition_filters:
            return len(self._buried(None))
        return self._engine.guarded("tombstones", 0, lambda: self._engine.ledger.tally().buried)

    def purge_tombstone(self, key: Record) -> bool:
        """Destroy a buried memory."""

        def work() -> bool:
            entry = self._entry(key)
            return entry is not None and burial.purge(self._engine.ledger, [entry]) > 0

        return self._engine.guarded("purge", False, work)

    def purge_all_tombstones(self) -> int:
        buried = self._buried(None)
        return (
            self._engine.guarded("purge", 0, lambda: burial.purge(self._engine.ledger, buried))
            if buried
            else 0
        )

    def forget_hard(self, record: Record) -> bool:
        """Destroy a memory, live or buried, and every copy of its text. An import will not bring it back."""
        return bool(self._erase(self._keys(record)))

    def _erase(self, keys: list[str]) -> list[str]:
        return self._engine.guarded("forget_hard", [], lambda: burial.erase(self._engine, keys))

    def _buried(self, limit: int | None) -> list[Entry]:
        if limit is not None and limit < 0:
            raise ValueError(f"limit must be 0 or more, not {limit}")

        def work() -> list[Entry]:
            ledger, policy = self._engine.ledger, self._policy()
            entries = ledger.store.buried(ledger.agent_id, None if self.partition_filters else limit)
            return [entry for entry in entries if entry.memory and policy.covers(entry.memory)][:limit]

        return [] if limit == 0 else self._engine.guarded("tombstones", [], work)

    def _tick(
        self, dry_run: bool, pause: Callable[[], None] = lambda: None
    ) -> tuple[TickResult, set[str], set[str]]:
        """The result, the keys promoted and the keys forgotten. If it is cut short, those so far."""
        started = time.perf_counter()
        ledger, policy, limit = self._engine.ledger, self._policy(), self.TOMBSTONE_RETENTION_LIMIT
        done = Pass(ledger, policy, limit, policy.confidence_decay, dry_run)

        def work() -> None:
            done.run(pause)
            if not dry_run:
                burial.trim(ledger, limit, pause)
                ledger.transact(self._count_tick)

        self._engine.guarded("tick", None, work)
        result = TickResult(
            promoted=len(done.promoted),
            forgotten=len(done.forgotten),
            tombstoned=len(done.forgotten),
            duration_ms=(time.perf_counter() - started) * 1000,
        )
        return result, done.promoted, done.forgotten

    def _count_tick(self, batch: Batch) -> None:
        if self.partition_filters:
            batch.count("tick_ok")  # a pass over a part does not stand in for the daily one
        else:
            batch.succeed("tick")

    def _policy(self) -> Policy:
        return Policy(self, self._engine.config.confidence_decay)

    def _keys(self, record: Record) -> list[str]:
        """Its key, or none for another agent's memory: the same text has the same key in every agent."""
        if isinstance(record, Memory) and record.agent_id != self._engine.ledger.agent_id:
            return []
        key = record.key if isinstance(record, Memory | Tombstone) else record
        return [key] if key else []

    def _entry(self, record: Record) -> Entry | None:
        return next(iter(self._engine.ledger.read(self._keys(record)).values()), None)

    def _change(self, operation: str, record: Record, change: Callable[[Batch, Entry], T | None]) -> T | None:
        def decide(batch: Batch) -> T | None:
            entry = self._entry(record)
            if (result := change(batch, entry) if entry else None) is not None:
                batch.succeed(operation)
            return result

        return self._engine.ledger.transact(decide)
