"""Recent turns with the memories that they were given, and what a prompt would be given."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from harkback.errors import HarkbackError
from harkback.records.events import AssemblyEvent, Outcome
from harkback.records.memory import Entry, Memory
from harkback.service.browsing import Browser
from harkback.service.explaining import look_up
from harkback.service.memory_service import MemoryService
from harkback.service.recorder import report_outcomes
from harkback.telemetry import analyses
from harkback.telemetry.labels import final_outcomes, label

CAPTURE_LEAD = 3_600  # the most seconds by which a prompt is taken to be stored before it is answered


@dataclass(frozen=True, slots=True)
class Review:
    event: AssemblyEvent
    prompt: Memory | None  # its first passage, if that is a live memory
    entries: dict[str, Entry]  # of the injected keys, as they are now
    outcomes: dict[str, Outcome]  # the one that counts for each key


@dataclass(frozen=True, slots=True)
class Trial:
    block: str
    metadata: dict[str, Any]  # the assembler's; empty while memory is paused or off
    entries: dict[str, Entry]


def recent_events(service: MemoryService, limit: int | None, injecting: str = "") -> list[AssemblyEvent]:
    """Newest first. With a key, only those that injected it."""
    ledger = service._engine.ledger

    def work() -> list[AssemblyEvent]:
        events = ledger.store.events(ledger.agent_id, ledger.clock(), -math.inf, limit, injecting)
        return [event for event in events if not injecting or injecting in event.injected_keys]

    return service._engine.guarded("report", [], work)


def one_event(service: MemoryService, event_id: str) -> AssemblyEvent | None:
    ledger = service._engine.ledger
    return service._engine.guarded(
        "report", None, lambda: ledger.store.event(ledger.agent_id, event_id, ledger.clock())
    )


def analyse(events: Sequence[AssemblyEvent]) -> analyses.Result:
    return analyses.everything([label(event) for event in events])


def review(browser: Browser, events: Sequence[AssemblyEvent]) -> list[Review]:
    if not events:
        return []
    said = browser.catalog().prompts_since(min(event.ts for event in events) - CAPTURE_LEAD)
    prompts = [said.get((event.session_id, event.turn_id)) for event in events]
    keys = {*filter(None, prompts), *(key for event in events for key in event.injected_keys)}
    entries = _entries(browser.service, keys)
    return [
        Review(
            event,
            entries[prompt].live if prompt else None,
            {key: entries[key] for key in event.injected_keys},
            final_outcomes(event),
        )
        for event, prompt in zip(events, prompts, strict=True)
    ]


def try_prompt(service: MemoryService, prompt: str) -> Trial:
    """What the first prompt of a session would get. It leaves no event and changes no memory."""
    result = service.assembler.assemble(prompt)
    keys = {item["key"] for part in ("injected", "candidates") for item in result.metadata.get(part, ())}
    return Trial(result.formatted, result.metadata, _entries(service, keys))


def report_outcome(service: MemoryService, event_id: str, key: str, outcome: str) -> None:
    """Say how one memory fared in one turn. Saying the same again has no further effect."""
    event = report_outcomes(service, event_id, {key: outcome}, apply_effects=True)
    if event is None:
        raise HarkbackError("that turn has expired or never existed", fix="Turns are kept for a week.")
    if key not in event.injected_keys:
        raise HarkbackError("that turn was not given this memory")


def _entries(service: MemoryService, keys: set[str]) -> dict[str, Entry]:
    """A key that was purged gets an empty one."""
    return {key: Entry(key) for key in keys} | look_up(service, keys)
