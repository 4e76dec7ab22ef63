"""One pass of promotion and forgetting over an agent's memories."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Protocol

from harkback.errors import StoreError
from harkback.records.memory import Entry
from harkback.records.vitals import Vitals
from harkback.service import burial
from harkback.store.ledger import PAGE_SIZE, Ledger
from harkback.store.protocol import WAIT_SECONDS, Batch

FAILED_WRITES_TOLERATED = 10  # more than these are the store's fault, not a record's


@dataclass(frozen=True, slots=True)
class Fate:
    tier: str | None = None  # to be promoted to
    forget: bool = False


class Judge(Protocol):
    def suspects(self, vitals: Vitals, now: float, may_forget: bool) -> bool:
        """Whether the whole record is worth reading."""

    def fate(self, entry: Entry, now: float) -> Fate | None: ...

    def warn(self, message: str) -> None: ...


def vitals_pages(ledger: Ledger) -> Iterator[list[Vitals]]:
    after: str | None = ""
    while after is not None:
        page, after = ledger.store.vitals(ledger.agent_id, after, PAGE_SIZE)
        yield page


@dataclass(slots=True)
class Pass:
    """Holds one page at a time. A record that changes under it is judged again before it is touched."""

    ledger: Ledger
    judge: Judge
    burial_limit: int
    confidence_decay: bool
    dry_run: bool
    promoted: set[str] = field(default_factory=set)
    forgotten: set[str] = field(default_factory=set)
    failed_writes: int = 0

    def run(self, pause: Callable[[], None]) -> None:
        now = self.ledger.clock()
        waiting: list[str] = []
        for page in vitals_pages(self.ledger):
            may_forget = len(self.forgotten) < self.burial_limit
            waiting += [vitals.key for vitals in page if self.judge.suspects(vitals, now, may_forget)]
            while len(waiting) >= burial.WRITE_SIZE:
                self._settle(waiting[: burial.WRITE_SIZE], now)
                del waiting[: burial.WRITE_SIZE]
                pause()
            pause()
        self._settle(waiting, now)

    def _settle(self, keys: list[str], now: float) -> None:
        fates: dict[tuple[str, int], Fate | None] = {}

        def fate_of(entry: Entry) -> Fate | None:
            # A caller's policy is asked once about each revision, however often a write is tried.
            version = (entry.key, entry.revision)
            if version not in fates:
                fates[version] = self.judge.fate(entry, now)
            return fates[version]

        if not self._write(keys, fate_of):
            for key in keys:
                if not self._write([key], fate_of):
                    self.failed_writes += 1
                    self.judge.warn(f"skipped {key}: it could not be written")

    def _write(self, keys: list[str], fate_of: Callable[[Entry], Fate | None]) -> bool:
        decided_at = time.monotonic()

        def decide(batch: Batch) -> tuple[list[str], list[str]]:
            nonlocal decided_at
            changes = self._decide(Batch(batch.now) if self.dry_run else batch, keys, fate_of)
            decided_at = time.monotonic()
            return changes

        try:
            promoted, forgotten = self.ledger.transact(decide)
        except StoreError:
            waited = time.monotonic() - decided_at > WAIT_SECONDS / 2
            if waited or self.failed_writes >= FAILED_WRITES_TOLERATED:
                raise
            return False
        self.promoted.update(promoted)
        self.forgotten.update(forgotten)
        return True

    def _decide(
        self, batch: Batch, keys: list[str], fate_of: Callable[[Entry], Fate | None]
    ) -> tuple[list[str], list[str]]:
        promoted: list[str] = []
        forgotten: list[str] = []
        for key, entry in self.ledger.read(keys).items():
            if key in self.promoted or key in self.forgotten or not (fate := fate_of(entry)):
                continue
            entry = batch.entries.get(key, entry)  # an earlier burial may have released it
            if fate.tier and entry.live:
                batch.put(replace(entry, memory=replace(entry.live, tier=fate.tier)))
                promoted.append(key)
            elif fate.forget and len(self.forgotten) + len(forgotten) < self.burial_limit:
                burial.bury(self.ledger, batch, entry, "lifecycle", confidence_decay=self.confidence_decay)
                forgotten.append(key)
        return promoted, forgotten
