"""A conversation, captured turn by turn through the public API, and the questions put to it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from benchmarks.datasets import Conversation, Question
from benchmarks.measures import DEEP, TOP, Hit, Response, Scores, score
from benchmarks.places import scratch_folder
from harkback import MemoryConfig, MemoryService

AGENT = "benchmark"

_new_sessions = (f"asking-{number}" for number in count())


@dataclass(slots=True)
class Clock:
    now: float = 0.0

    def __call__(self) -> float:
        return self.now


class Replay(NamedTuple):
    service: MemoryService
    clock: Clock
    keys: dict[str, list[str]]  # by turn id


class Turns:
    """Reads turn ids out of what Harkback returns."""

    def __init__(self, keys: Mapping[str, Iterable[str]]) -> None:
        self._of_key: dict[str, set[str]] = defaultdict(set)
        for turn, its_keys in keys.items():
            for key in its_keys:
                self._of_key[key].add(turn)

    def of(self, keys: Iterable[str]) -> frozenset[str]:
        return frozenset(turn for key in keys for turn in self._of_key.get(key, ()))

    def in_block(self, block: str) -> frozenset[str]:
        return self.of(re.findall(r"\w+", block))

    def in_results(self, results: Iterable[Mapping[str, Any]]) -> list[Hit]:
        return [self.of([result["key"]]) for result in results]


def config_in(folder: str, **settings: Any) -> MemoryConfig:
    """Default settings, whatever this machine's variables and config file say."""
    environ = {"HARKBACK_HOME": folder, "HARKBACK_AGENT_ID": AGENT, "HARKBACK_AUTHOR": AGENT}
    environ |= {f"HARKBACK_{name.upper()}": str(value) for name, value in settings.items()}
    return MemoryConfig.from_env(environ)


@contextmanager
def replayed(conversation: Conversation, **settings: Any) -> Iterator[Replay]:
    """A fresh store that has heard the whole conversation. The clock is left at its first question."""
    clock = Clock(conversation.turns[0].at)
    with (
        scratch_folder(in_memory=True) as home,
        MemoryService(config_in(home, **settings), clock=clock) as service,
    ):
        keys = {}
        for turn in conversation.turns:
            clock.now = turn.at
            keys[turn.id] = service.capture(turn.text, turn.session, role=turn.role)
        if conversation.questions:
            clock.now = conversation.questions[0].at
        yield Replay(service, clock, keys)


def evaluate(conversation: Conversation, replay: Replay, unrelated: Iterable[str] = ()) -> Scores:
    """Every measure of one replayed conversation."""
    service, turns = replay.service, Turns(replay.keys)

    def respond(question: Question) -> Response:
        replay.clock.now = question.at
        return Response(
            injected=turns.in_block(ask(service, question.text)),
            top=turns.in_results(service.search(question.text, limit=TOP)),
            deep=turns.in_results(service.search(question.text, limit=DEEP)),
        )

    responses = [respond(question) for question in conversation.questions]
    silences = [ask(service, prompt) == "" for prompt in unrelated]
    return score(conversation, responses, silences, superseded_evidence(conversation, replay))


def ask(service: MemoryService, prompt: str) -> str:
    """The block for the first prompt of a new session."""
    return service.assemble(prompt, session_id=next(_new_sessions))


def superseded_evidence(conversation: Conversation, replay: Replay) -> frozenset[str]:
    """Evidence turns of which any passage was retired."""
    return frozenset(
        turn
        for question in conversation.questions
        for turn in question.evidence
        if any((memory := replay.service.get(key)) and memory.superseded_by for key in replay.keys[turn])
    )
