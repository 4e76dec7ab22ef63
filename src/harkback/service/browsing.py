"""Looking through one project's memories. Nothing here changes a record."""

import math
from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from harkback.records.memory import Entry, Memory
from harkback.service.catalog import Card, Catalog
from harkback.service.catalog_filter import Filter
from harkback.service.catalog_outlook import Outlook, Preview
from harkback.service.lifecycle import MemoryLifecycle
from harkback.service.memory_service import MemoryService, StrictService
from harkback.service.search import search
from harkback.store.follower import Follower

T = TypeVar("T")

RANKED = 20  # results that recall puts in order; the other matches follow, newest first
STEP_SECONDS = 0.02


class PageService(StrictService):
    """Like a hook, a page waits neither for a download nor for a backlog of indexing."""

    _HURRIED = True


@dataclass(frozen=True, slots=True)
class Found:
    memories: list[Memory] = field(default_factory=list)
    total: int = 0
    related: Collection[str] = ()  # keys that recall found, though they lack a word of the query


class _Mirrors(Catalog):
    """One follower feeds both the catalog and the outlook."""

    def __init__(self, outlook: Outlook) -> None:
        self.outlook = outlook
        super().__init__()

    def clear(self) -> None:
        super().clear()
        self.outlook.clear()

    def apply(self, live: list[Memory], gone: Collection[str], vectors: Mapping[str, bytes]) -> None:
        super().apply(live, gone, vectors)
        self.outlook.apply(live, gone)


class Browser:
    """Not thread-safe. A read catches up with the store for about `patience` seconds, then answers anyway."""

    def __init__(self, service: MemoryService, patience: float = math.inf) -> None:
        self.service, self.lifecycle = service, MemoryLifecycle(service)
        self.clock = service._engine.clock
        self.loading = False  # the last read did not cover every memory
        self.indexing = False  # recall does not know every memory yet
        self._engine, self._patience = service._engine, patience
        self._mirrors, self._follower = _Mirrors(Outlook(self.lifecycle)), Follower()

    def catalog(self) -> Catalog:
        return self._read(self._mirrors, lambda: self._mirrors)

    def find(self, wanted: Filter, start: int, count: int) -> Found:
        def work() -> Found:
            matches, related = wanted.keep(self._mirrors.ordered), set()
            best = replace(wanted, query="").keep(self._ranked(wanted.query))
            for card in best:
                index = bisect_left(matches, card)
                if card in matches[index : index + 1]:
                    del matches[index]
                else:
                    related.add(card.key)
            matches += reversed(best)
            keys = [card.key for card in matches[-start - 1 : -start - count - 1 : -1]]
            return Found(self._memories(keys), len(matches), related)

        return self._read(Found(), work)

    def conversation(self, memory: Memory) -> list[Memory]:
        return self._read([], lambda: self._memories(self._mirrors.around(memory)))

    def forgotten(self, start: int, count: int) -> list[Entry]:
        """The last buried first."""
        ledger = self._engine.ledger
        return self._engine.guarded(
            "tombstones", [], lambda: ledger.store.buried(ledger.agent_id, count, skip=start)
        )

    def next_tick(self) -> Preview:
        return self._read(Preview(), self._mirrors.outlook.preview)

    def load(self) -> None:
        """Read every memory now, however long it takes. A failure is left for a later read to raise."""

        def work() -> None:
            self._catch_up(math.inf)
            self.indexing = self._engine.retriever.work()

        if self._engine.enabled:
            self._engine.contained("browse", None, work)

    def work(self) -> bool:
        """One short step of what reads have left undone. True if there is more to do."""

        def step() -> bool:
            self._catch_up(STEP_SECONDS)
            if not self.loading:
                self.indexing = self._engine.retriever.work()
            return self.loading or self.indexing

        return self._engine.enabled and self._engine.contained("browse", False, step)

    def _read(self, empty: T, read: Callable[[], T]) -> T:
        def work() -> T:
            self._catch_up(0 if self.loading else self._patience)
            return read()

        return self._engine.guarded("browse", empty, work)

    def _catch_up(self, seconds: float) -> None:
        ledger, follower = self._engine.ledger, self._follower
        if ledger.clock() > self._mirrors.outlook.horizon:
            follower.cursor = None
        follower.follow(ledger, self._mirrors, seconds=seconds)
        self.loading = follower.behind and len(self._mirrors.cards) != ledger.tally().live

    def _ranked(self, query: str) -> list[Card]:
        if self.loading or self.service.config.retrieval_mode == "composite":  # which ignores the query
            return []
        cards = self._mirrors.cards
        return [cards[hit["key"]] for hit in search(self._engine, query, RANKED) if hit["key"] in cards]

    def _memories(self, keys: list[str]) -> list[Memory]:
        memories = self._engine.ledger.memories(keys)
        return [memories[key] for key in keys if key in memories]
