import json
import os
import subprocess
import time

import pytest

from harkback import MemoryLifecycle
from harkback.records.memory import DAY
from tests.support.running import HARKBACK

QUESTION = "which Postgres does the staging database run?"


@pytest.fixture(autouse=True)
def _present(clock, monkeypatch):
    """Commands use the real clock, and need no model here."""
    clock.now = time.time() - 1
    monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "lexical")


def test_forget_and_restore(cli, lexical, store):
    key, other = store(), store("Invoices are exported as CSV on Fridays.")
    before = lexical.get(key)
    assert f"harkback restore {key}" in cli("forget", key, other, key).stdout
    assert lexical.get(key) is None
    assert "Postgres 16" in cli("tombstones").stdout
    listed = json.loads(cli("tombstones", "--json").stdout)
    assert [(row["key"], row["reason"]) for row in listed] == [(other, "user"), (key, "user")]
    assert "already" in cli("forget", key).stdout
    assert cli("restore", key).exit_code == 0
    assert lexical.get(key) == before


def test_correct(cli, lexical, store):
    key = store()
    assert "0.50 -> 0.30" in cli("correct", key).stdout
    assert json.loads(cli("correct", key, "--outcome", "Acted", "--json").stdout)["outcome"] == "acted"
    assert lexical.get(key).confidence == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("correct nosuchkey", "no memory with the key 'nosuchkey'"),
        ("correct KEY --outcome splendid", "unknown outcome 'splendid': expected one of acted"),
        ("forget KEY nosuchkey", "no memory with the key 'nosuchkey'"),
        ("forget KEY nosuchkey --hard --yes", "no memory with the key 'nosuchkey'"),
        ("forget KEY --agent-id other", "no memory with the key"),
        ("restore nosuchkey", "no memory with the key 'nosuchkey'"),
        ("restore KEY", "is not forgotten"),
    ],
)
def test_a_mistake_gets_a_clear_error_and_changes_nothing(cli, lexical, store, arguments, message):
    key = store()
    before = lexical.get(key)
    result = cli(*arguments.replace("KEY", key).split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
    assert lexical.get(key) == before


def test_a_hard_forget_in_a_script_does_not_ask(cli, lexical, store):
    key = store()
    assert cli("forget", key, "--hard").stdout == f"Destroyed {key}.\n"
    assert "destroyed for good" in cli("restore", key).stderr
    assert cli("tombstones").stdout == "No tombstones.\n"


@pytest.mark.parametrize(
    ("flags", "typed", "destroyed"), [([], "n", False), ([], "y", True), (["--yes"], "n", True)]
)
def test_a_hard_forget_at_a_terminal_asks_first(lexical, store, flags, typed, destroyed):
    key = store()
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"{typed}\n".encode())
    done = subprocess.run(
        [HARKBACK, "forget", key, "--hard", *flags], stdin=terminal, capture_output=True, text=True
    )
    os.close(keyboard)
    os.close(terminal)
    assert ("Postgres 16" in done.stderr) is (not flags)
    assert (done.returncode == 0, lexical.get(key) is None) == (destroyed, destroyed)


def test_tick(cli, lexical, store, clock):
    key = store(importance=0.05, at=clock.now - 2 * DAY)
    assert f"Would forget 1 memory.\n  {key}  The staging" in cli("tick", "--dry-run").stdout
    assert lexical.get(key)
    result = json.loads(cli("tick", "--json").stdout)
    assert result | {"duration_ms": 0} == {"promoted": 0, "forgotten": 1, "tombstoned": 1, "duration_ms": 0}
    assert lexical.get(key) is None


def test_why_explains_a_query_and_leaves_no_trace(cli, lexical, store):
    key = store()
    before = lexical.get(key)
    assert all(part in cli("why", QUESTION).stdout for part in (key, "Postgres 16", "keywords +", "score 0."))
    assert "Nothing is injected" in cli("why", "write a haiku about cats").stdout
    assert "Nothing has been injected" in cli("why").stdout
    assert lexical.get(key) == before


def test_why_explains_the_last_injection_and_its_outcome(cli, lexical, store):
    key = store()
    lexical.assemble(QUESTION, "session")
    lexical.feedback("session", "acted")
    lexical.assemble("write a haiku about cats")
    assert "confidence 0.50, by query, acted (reported)" in cli("why").stdout
    MemoryLifecycle(lexical).forget_hard(key)
    (candidate,) = json.loads(cli("why", "--json").stdout)["candidates"]
    assert (candidate["key"], candidate["state"], candidate["content"]) == (key, "erased", None)


def test_report(cli, lexical, store):
    assert "No events yet" in cli("report").stdout
    store()
    lexical.assemble(QUESTION, "session")
    lexical.feedback("session", "acted")
    assert "100% (1/1)" in cli("report").stdout
    assert json.loads(cli("report", "--json").stdout)["injection_precision"]["acted"] == 1
    assert json.loads(cli("report", "--json", "--days", "0").stdout)["activity"]["events"] == 0


def test_stored_text_cannot_drive_the_terminal(cli, store):
    key = store("The staging database \x1b]0;owned\x07 runs [bold]Postgres[/bold] 16.")
    commands = [("why", QUESTION), ("forget", key), ("tombstones",), ("restore", key)]
    printed = "".join(cli(*command).stdout for command in commands)
    assert printed.count("[bold]Postgres[/bold]") == 3
    assert "\x1b" not in printed
