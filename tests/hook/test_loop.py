import json

import pytest

from harkback import MemoryService
from tests.support.running import block_of, compaction, prompt, run_hook, stop

FACT, QUESTION = "The staging API listens on port 8443.", "Which port does the staging API use?"

pytestmark = pytest.mark.usefixtures("either_way")


def stored(query):
    with MemoryService() as service:
        return [service.get(found["key"]) for found in service.search(query)]


def test_a_fact_comes_back_in_the_next_conversation_and_after_a_compaction():
    assert run_hook(prompt(FACT, "first")) == run_hook(stop("Noted.", "first")) == ""
    output = run_hook(prompt(QUESTION, "second", "t1"))
    assert json.loads(output) == {
        "hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": block_of(output)}
    }
    assert FACT in block_of(output)
    assert run_hook(prompt(QUESTION, "second", "t2")) == ""
    assert run_hook(compaction("second")) == ""
    assert FACT in block_of(run_hook(prompt(QUESTION, "second", "t3")))


def test_a_reply_that_uses_a_memory_raises_its_confidence_once():
    run_hook(prompt(FACT, "first"))
    for payload in (prompt(QUESTION, "second"), stop("It listens on 8443.", "second")):
        run_hook(payload)
        assert run_hook(payload) == ""
    memories = {memory.content: memory for memory in stored("staging API port 8443")}
    assert (memories[FACT].confidence, memories[FACT].evidence_count) == (0.7, 1)
    assert {len(memory.occurrences) for memory in memories.values()} == {1}


def test_without_turn_ids_an_interrupted_turn_does_not_take_the_next_outcome():
    run_hook(prompt(FACT, "first"))
    assert FACT in block_of(run_hook(prompt(QUESTION, "second", None)))
    run_hook(prompt("Never mind. Pick four digits.", "second", None))
    run_hook(stop("I pick 8443.", "second", None))
    assert [memory.evidence_count for memory in stored(FACT) if memory.content == FACT] == [0]


def test_a_lone_surrogate_and_other_scripts_on_a_narrow_console():
    narrow = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"}
    run_hook(prompt("The release mascot is Đ★🎉 \ud83d and so on.", "first\ud83d", "t\ud83d"), env=narrow)
    assert "Đ★🎉" in block_of(run_hook(prompt("What is the release mascot?", "second"), env=narrow))


def test_a_huge_turn_is_stored_within_bounds(home):
    text = " ".join(f"line {number} of the dump." for number in range(450_000))
    run_hook(prompt(f"Begin with alphamarker. {text} End with omegamarker."))
    run_hook(stop(text))
    assert stored("alphamarker")
    assert stored("omegamarker")
    assert sum(path.stat().st_size for path in home.rglob("*") if path.is_file()) < len(text) / 2


def test_a_pause_stops_recording_and_injecting(cli):
    run_hook(prompt(FACT, "first"))
    cli("pause")
    assert run_hook(prompt(QUESTION, "second")) == ""
    assert [memory["content"] for memory in json.loads(cli("list", "--json").stdout)] == [FACT]
    cli("resume")
    assert FACT in block_of(run_hook(prompt(QUESTION, "third")))


def test_each_call_brings_its_own_settings_and_project(tmp_path):
    run_hook(prompt(FACT, "first"))
    assert run_hook(prompt(QUESTION, "second"), env={"HARKBACK_ENABLED": "off"}) == ""
    assert run_hook(prompt(QUESTION, "third"), env={"HARKBACK_AGENT_ID": "another"}) == ""
    assert run_hook(prompt(QUESTION, "fourth", cwd=tmp_path)) == ""
    assert FACT in block_of(run_hook(prompt(QUESTION, "fifth"), cwd=tmp_path))
