"""The service as a hook uses it: answer first, store afterwards.

What was said goes to the spool, which is local and durable. The store is written once the harness has its
answer, and in any case before the next read.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from harkback.config import uses_model
from harkback.errors import HarkbackError
from harkback.records.memory import Role, digest
from harkback.records.turns import Answer, Prompt, Reply, Reset, TurnEvent
from harkback.service import review_backlog
from harkback.service.memory_service import MemoryService
from harkback.service.preparing import heed_mute, prepare
from harkback.service.settling import settle, store_now
from harkback.service.tick import evict, tick_if_due

UNSTORED_BEFORE_NOTICE = 3  # a store that is out for a moment is not worth a word
NOTICE = "Harkback cannot save to its store, so it recalls nothing for now. Run `harkback doctor` to see why."


@dataclass(frozen=True, slots=True)
class Received:
    """An event whose text is safe on disk."""

    event: TurnEvent
    parked: Path | None
    since: float


class HookService(MemoryService):
    _HURRIED = True

    @property
    def listening(self) -> bool:
        return self._listening()

    def receive(self, event: TurnEvent, nonce: str) -> Received:
        """`nonce` is the same for each attempt at one run of the hook."""
        since = time.monotonic()
        if isinstance(event, Reset):
            return Received(event, None, since)
        made_id = event.turn_id is None
        if isinstance(event, Prompt) and made_id:
            event = replace(event, turn_id=digest(event.session_id, event.delivery or nonce, event.text))
        return self._engine.contained(
            "capture", Received(event, None, since), lambda: self._park(event, made_id, since)
        )

    def answer(self, received: Received) -> Answer:
        event, engine = received.event, self._engine
        if isinstance(event, Reset):
            self.reset_session(event.session_id)
        if not isinstance(event, Prompt):
            return Answer()
        block = engine.contained(
            "assemble",
            "",
            lambda: self._inject(event.text, event.session_id, event.turn_id, suppress=event.context_is_kept),
        )
        stuck = self.store_failed(received) and len(engine.spool.waiting()) >= UNSTORED_BEFORE_NOTICE
        engine.spool.held.discard(received.parked)
        return Answer(block, NOTICE if stuck and engine.spool.first_warning() else "")

    def store_failed(self, received: Received) -> bool:
        return self._engine.outage_since(received.since) is not None

    def prompt_is_unstored(self, received: Received) -> bool:
        """Whether the store has already cost this turn its one wait."""
        spool = self._engine.spool

        def check() -> bool:
            before = [path for path in spool.waiting() if received.parked and path < received.parked]
            turn = spool.read(before[-1]) if before else None
            if turn and isinstance(received.event, Reply) and turn.turn_id == received.event.turn_id:
                raise HarkbackError("the store was out when this turn began, so the turn waits in the spool")
            return False

        return self._engine.contained("capture", True, check)

    @property
    def has_unstored(self) -> bool:
        return self._engine.contained("capture", False, lambda: bool(self._engine.spool.waiting()))

    def store_waiting(self, pause: Callable[[], None] = lambda: None) -> bool:
        """False if the store is out. In a long backlog, `pause` is called now and then."""

        def work() -> bool:
            while not settle(self._engine):
                pause()
            return True

        return self._engine.contained("capture", False, work)

    def load_model(self) -> None:
        if uses_model(self.config):
            from harkback.recall.encoder import load_encoder

            self._engine.contained("index", None, lambda: load_encoder(self.config.model, download=False))

    def index_step(self) -> bool:
        """A small step of indexing, embedding or reviewing an import. True if there is more to do."""
        engine = self._engine
        return engine.contained(
            "index", False, lambda: engine.retriever.work() or review_backlog.step(engine)
        )

    def keep_up(self, pause: Callable[[], None] = lambda: None) -> None:
        """The daily tick and the record cap, for when nobody waits."""
        engine, started = self._engine, time.monotonic()
        engine.contained("tick", False, lambda: tick_if_due(engine, pause))
        if not engine.outage_since(started):
            engine.contained("evict", 0, lambda: evict(engine))

    def _park(self, event: Prompt | Reply, made_id: bool, since: float) -> Received:
        engine, is_prompt = self._engine, isinstance(event, Prompt)
        if event.turn_id is None:
            event = replace(event, turn_id=engine.open_turns.latest_id(event.session_id))
        role: Role = "user" if is_prompt else "assistant"
        turn = prepare(
            engine,
            event.text,
            role=role,
            source="harness",
            session_id=event.session_id,
            turn_id=event.turn_id,
        )
        turn = heed_mute(engine, turn, made_id=made_id)
        if is_prompt and turn.dropped == "blank":
            return Received(event, None, since)
        try:
            return Received(event, engine.spool.park(turn, hold=is_prompt), since)
        except OSError as error:  # the store may be on another disk
            engine.failures.failed("spool", error)
            store_now(engine, turn)
            return Received(event, None, since)
