"""Why a memory was, or would be, injected."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from harkback.records.events import Outcome
from harkback.records.memory import Entry, State
from harkback.service.observation import latest_injection
from harkback.telemetry.labels import final_outcomes

if TYPE_CHECKING:
    from harkback.service.memory_service import MemoryService


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    key: str
    injected: bool
    source: str | None  # how it got into the block
    score: float
    signals: dict[str, float]
    confidence: float | None
    state: State  # now
    content: str | None  # None once it is destroyed
    outcome: str | None
    origin: str | None  # of the outcome


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    at: float
    event_id: str | None  # None for a query that was only tried
    retrieval_mode: str
    gate: float
    gate_threshold: float
    tokens: int
    candidates: list[Candidate]  # the block in its order, then the rest, best first


def explain_query(service: MemoryService, query: str) -> Explanation | None:
    """What the first prompt of a session would get. It leaves no event and changes no memory."""
    engine = service._engine

    def work() -> Explanation:
        metadata = service.assembler._compose(query)[0].metadata
        passed_over = [item for item in metadata["candidates"] if not item["injected"]]
        return Explanation(
            at=engine.clock(),
            event_id=None,
            retrieval_mode=metadata["mode"],
            gate=metadata["gate"],
            gate_threshold=metadata["gate_threshold"],
            tokens=metadata["tokens"],
            candidates=_candidates(service, [*metadata["injected"], *passed_over], {}),
        )

    return engine.guarded("why", None, work)


def explain_last(service: MemoryService) -> Explanation | None:
    """The newest injection that telemetry still holds."""
    engine = service._engine

    def work() -> Explanation | None:
        if not (event := latest_injection(engine.ledger)):
            return None
        return Explanation(
            at=event.ts,
            event_id=event.event_id,
            retrieval_mode=event.retrieval_mode,
            gate=event.gate,
            gate_threshold=event.gate_threshold,
            tokens=event.budget_tokens,
            candidates=_candidates(service, event.injected, final_outcomes(event)),
        )

    return engine.guarded("why", None, work)


def look_up(service: MemoryService, keys: Collection[str]) -> dict[str, Entry]:
    """What has become of these keys: each is live, buried, erased or absent."""
    engine = service._engine
    return engine.guarded("get", {}, lambda: engine.ledger.read(keys))


def _candidates(
    service: MemoryService, items: Sequence[Mapping[str, Any]], outcomes: Mapping[str, Outcome]
) -> list[Candidate]:
    entries = look_up(service, [item["key"] for item in items])
    candidates = []
    for item in items:
        entry = entries.get(item["key"]) or Entry(item["key"])
        outcome = outcomes.get(entry.key)
        candidates.append(
            Candidate(
                key=entry.key,
                injected="rank" in item,
                source=item.get("source"),
                score=item["score"],
                signals=item["signals"],
                confidence=item.get("confidence", entry.memory and entry.memory.confidence),
                state=entry.state,
                content=entry.memory.content if entry.memory else None,
                outcome=outcome["outcome"] if outcome else None,
                origin=outcome["origin"] if outcome else None,
            )
        )
    return candidates
