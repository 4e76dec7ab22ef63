"""The service's status and the clients' wiring, in plain words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from harkback.dashboard.formats import ago, counted
from harkback.dashboard.problems import sentence
from harkback.harness.wiring import Wiring

RECALL = {
    "hybrid": "Recall goes by keywords and by meaning.",
    "lexical": "Recall goes by keywords only.",
    "composite": "Recall goes by strength alone, and ignores the prompt.",
}


@dataclass(frozen=True, slots=True)
class Health:
    level: Literal["good", "warning", "bad"]
    headline: str
    facts: list[str]
    problems: list[tuple[str, str]]  # each with its fix
    log: list[str]


def health(status: Mapping[str, Any], wirings: list[Wiring] | None, now: float) -> Health:
    """`wirings` is None where clients play no part."""

    def with_fixes(kind: str) -> list[tuple[str, str]]:
        return [(sentence(problem), status["fixes"].get(problem, "")) for problem in status[kind]]

    errors, warnings = with_fixes("errors"), with_fixes("warnings")
    errors += [(f"{it.harness}: {problem}.", fix) for it in wirings or () for problem, fix in it.problems]
    if status["spooled"]:
        warnings.append((f"Waiting for the store to be back: {counted(status['spooled'], 'message')}.", ""))
    facts, log = _facts(status, wirings, now), status["log_tail"]
    if errors:
        return Health("bad", "Memory needs attention", facts, errors + warnings, log)
    if status["paused"]:
        pause = ("Nothing is recalled or stored.", "Run `harkback resume`.")
        return Health("warning", "Memory is paused", facts, [pause, *warnings], log)
    if not status["enabled"]:
        off = ("Nothing is recalled, stored or shown.", "Check the `enabled` setting (HARKBACK_ENABLED).")
        return Health("warning", "Memory is switched off", [], [off, *warnings], log)
    if warnings:
        return Health("warning", "Memory works, with a warning", facts, warnings, log)
    return Health(
        "good", "Memory is working" if status["record_count"] else "Memory is ready", facts, [], log
    )


def _facts(status: Mapping[str, Any], wirings: list[Wiring] | None, now: float) -> list[str]:
    if not status["reachable"]:
        return []
    facts = [f"The store ({status['server']}) answers.", RECALL[status["retrieval_mode"]]]
    for operation, words in (("capture", "Last stored"), ("assemble", "Last asked")):
        if at := status["last_success"].get(operation):
            facts.append(f"{words}: {ago(at, now)}.")
    if wirings is not None:
        connected = ", ".join(wiring.harness for wiring in wirings if wiring.installed)
        facts.append(f"Connected to {connected}." if connected else "No client is connected.")
    return facts
