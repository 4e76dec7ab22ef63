"""Outcomes: their effect on memories, and their place in telemetry."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from harkback.learning.outcomes import (
    after_outcome,
    before_acted,
    check_outcome,
    check_outcomes,
    takes_effect,
)
from harkback.records.events import AssemblyEvent, Origin, Outcome
from harkback.records.memory import VALID_OUTCOMES, Memory
from harkback.store.ledger import Ledger
from harkback.store.protocol import Batch
from harkback.telemetry.recording import was_applied, with_outcomes

if TYPE_CHECKING:
    from harkback.service.engine import Engine
    from harkback.service.memory_service import MemoryService

RECENT_EVENTS = 50  # searched before the whole log is


class ObservationProtocol:
    """Tells a service how its memories fared."""

    VALID_OUTCOMES = VALID_OUTCOMES

    @staticmethod
    def on_context_used(service: MemoryService, outcome_map: Mapping[str, str]) -> int:
        """Apply one outcome to each key, all or none. Returns how many of the memories exist."""
        outcomes = check_outcomes(outcome_map)
        engine = service._engine

        def decide(batch: Batch) -> int:
            batch.succeed("observe")
            return len(apply_outcomes(engine.ledger, batch, outcomes, inferred=False, event_id=None))

        return engine.guarded("observe", 0, lambda: engine.ledger.transact(decide)) if outcomes else 0


def apply_outcomes(
    ledger: Ledger, batch: Batch, outcomes: Mapping[str, str], *, inferred: bool, event_id: str | None
) -> list[str]:
    """Add the effects to the batch, and join the outcomes to their event. Returns the keys that are live.

    An outcome that has already acted on a memory for this event does not act again. A contradiction
    takes back that event's inferred `acted`: a reply that repeated a wrong memory was misled, not helped.
    """
    event = find_event(ledger, batch, event_id) if event_id and outcomes else None
    effective = {
        key: outcome
        for key, outcome in outcomes.items()
        if takes_effect(outcome, inferred=inferred) and not (event and was_applied(event, key, outcome))
    }

    def change(memory: Memory) -> Memory:
        outcome = effective.get(memory.key)
        if outcome == "contradicted" and event and was_applied(event, memory.key, "acted", "inferred"):
            memory = before_acted(memory)
        return after_outcome(memory, outcome, batch.now) if outcome else memory

    live = [memory.key for memory in ledger.revise(batch, outcomes, change)]
    if event:
        join(batch, event, outcomes, "inferred" if inferred else "reported", applied=effective.keys() & live)
    return live


def correct(engine: Engine, key: str, outcome: str) -> bool:
    """One outcome on one memory. Each call is new evidence, however many came before."""
    outcomes = {key: check_outcome(outcome)}
    ledger = engine.ledger

    def decide(batch: Batch) -> bool:
        if not apply_outcomes(ledger, batch, outcomes, inferred=False, event_id=None):
            return False
        if event := latest_injection(ledger, key):
            join(batch, event, outcomes, "reported", applied=[key])
        batch.succeed("correct")
        return True

    return ledger.transact(decide)


def latest_injection(ledger: Ledger, key: str | None = None) -> AssemblyEvent | None:
    """The newest event that injected this key or, with no key, anything."""
    for limit in (RECENT_EVENTS, None):
        events = ledger.store.events(ledger.agent_id, ledger.clock(), -math.inf, limit, key or "")
        for event in events:
            if event.injected and (key is None or key in event.injected_keys):
                return event
        if len(events) < RECENT_EVENTS:
            break
    return None


def find_event(ledger: Ledger, batch: Batch, event_id: str) -> AssemblyEvent | None:
    """As the batch would leave it."""
    waiting = next((event for event in batch.events if event.event_id == event_id), None)
    return waiting or ledger.store.event(ledger.agent_id, event_id, batch.now)


def join(
    batch: Batch, event: AssemblyEvent, outcomes: Mapping[str, str], origin: Origin, applied: Collection[str]
) -> None:
    noted = [
        Outcome(key=key, outcome=outcome, at=batch.now, origin=origin, applied=key in applied)
        for key, outcome in outcomes.items()
    ]
    if (joined := with_outcomes(event, noted)) != event:
        batch.events[:] = [*(other for other in batch.events if other.event_id != event.event_id), joined]
