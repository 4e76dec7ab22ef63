"""Learning on the hook's path, with nothing switched on."""

import subprocess
import time

import pytest

from harkback import MemoryLifecycle, TelemetryAnalyzer
from harkback.hook import control
from harkback.records.memory import DAY
from tests.support.running import HARKBACK, block_of, files_holding, prompt, run_hook, stop, wait_until


@pytest.fixture(autouse=True)
def _present(clock):
    clock.now = time.time()


@pytest.fixture
def warm(home, monkeypatch):
    def start():
        monkeypatch.setenv("HARKBACK_WARM", "on")
        run_hook(prompt("thanks", session="start"))
        wait_until((home / "warm.sock").exists)

    yield start
    control.stop(home)


def test_a_reply_strengthens_only_the_memory_that_it_drew_on(lexical, store, monkeypatch):
    monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "lexical")
    port = store("The staging API listens on port 8443.", role="user")
    owner = store("The staging API port is monitored by Ingrid's pager rotation.", role="user")
    untouched = lexical.get(owner)
    block = block_of(run_hook(prompt("Which port does the staging API use?")))
    assert port in block
    assert owner in block
    run_hook(stop("The staging API uses port 8443."))

    assert (lexical.get(port).confidence, lexical.get(port).access_count) == (0.7, 1)
    assert lexical.get(owner) == untouched
    (event,) = TelemetryAnalyzer(lexical).events()
    assert {(item["key"], item["outcome"], item["origin"]) for item in event.outcomes} == {
        (port, "acted", "inferred"),
        (owner, "used", "inferred"),
    }


def test_the_tick_runs_by_itself_but_not_while_a_prompt_waits(lifecycle, store, clock, monkeypatch):
    monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "lexical")
    clock.advance(-3 * DAY)
    key = store("A passing remark about billing.", importance=0.05)
    run_hook(prompt("How are invoices exported?"))
    assert lifecycle.get_tombstone(key) is None
    run_hook(stop("As CSV files, on Fridays."))
    assert lifecycle.get_tombstone(key).reason == "lifecycle"


def test_the_warm_process_ticks_by_itself(lifecycle, store, clock, warm):
    clock.advance(-3 * DAY)
    key = store("A passing remark about billing.", importance=0.05)
    warm()
    run_hook(prompt("How are invoices exported?"))
    assert wait_until(lambda: lifecycle.get_tombstone(key)).reason == "lifecycle"


def test_a_hard_forget_reaches_the_warm_process(service, home, warm):
    question = "What is the launch codeword?"
    warm()
    run_hook(prompt("The launch codeword is zanzibarquokka.", session="first"))
    key = service.search(question)[0]["key"]
    assert "zanzibarquokka" in block_of(run_hook(prompt(question, session="second")))
    assert files_holding(home, "zanzibarquokka")

    subprocess.run([HARKBACK, "forget", key, "--hard", "--yes"], check=True, capture_output=True)

    assert control.running(home)
    assert files_holding(home, "zanzibarquokka") == []
    assert "zanzibarquokka" not in run_hook(prompt(question, session="third"))
    control.stop(home)
    assert files_holding(home, "zanzibarquokka") == []
    assert MemoryLifecycle(service).tombstone_count() == 0
