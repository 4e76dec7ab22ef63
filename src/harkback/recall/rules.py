"""The rules in force, and which of them govern a task."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import msgspec

from harkback.learning.rules import topics
from harkback.learning.rules.recognition import gist, occasion_of
from harkback.records.memory import Memory
from harkback.text.terms import term_id

# A rule governs a task when these add up to ENOUGH.
ENOUGH = 0.5
SAME_WORK = 0.5  # a kind of work in common
SAME_WORK_UNSURE = 0.25  # ... in a prompt that may not be about software at all

SHARED_WORDS = 0.8  # times the share of the rule's words that the prompt has
CLOSENESS = 2.0  # times the cosine above UNRELATED_COSINE
UNRELATED_COSINE = 0.2

# These only order the rules that govern.
FOCUS = 0.3  # times the share of the rule's kinds of work that the task has
AMENDED = -0.1


class Governing(NamedTuple):
    key: str
    lines: tuple[int, ...]  # indexes in the memory's `rules`
    score: float


@dataclass(frozen=True, slots=True)
class _Rule:
    """Hashes only: the index keeps no text."""

    terms: frozenset[int]
    names: frozenset[int]
    work: frozenset[str]
    languages: frozenset[str]
    said_at: float
    amended: bool


class RuleBook:
    def __init__(self) -> None:
        self._rules: dict[str, list[_Rule]] = {}

    def clear(self) -> None:
        self._rules.clear()

    def apply(self, live: Iterable[Memory], gone: Collection[str]) -> None:
        for key in gone:
            self._rules.pop(key, None)
        for memory in live:
            if memory.rules and memory.superseded_by is None:
                self._rules[memory.key] = [_read(gist(line), memory) for line in memory.rules]
            else:
                self._rules.pop(memory.key, None)

    def keys(self) -> list[str]:
        return list(self._rules)

    def dump(self) -> bytes:
        return msgspec.msgpack.encode(self._rules)

    @classmethod
    def load(cls, data: bytes) -> Self:
        book = cls()
        book._rules = msgspec.msgpack.decode(data, type=dict[str, list[_Rule]])
        return book

    def governing(self, query: str, cosines: Mapping[str, float] | None) -> list[Governing]:
        """Best first. `cosines` compares the query with each rule's passage, where there is a model."""
        if not self._rules:
            return []
        task = _Task.of(query)
        scored = [
            (score, rule.said_at, key, line)
            for key, rules in self._rules.items()
            for line, rule in enumerate(rules)
            if (score := task.score(rule, (cosines or {}).get(key, 0.0)))
        ]
        chosen: dict[str, Governing] = {}
        kept: list[_Rule] = []
        for score, _, key, line in sorted(scored, reverse=True):
            rule = self._rules[key][line]
            if not any(_restates(rule, better) for better in kept):
                kept.append(rule)
                so_far = chosen.get(key) or Governing(key, (), score / (1 + score))
                chosen[key] = so_far._replace(lines=tuple(sorted((*so_far.lines, line))))
        return list(chosen.values())


@dataclass(frozen=True, slots=True)
class _Task:
    terms: frozenset[int]
    work: frozenset[str]
    languages: frozenset[str]
    is_software: bool

    @classmethod
    def of(cls, query: str) -> Self:
        return cls(
            _hashed(query),
            topics.work_of_task(query),
            topics.languages_of(query),
            topics.is_about_software(query),
        )

    def score(self, rule: _Rule, cosine: float) -> float:
        """0 if the rule does not govern this task."""
        if rule.languages and self.languages and rule.languages.isdisjoint(self.languages):
            return 0.0
        shared = rule.work & self.work
        words = len(rule.terms & self.terms)
        # Outside software, one word in common is chance: "the main idea", "a yoga class".
        fit = SHARED_WORDS * words / max(len(rule.terms), 2) if words > 1 or self.is_software else 0.0
        fit += CLOSENESS * max(0.0, cosine - UNRELATED_COSINE)
        # A path or an identifier in common.
        if shared or rule.names & self.terms:
            fit += SAME_WORK if self.is_software else SAME_WORK_UNSURE
        if fit < ENOUGH:
            return 0.0
        return fit + FOCUS * len(shared) / max(len(rule.work), 1) + AMENDED * rule.amended


def _read(line: str, memory: Memory) -> _Rule:
    line = occasion_of(line) or line
    return _Rule(
        _hashed(line),
        _hashed(topics.names_in(line)),
        topics.work_of_rule(line),
        topics.languages_of(line),
        memory.said_at,
        memory.amended_by is not None,
    )


def _hashed(text: str) -> frozenset[int]:
    return frozenset(map(term_id, topics.telling_terms(text)))


def _restates(rule: _Rule, other: _Rule) -> bool:
    return rule.terms == other.terms
