"""A lived-in store for the demo: weeks of scripted conversation, run through the real loop on a fake clock."""

import random
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from harkback.config import MemoryConfig
from harkback.records.memory import DAY, key_of
from harkback.records.turns import Prompt, Reply
from harkback.service.browsing_turns import recent_events, report_outcome
from harkback.service.hook_service import HookService
from harkback.service.lifecycle import MemoryLifecycle
from harkback.service.memory_service import StrictService

PROJECT, OTHER_PROJECT = "example.com/acme/shop", "example.com/acme/infra"
DAYS = 28
BUSY_DAYS = 7  # telemetry keeps no more
CHANGES_FROM = 12  # days ago
FACT_SHARE, ASIDE_SHARE = 0.45, 0.25  # of the prompts; the rest are chores
REVIEWED_SHARE = 0.4  # of the questions get a reported outcome
TIMES_WRONG = 5


@dataclass(slots=True)
class _Clock:
    now: float

    def __call__(self) -> float:
        return self.now


def fill(config: MemoryConfig, now: float) -> None:
    script = tomllib.loads(files(__package__).joinpath("sample.toml").read_text("utf-8"))
    clock = _Clock(now - DAYS * DAY)
    with StrictService(config.for_agent(OTHER_PROJECT), clock=clock) as other:
        for note in script["notes"]["other_project"]:
            other.remember(note)
    with HookService(config, clock=clock) as hook, StrictService(config, clock=clock) as service:
        story = _Story(script, clock, hook, service)
        for days_ago in reversed(range(DAYS)):
            clock.now = now - (days_ago + 0.25) * DAY
            story.live_a_day(days_ago)


class _Story:
    def __init__(self, script: dict[str, Any], clock: _Clock, hook: HookService, user: StrictService) -> None:
        self._facts, self._notes, self._chores = script["facts"], script["notes"], script["chores"]
        self._clock, self._hook, self._user = clock, hook, user
        self._random = random.Random(1)
        self._untold = [*(fact["said"] for fact in self._facts), *self._notes["rules"]]
        self._changes = [fact["changed"] for fact in self._facts if "changed" in fact]
        self._session = ""

    def live_a_day(self, days_ago: int) -> None:
        busy = days_ago < BUSY_DAYS
        if days_ago > 1:  # which leaves the next tick something to do
            self._hook.tick_if_due()
        for _ in range(self._random.randint(3, 5) if busy else 1):
            self._session = self._random.randbytes(8).hex()
            news = self._untold or (self._changes if days_ago < CHANGES_FROM else [])
            for _ in range(self._random.randint(3, 5) if busy else 2):
                self._any_turn() if busy else self._chore()
                if news:
                    self._turn(news.pop(0), "Noted.")
        self._tidy(days_ago)

    def _any_turn(self) -> None:
        dice = self._random.random()
        if dice < FACT_SHARE:
            self._question(self._random.choice(self._facts))
        elif dice < FACT_SHARE + ASIDE_SHARE:
            self._turn(*self._random.choice(self._chores["asides"]))
        else:
            self._chore()

    def _chore(self) -> None:
        subject = self._random.choice(self._chores["subjects"])
        self._turn(*(text.format(subject) for text in self._random.choice(self._chores["turns"])))

    def _question(self, fact: dict[str, Any]) -> None:
        self._turn(*self._random.choice(fact["asked"]))
        if self._random.random() < REVIEWED_SHARE:
            answer = key_of("user", fact.get("changed", fact["said"]))
            echoes = {key_of("assistant", reply) for _, reply in fact["asked"]}
            for event in recent_events(self._user, 1):
                for key in event.injected_keys:
                    outcome = "acted" if key == answer else "used" if key in echoes else "dismissed"
                    report_outcome(self._user, event.event_id, key, outcome)

    def _turn(self, prompt: str, reply: str) -> None:
        turn_id = self._random.randbytes(8).hex()
        for kind, text in ((Prompt, prompt), (Reply, reply)):
            event = kind(session_id=self._session, turn_id=turn_id, text=text)
            self._hook.answer(self._hook.receive(event, turn_id))
            self._hook.store_waiting()
            self._clock.now += self._random.uniform(60, 480)

    def _tidy(self, days_ago: int) -> None:
        """What a person does now and then, by command or in the dashboard."""
        notes, user = self._notes, self._user
        if days_ago in (20, 9, 2) and notes["mistaken"]:
            for key in user.remember(notes["mistaken"].pop(0)) * TIMES_WRONG:
                user.correct(key)
        if days_ago in (6, 3):
            for key in user.remember(notes["passing"].pop(0)):
                MemoryLifecycle(user).tombstone(key, "user")
        if days_ago == 1:
            wrong, right = notes["misspelt"]
            for key in user.remember(wrong):
                user.edit(key, right)
        if days_ago == 0:
            user.remember(notes["pinned"], pinned=True)
