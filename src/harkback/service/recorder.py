"""Recording each injection and each silence."""

from __future__ import annotations

import math
import random
import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, get_args

from harkback.intake.screening import safe_query
from harkback.learning.outcomes import check_outcomes
from harkback.records.events import AssemblyEvent, Capture
from harkback.service.assembler import AssemblyResult, ContextAssembler, Cues, text_of
from harkback.service.observation import apply_outcomes, find_event, join
from harkback.store.protocol import Batch
from harkback.telemetry.overhead import Overhead
from harkback.telemetry.recording import EVENT_TTL, new_event, with_text

if TYPE_CHECKING:
    from harkback.service.memory_service import MemoryService


class TelemetryRecorder:
    """Wraps an assembler, and keeps an event for `ttl` seconds about a share of its calls.

    `capture="ids"` keeps no text. `capture="content"` adds the query and the injected memories.
    """

    def __init__(
        self,
        assembler: ContextAssembler,
        *,
        capture: Capture = "ids",
        sample_rate: float = 1.0,
        ttl: float = EVENT_TTL,
        rng: random.Random | None = None,
    ) -> None:
        if capture not in get_args(Capture):
            raise ValueError(f"capture must be 'ids' or 'content', not {capture!r}")
        if not (_is_number(sample_rate) and 0 <= sample_rate <= 1):
            raise ValueError(f"sample_rate must be from 0 to 1, not {sample_rate!r}")
        if not (_is_number(ttl) and 0 < ttl < math.inf):
            raise ValueError(f"ttl must be a positive number of seconds, not {ttl!r}: events always expire")
        self.assembler = assembler
        self.capture = capture
        self.sample_rate = sample_rate
        self.ttl = ttl
        self._rng = rng or random.Random()
        self._overhead = Overhead()

    @property
    def overhead_stats(self) -> dict[str, float]:
        """`count`, `mean_ms`, `p95_ms` and `max_ms` of the recordings so far."""
        return self._overhead.summary()

    def assemble(
        self, query_cues: Cues, agent_id: str | None = None, exclude_keys: Collection[str] | None = None
    ) -> AssemblyResult:
        """The assembler's result, with `metadata["telemetry_event_id"]` if an event was written."""
        result = self.assembler.assemble(query_cues, agent_id, exclude_keys)
        engine = self.assembler._engine.sibling(agent_id) if agent_id else self.assembler._engine
        # A result without metadata is from a call that was blank, paused or failed: nothing was decided.
        if not (result.metadata and self._is_sampled()):
            return result
        started = time.perf_counter()

        def decide(batch: Batch) -> str:
            return self._add_event(batch, engine.ledger.agent_id, result, query_cues)

        if event_id := engine.guarded("telemetry", None, lambda: engine.ledger.transact(decide)):
            result.metadata["telemetry_event_id"] = event_id
            self._overhead.add(_ms_since(started))
        return result

    def _record(
        self, batch: Batch, result: AssemblyResult, query: Cues, session_id: str | None, turn_id: str | None
    ) -> str | None:
        """Put the event in a write that is being made anyway. A failure here must not cost the block."""
        started = time.perf_counter()
        engine = self.assembler._engine

        def add() -> str | None:
            if not self._is_sampled():
                return None
            event_id = self._add_event(batch, engine.ledger.agent_id, result, query)
            batch.events[-1] = replace(batch.events[-1], session_id=session_id, turn_id=turn_id)
            self._overhead.add(_ms_since(started))
            return event_id

        return engine.contained("telemetry", None, add)

    def _is_sampled(self) -> bool:
        return self.sample_rate == 1 or self._rng.random() < self.sample_rate

    def _add_event(self, batch: Batch, agent_id: str, result: AssemblyResult, query: Cues) -> str:
        started = time.perf_counter()
        event = new_event(agent_id, result.metadata, batch.now, self.ttl)
        if self.capture == "content":
            event = with_text(event, safe_query(text_of(query)), result.records)
        batch.events.append(replace(event, overhead_ms=_ms_since(started)))
        return event.event_id


def report_outcomes(
    service: MemoryService, event_id: str, outcome_map: Mapping[str, str], *, apply_effects: bool = False
) -> AssemblyEvent | None:
    """Append outcomes for the keys that an event injected. Returns the event, or None once it has expired.

    No memory changes unless `apply_effects`.
    """
    outcomes = check_outcomes(outcome_map)
    engine = service._engine

    def decide(batch: Batch) -> AssemblyEvent | None:
        if not (event := find_event(engine.ledger, batch, event_id)):
            return None
        injected = {key: outcome for key, outcome in outcomes.items() if key in event.injected_keys}
        if apply_effects:
            apply_outcomes(engine.ledger, batch, injected, inferred=False, event_id=event_id)
        else:
            join(batch, event, injected, "reported", applied=())
        batch.succeed("report_outcomes")
        return find_event(engine.ledger, batch, event_id)

    def work() -> AssemblyEvent | None:
        event = engine.ledger.transact(decide) if event_id else None
        if event is None:
            engine.note("report_outcomes", f"event {event_id!r:.40} has expired or never existed")
        return event

    return engine.guarded("report_outcomes", None, work)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _ms_since(started: float) -> float:
    return (time.perf_counter() - started) * 1000
