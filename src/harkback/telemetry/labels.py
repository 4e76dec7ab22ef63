"""Each injection with the outcome that counts for it."""

from collections.abc import Iterable
from dataclasses import dataclass

from harkback.records.events import AssemblyEvent, Origin, Outcome


@dataclass(frozen=True, slots=True)
class Labelled:
    key: str
    rank: int
    score: float
    confidence: float
    source: str
    outcome: str | None  # None while it is pending
    origin: Origin | None


@dataclass(frozen=True, slots=True)
class Decision:
    """One event, and how each memory that it injected fared."""

    event: AssemblyEvent
    injections: list[Labelled]


def final_outcomes(event: AssemblyEvent) -> dict[str, Outcome]:
    """The last outcome for each key wins, but an inferred one never overrides a reported one."""
    ordered = sorted(event.outcomes, key=lambda item: item["origin"] == "reported")
    return {item["key"]: item for item in ordered}


def label(event: AssemblyEvent) -> Decision:
    outcomes = final_outcomes(event)
    injections = []
    for item in event.injected:
        final = outcomes.get(item["key"])
        outcome, origin = (final["outcome"], final["origin"]) if final else (None, None)
        injections.append(
            Labelled(
                item["key"], item["rank"], item["score"], item["confidence"], item["source"], outcome, origin
            )
        )
    return Decision(event, injections)


def of_origin(decisions: Iterable[Decision], origin: Origin) -> list[Decision]:
    """Only the injections whose outcome came this way, and only the events that have one."""
    return [
        Decision(decision.event, kept)
        for decision in decisions
        if (kept := [injection for injection in decision.injections if injection.origin == origin])
    ]
