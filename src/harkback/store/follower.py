"""Keeping a derived copy, such as the index, in step with the store."""

import math
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Protocol

from harkback.records.memory import Memory
from harkback.records.session import Session
from harkback.store.ledger import Ledger
from harkback.store.protocol import Changes, Cursor

STEP = 500  # entries applied between two looks at the time


class Mirror(Protocol):
    def clear(self) -> None: ...

    def apply(self, live: list[Memory], gone: Collection[str], vectors: Mapping[str, bytes]) -> None:
        """Add or update `live`, and drop `gone`. Either may repeat what the mirror already knows."""

    def erased(self, keys: Collection[str]) -> None:
        """These keys, just dropped, were hard-forgotten: leave nothing of them on disk."""


@dataclass(slots=True)
class Follower:
    """How far a mirror has come. Save it with the mirror."""

    cursor: Cursor | None = None
    scan_from: str | None = None  # set while a rebuild is under way
    behind: bool = False

    def follow(
        self,
        ledger: Ledger,
        mirror: Mirror,
        *,
        model: str | None = None,
        session_id: str | None = None,
        seconds: float = math.inf,
    ) -> Session | None:
        """Catch up, for about `seconds` at most but by one step at least. Returns the session asked for."""
        deadline = time.monotonic() + seconds
        session = None
        self.behind = True
        while self.behind:
            if self.cursor is None or self.scan_from is not None:
                self._rebuild_step(ledger, mirror, model)
            else:
                wanted = None if session_id is None else (session_id, ledger.clock())
                changes = ledger.store.changes(ledger.agent_id, self.cursor, STEP, model, wanted)
                _apply(mirror, changes)
                self.cursor, session = changes.cursor, changes.session
                self.behind = changes.more or changes.cursor is None
            if time.monotonic() >= deadline:
                break
        return session or (None if session_id is None else ledger.session(session_id))

    def _rebuild_step(self, ledger: Ledger, mirror: Mirror, model: str | None) -> None:
        if self.cursor is None:
            # Noted before the scan, so that whatever changes during it is replayed after it.
            self.cursor, self.scan_from = ledger.store.head(ledger.agent_id), ""
            mirror.clear()
        page = ledger.store.scan(ledger.agent_id, self.scan_from or "", STEP, model)
        _apply(mirror, Changes(self.cursor, page.entries, vectors=page.vectors))
        self.scan_from = page.next


def _apply(mirror: Mirror, changes: Changes) -> None:
    live = [entry.live for entry in changes.entries if entry.live]
    gone = changes.removed + [entry.key for entry in changes.entries if not entry.live]
    if live or gone:
        mirror.apply(live, gone, changes.vectors)
    if erased := [entry.key for entry in changes.entries if entry.state == "erased"]:
        mirror.erased(erased)
