import itertools

import pytest

from harkback.records.memory import DAY


class Conversations:
    """Each call is a new session, a day after the last."""

    def __init__(self, service, clock):
        self.service, self._clock = service, clock
        self._sessions = (f"session-{number}" for number in itertools.count())

    def say(self, text, role="user", **details):
        self._clock.advance(DAY)
        (key,) = self.service.capture(text, next(self._sessions), role=role, **details)
        return key

    def ask(self, prompt):
        self._clock.advance(DAY)
        return self.service.assemble(prompt, next(self._sessions))

    def found(self, query):
        return [result["key"] for result in self.service.search(query)]

    def successor(self, key):
        return self.service.get(key).superseded_by

    def rules(self):
        return [rule for memory in self.service.rules() for rule in memory.rules]


@pytest.fixture
def talk(lexical, clock):
    return Conversations(lexical, clock)


@pytest.fixture(params=["lexical", "hybrid"])
def talk_either_way(request, make_service, clock):
    return Conversations(make_service(retrieval_mode=request.param), clock)


@pytest.fixture(autouse=True)
def _nothing_fails_unseen(home, monkeypatch):
    """The service swallows a failure, which could pass for "nothing was superseded"."""
    monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "lexical")
    yield
    assert [path.read_text() for path in home.glob("*.log") if path.stat().st_size] == []
