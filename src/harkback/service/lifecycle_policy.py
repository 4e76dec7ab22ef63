"""The rules of a lifecycle, together with a caller's own."""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from harkback.learning import retention
from harkback.records.memory import SEMANTIC, Entry, Memory
from harkback.records.vitals import Vitals
from harkback.service.tick_pass import Fate

if TYPE_CHECKING:
    from harkback.service.lifecycle import MemoryLifecycle

T = TypeVar("T")
Filters = Mapping[str, str | Collection[str]]

FILTERS: dict[str, Callable[[Memory], Collection[str]]] = {
    "role": lambda memory: [memory.role],
    "source": lambda memory: [memory.source],
    "tag": lambda memory: memory.tags,
    "tags": lambda memory: memory.tags,
}

logger = logging.getLogger("harkback")


def check_filters(filters: Filters | None) -> dict[str, frozenset[str]]:
    if unknown := (filters or {}).keys() - FILTERS.keys():
        raise ValueError(f"partition_filters narrows by role, source or tag, not by {min(unknown)!r}")
    return {
        name: frozenset([wanted] if isinstance(wanted, str) else wanted)
        for name, wanted in (filters or {}).items()
    }


def check_tier(tier: object) -> str:
    if not (isinstance(tier, str) and tier.strip() and tier.isprintable()):
        raise ValueError(f"a tier is a name, such as 'semantic', not {tier!r}")
    return tier


@dataclass(frozen=True, slots=True)
class Policy:
    """A caller's function replaces a threshold rule. It cannot override a pin, a tier or a restore."""

    lifecycle: MemoryLifecycle
    confidence_decay: bool

    def covers(self, memory: Memory) -> bool:
        filters = self.lifecycle.partition_filters
        return all(not wanted.isdisjoint(FILTERS[name](memory)) for name, wanted in filters.items())

    def suspects(self, vitals: Vitals, now: float, may_forget: bool) -> bool:
        lifecycle = self.lifecycle
        if retention.is_promotable(vitals) and (
            lifecycle._should_promote or retention.has_proved_itself(vitals, now, lifecycle)
        ):
            return True
        if not may_forget or retention.is_permanent(vitals):
            return False
        return lifecycle._should_forget is not None or self._has_failed(vitals, now)

    def fate(self, entry: Entry, now: float) -> Fate | None:
        if not entry.live:
            return None
        try:
            if tier := self._promotion(entry.live, now):
                return Fate(tier=tier)
            return Fate(forget=True) if self._forgetting(entry, now) else None
        except _PolicyError:
            return None

    def eligibility(self, entry: Entry, memory: Memory, now: float) -> tuple[bool, bool]:
        """For promotion, and for forgetting."""
        return (
            _holds(lambda: self._promotion(memory, now)),
            _holds(lambda: self._forgetting(entry, now)),
        )

    def warn(self, message: str) -> None:
        logger.warning(message)
        self.lifecycle._engine.note("lifecycle", message)

    def _promotion(self, memory: Memory, now: float) -> str | None:
        if not (retention.is_promotable(memory) and self.covers(memory)):
            return None
        if not (custom := self.lifecycle._should_promote):
            return SEMANTIC if retention.has_proved_itself(memory, now, self.lifecycle) else None

        def ask() -> str | None:
            tier = custom(memory, self.lifecycle)
            return check_tier(tier) if tier and tier != memory.tier else None

        return self._ask("should_promote", memory, ask)

    def _forgetting(self, entry: Entry, now: float) -> bool:
        memory = entry.live
        if not (memory and self.covers(memory)):
            return False
        if retention.is_permanent(memory) or retention.is_reprieved(entry.restored_at, now):
            return False
        if custom := self.lifecycle._should_forget:
            return self._ask("should_forget", memory, lambda: bool(custom(memory, self.lifecycle)))
        return self._has_failed(memory, now)

    def _has_failed(self, memory: retention.Judged, now: float) -> bool:
        return retention.has_failed(memory, now, self.lifecycle, confidence_decay=self.confidence_decay)

    def _ask(self, name: str, memory: Memory, ask: Callable[[], T]) -> T:
        try:
            return ask()
        except Exception as error:
            # The caller's code may raise anything, and its message may quote the memory.
            self.warn(f"skipped {memory.key}: {name} raised {type(error).__name__}")
            raise _PolicyError from error


class _PolicyError(Exception):
    """A caller's function raised, and the warning has been given."""


def _holds(rule: Callable[[], object]) -> bool:
    try:
        return bool(rule())
    except _PolicyError:
        return False
