"""The parts that the operations on one project share."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from harkback.config import MemoryConfig
from harkback.core.failures import FailureLog
from harkback.core.open_turns import OpenTurns
from harkback.core.spool import Spool
from harkback.errors import StoreError
from harkback.learning.retention import Thresholds
from harkback.project import Identity
from harkback.records.note import PERSONAL
from harkback.store.ledger import Ledger
from harkback.store.opening import open_store
from harkback.store.protocol import Store
from harkback.urls import SQLITE_PREFIX

if TYPE_CHECKING:
    from harkback.recall.retriever import Retriever

Extractor = Callable[[str], "list[str] | tuple[str, ...]"]

PERSONAL_FILE = "personal.db"  # apart from every store, so that no copy of one takes it to a shared server


class Project:
    """Thread-safe, and cheap to make: it opens nothing until it is used."""

    def __init__(
        self,
        config: MemoryConfig,
        clock: Callable[[], float] = time.time,
        extractor: Extractor | None = None,
        *,
        store: Store | None = None,
    ) -> None:
        if config.agent_id == PERSONAL:
            config, store = replace(config, url=f"{SQLITE_PREFIX}{config.home / PERSONAL_FILE}"), None
        self.config, self.clock, self.extractor = config, clock, extractor
        self.spool = Spool.at(config.home, config.url, config.agent_id)
        self.has_judged = False  # again, the rules and links that an earlier version stored
        self.has_gathered = False  # the turns that wait under other spellings of the store's URL
        scope = self.spool.folder.name
        self.failures = FailureLog(config.log_path, scope, clock)
        store = store or open_store(
            config.url,
            lambda damage: FailureLog(config.log_path, scope, clock).failed("read", StoreError(damage)),
        )
        self.ledger = Ledger(store, config.agent_id, clock, self._personal_ledger)
        self.open_turns = OpenTurns(config.home / "turns", config.agent_id)
        self.thresholds = Thresholds()
        self.unadopted: Identity | None = config.identity  # until its former name's memories are moved here
        self._retriever: Retriever | None = None
        self._siblings: dict[str, Project] = {}
        self._lock = threading.RLock()

    @property
    def retriever(self) -> "Retriever":
        from harkback.recall.retriever import Retriever  # numpy is slow to import, and often not needed

        with self._lock:
            if self._retriever is None:
                self._retriever = Retriever(self.ledger, self.config)
            return self._retriever

    @property
    def personal(self) -> "Project | None":
        """The one that holds the user's personal notes, if they have any and it is not this one."""
        exists = os.path.exists(self.config.home / PERSONAL_FILE)  # noqa: PTH110 - this one never raises
        return self.sibling(PERSONAL) if exists and self.config.agent_id != PERSONAL else None

    def sibling(self, agent_id: str) -> "Project":
        """Another project in the same store, or that of the personal notes."""
        if agent_id == self.config.agent_id:
            return self
        with self._lock:
            if agent_id not in self._siblings:
                config = self.config.for_agent(agent_id)
                self._siblings[agent_id] = Project(
                    config, self.clock, self.extractor, store=self.ledger.store
                )
            return self._siblings[agent_id]

    def close(self) -> None:
        """Save the index and let go of the store. The project may be used again afterwards."""
        for sibling in list(self._siblings.values()):
            sibling.close()
        if self._retriever:
            with self.failures.contained("close"):
                self._retriever.close()
        self.ledger.store.close()

    def _personal_ledger(self) -> Ledger | None:
        return personal.ledger if (personal := self.personal) else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
