"""The parts that one project's operations share, and the edge at which their failures stop."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from harkback.config import MemoryConfig
from harkback.errors import HarkbackError, StoreError
from harkback.records.memory import digest
from harkback.service.failures import FailureLog, describe
from harkback.service.open_turns import OpenTurns
from harkback.service.pausing import is_listening
from harkback.service.spool import Spool
from harkback.store.ledger import Ledger
from harkback.store.opening import open_store
from harkback.store.protocol import Store
from harkback.urls import hide_password

if TYPE_CHECKING:
    from harkback.recall.retriever import Retriever

T = TypeVar("T")
Extractor = Callable[[str], "list[str] | tuple[str, ...]"]


class Engine:
    """Cheap to make: it opens nothing until it is used.

    A `strict` engine raises its failures, for a person who asked. A `hurried` one serves a hook, and leaves
    slow work for later.
    """

    def __init__(
        self,
        config: MemoryConfig,
        clock: Callable[[], float] = time.time,
        extractor: Extractor | None = None,
        *,
        strict: bool = False,
        hurried: bool = False,
        store: Store | None = None,
    ) -> None:
        self.config, self.clock, self.extractor = config, clock, extractor
        self.strict, self.hurried = strict, hurried
        scope = digest(hide_password(config.url), config.agent_id, length=10)
        self.failures = FailureLog(config.log_path, scope, clock)
        store = store or open_store(
            config.url, lambda damage: self.failures.failed("read", StoreError(damage))
        )
        self.ledger = Ledger(store, config.agent_id, clock)
        self.spool = Spool(config.home / "spool" / scope)
        self.open_turns = OpenTurns(config.home / "turns")
        self.former_agent_id = config._former_agent_id  # until its memories have been moved here
        self._outage: tuple[float, StoreError] | None = None
        self._retriever: Retriever | None = None
        self._siblings: dict[str, Engine] = {}
        self._lock = threading.Lock()

    @property
    def enabled(self) -> bool:
        return self.config.enabled

    @property
    def listening(self) -> bool:
        """A pause stops recording and injecting. What is stored can still be looked at and forgotten."""
        return is_listening(self.config)

    @property
    def retriever(self) -> "Retriever":
        from harkback.recall.retriever import Retriever  # numpy is slow to import, and often not needed

        with self._lock:
            if self._retriever is None:
                self._retriever = Retriever(self.ledger, self.config, hurried=self.hurried)
            return self._retriever

    def sibling(self, agent_id: str) -> "Engine":
        """The engine of another project in the same store."""
        if agent_id == self.config.agent_id:
            return self
        with self._lock:
            if agent_id not in self._siblings:
                self._siblings[agent_id] = Engine(
                    self.config.for_agent(agent_id),
                    self.clock,
                    self.extractor,
                    strict=self.strict,
                    hurried=self.hurried,
                    store=self.ledger.store,
                )
            return self._siblings[agent_id]

    def guarded(self, operation: str, empty: T, work: Callable[[], T]) -> T:
        """Run one public operation, after whatever was waiting to be stored."""
        from harkback.service.settling import settle  # which builds on the engine

        def settled_work() -> T:
            settle(self)
            return work()

        return self.contained(operation, empty, settled_work, strict=self.strict) if self.enabled else empty

    def contained(self, operation: str, empty: T, work: Callable[[], T], *, strict: bool = False) -> T:
        """The one place where failures are caught: each is logged, which also counts it."""
        try:
            return work()
        except Exception as error:
            self.failures.failed(operation, error)
            if isinstance(error, StoreError):
                self.mark_outage(error)
            if not strict:
                return empty
            if isinstance(error, HarkbackError):
                raise
            raise HarkbackError(f"{operation} failed: {describe(error)}") from error

    def mark_outage(self, error: StoreError) -> None:
        self._outage = time.monotonic(), error

    def outage_since(self, moment: float) -> StoreError | None:
        """The store's failure after this `time.monotonic()`, if any: no operation should wait twice."""
        return self._outage[1] if self._outage and self._outage[0] >= moment else None

    def note(self, operation: str, message: str) -> None:
        self.failures.note(operation, message)

    def close(self) -> None:
        """It may be used again afterwards."""
        for sibling in list(self._siblings.values()):
            sibling.close()
        if self._retriever:
            self.contained("close", None, self._retriever.close)
        self.ledger.store.close()
