"""The public face of the core."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, ClassVar, Self

from harkback.config import MemoryConfig
from harkback.errors import HarkbackError
from harkback.intake.screening import screen
from harkback.learning.outcomes import check_outcome
from harkback.records.memory import Cycle, Memory, Role
from harkback.records.turns import Turn
from harkback.service import editing, injecting, listing, observation, pending, truth
from harkback.service.assembler import ContextAssembler
from harkback.service.catalog_filter import Filter
from harkback.service.engine import Engine, Extractor
from harkback.service.preparing import check_details, heed_mute, prepare
from harkback.service.recorder import TelemetryRecorder
from harkback.service.search import search
from harkback.service.settling import settle, store_now
from harkback.service.status import status


class MemoryService:
    """Remembers what was said in one project, and recalls what bears on a prompt. Thread-safe.

    A blank, disabled or failed call returns its empty value; `status` and `log_tail` tell of failures.
    Only a caller's mistake, such as an unknown outcome, is raised.
    """

    _STRICT: ClassVar[bool] = False
    _HURRIED: ClassVar[bool] = False

    def __init__(
        self,
        config: MemoryConfig | None = None,
        *,
        clock: Callable[[], float] = time.time,
        extractor: Extractor | None = None,
    ) -> None:
        self.config = config or MemoryConfig.from_env()
        self._engine = Engine(self.config, clock, extractor, strict=self._STRICT, hurried=self._HURRIED)
        self.assembler = ContextAssembler(self)
        self.recorder: TelemetryRecorder | None = TelemetryRecorder(self.assembler)

    def assemble(self, query: str, session_id: str | None = None, turn_id: str | None = None) -> str:
        """The block to add after the conversation so far, or "" when nothing fits."""

        def work() -> str:
            self._heed_prompt(query, session_id, turn_id)
            return self._inject(query, session_id or None, turn_id or None)

        return self._engine.contained("assemble", "", work, strict=self._STRICT) if self._listening() else ""

    def capture(
        self,
        text: str,
        session_id: str | None = None,
        importance: float = 0.5,
        *,
        role: Role = "assistant",
        turn_id: str | None = None,
        at: float | datetime | None = None,
        tags: Iterable[str] = (),
        pinned: bool = False,
        decay_rate: float | None = None,
        cycle: Cycle | None = None,
    ) -> list[str]:
        """Store one side of a turn. Returns the keys of its passages."""
        check_details(role, importance, decay_rate, cycle)
        at = at.timestamp() if isinstance(at, datetime) else at
        if at is not None and not math.isfinite(at):
            raise ValueError("at must be a datetime, or seconds since the epoch")

        def make_turn() -> Turn:
            turn = prepare(
                self._engine,
                text,
                role=role,
                source="api",
                session_id=session_id or None,
                turn_id=turn_id or None,
                at=at,
                tags=tags,
                importance=float(importance),
                pinned=bool(pinned),
                decay_rate=decay_rate,
                cycle=cycle,
            )
            return heed_mute(self._engine, turn)

        return self._store(text, make_turn)

    def remember(
        self,
        text: str,
        *,
        importance: float = 0.5,
        pinned: bool = False,
        rule: bool = False,
        tags: Iterable[str] = (),
    ) -> list[str]:
        """Store the user's own note, outside any conversation. `rule` makes it a standing instruction."""
        check_details("user", importance, None, None)
        details: dict[str, Any] = {
            "importance": float(importance),
            "pinned": bool(pinned),
            "rule": bool(rule),
        }
        return self._store(
            text, lambda: prepare(self._engine, text, role="user", source="api", tags=tags, **details)
        )

    def feedback(
        self, session_id: str, outcome: str | Mapping[str, str] = "used", turn_id: str | None = None
    ) -> int:
        """Report how one turn's memories fared. Returns how many of them still exist."""
        for each in outcome.values() if isinstance(outcome, Mapping) else [outcome]:
            check_outcome(each)
        if not session_id:
            return 0
        engine = self._engine
        return engine.guarded(
            "feedback", 0, lambda: pending.feedback(engine, session_id, outcome, turn_id or None)
        )

    def search(self, query: str, limit: int | None = None) -> list[dict[str, Any]]:
        """Related memories, best first, with no effect on any of them."""
        if _is_blank(query) or (limit is not None and limit <= 0):
            return []

        def work() -> list[dict[str, Any]]:
            results = search(self._engine, query, limit or self.config.max_items)
            self._engine.ledger.transact(lambda batch: batch.succeed("search"))
            return results

        return self._engine.guarded("search", [], work)

    def correct(self, key: str, outcome: str = "contradicted") -> bool:
        """Apply one outcome to one memory. False for an unknown key."""
        check_outcome(outcome)
        return self._engine.guarded("correct", False, lambda: observation.correct(self._engine, key, outcome))

    def get(self, key: str) -> Memory | None:
        """A live memory."""
        return self._engine.guarded("get", None, lambda: self._engine.ledger.memories([key]).get(key))

    def memories(self, limit: int | None = None) -> list[Memory]:
        """The live memories, the last said first. It reads the whole project."""
        return listing.newest(self._engine, Filter(), limit)

    def conversation(self, key: str) -> list[Memory]:
        """A live memory, among the few passages said just before and after it."""
        return listing.conversation(self._engine, key)

    def rules(self) -> list[Memory]:
        """The memories that hold a standing instruction in force (see `Memory.rules`), newest first."""
        return self._engine.guarded("rules", [], lambda: editing.rules(self._engine))

    def pin(self, key: str) -> bool:
        """Have a memory injected once in every session, and never forgotten by policy."""
        return self._engine.guarded("pin", False, lambda: editing.set_pinned(self._engine, key, True))

    def unpin(self, key: str) -> bool:
        return self._engine.guarded("unpin", False, lambda: editing.set_pinned(self._engine, key, False))

    def edit(self, key: str, text: str) -> list[str]:
        """Bury a memory and store `text` in its place. Returns the new keys."""
        return self._engine.guarded("edit", [], lambda: editing.edit(self._engine, key, text))

    def reinstate(self, key: str) -> bool:
        """Undo the supersession of this memory. False if there was none."""
        return self._engine.guarded("reinstate", False, lambda: truth.reinstate(self._engine, key))

    def reset_session(self, session_id: str) -> None:
        """After a compaction or a clear: what the session was given or said may be injected again."""
        if session_id:
            self._engine.guarded("reset_session", None, lambda: pending.reset(self._engine, session_id))

    def status(self) -> dict[str, Any]:
        """Never raises: what could not be read is listed under `errors`."""
        return status(self._engine)

    def log_tail(self, lines: int = 5) -> list[str]:
        """The end of the failure log, oldest first."""
        return self._engine.contained("log_tail", [], lambda: self._engine.failures.tail(lines))

    def close(self) -> None:
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _save_from_tool(self, content: str, importance: float) -> list[str]:
        check_details("assistant", importance, None, None)
        engine = self._engine
        return self._store(
            content, lambda: prepare(engine, content, role="assistant", source="tool", importance=importance)
        )

    def _listening(self) -> bool:
        return self._engine.contained("pause", False, lambda: self._engine.listening)

    def _heed_prompt(self, query: str, session_id: str | None, turn_id: str | None) -> None:
        """A caller may never capture the prompt, and its reply must still stay off the record."""
        muted = screen(query or "", role="user", secrets=self.config.secrets).mutes_reply
        self._engine.open_turns.begin(session_id or None, turn_id or None, muted=muted)

    def _inject(
        self, query: str, session_id: str | None, turn_id: str | None, *, suppress: bool = True
    ) -> str:
        engine = self._engine
        if _is_blank(query):
            return "" if session_id is None else injecting.pass_over(engine, session_id, turn_id)
        settle(engine)
        return injecting.inject(
            engine, self.assembler, self.recorder, query, session_id, turn_id, suppress=suppress
        )

    def _store(self, text: str, make_turn: Callable[[], Turn]) -> list[str]:
        if self._STRICT and not self._listening():
            raise HarkbackError(
                "memory is switched off", fix="Run `harkback resume`, and check HARKBACK_ENABLED."
            )
        if _is_blank(text) or not self._listening():
            return []
        return self._engine.contained(
            "capture", [], lambda: store_now(self._engine, make_turn()), strict=self._STRICT
        )


class StrictService(MemoryService):
    """For commands, tools and pages, whose user should hear of a failure: it is raised as `HarkbackError`."""

    _STRICT = True


def _is_blank(text: str | None) -> bool:
    return not text or (isinstance(text, str) and text.isspace())
