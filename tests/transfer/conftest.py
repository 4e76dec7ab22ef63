import json

import pytest

from harkback import Cycle, MemoryLifecycle


@pytest.fixture(autouse=True)
def keywords_only(home, monkeypatch):
    monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "lexical")


@pytest.fixture
def run(cli):
    """Runs a command that must succeed, and returns its JSON."""

    def run(*arguments):
        result = cli(*arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return run


@pytest.fixture
def lived_in(make_service, clock):
    """A service on the project "shop", which has an entry of every kind."""
    service = make_service(agent_id="shop", author="Đặng")
    lifecycle = MemoryLifecycle(service)

    def say(text, **details):
        clock.advance(60.25)
        return service.capture(text, "s1", **({"role": "user"} | details))[0]

    say("The gateway port is 8443.", turn_id="t1")
    say("The gateway port is now 9443.", turn_id="t2")
    say("Always run the linter before a commit.", pinned=True, tags=["process"])
    say("Invoices go out on Mondays.", cycle=Cycle(604_800, 0.5, 12.5), decay_rate=0.3, importance=0.9)
    proven = say("连接池的大小是二十 🎉\u2028\n\n    indented = 'code'", role="assistant")
    say("The gateway port is now 9443.", turn_id="t9")
    service.correct(proven, "acted")
    lifecycle.tag_new(proven, "semantic")
    lifecycle.tombstone(say("Staging lives in Frankfurt."), "moved")
    lifecycle.restore(lifecycle.tombstone(say("Backups run at midnight.")))
    lifecycle.forget_hard(say("The canary is called zanzibar."))
    service.assemble("which port does the gateway use?", "s2", "t1")
    return service
