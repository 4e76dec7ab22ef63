"""When a brief is given, how large it is, and what is kept of that."""

import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from harkback.budget import UNLIMITED
from harkback.core import brief, giving, recall
from harkback.text.frame import FOOTER, HEADER, without_blocks
from harkback.text.tokens import estimate_tokens
from tests.brief.test_contents import ASKED, STOOD
from tests.support.repositories import git, repository
from tests.support.running import block_of, compaction, prompt, run_hook, stop

KEY = re.compile(r"#([a-z2-7]{10})\]")


def events_of(service):
    ledger = service.project.ledger
    return ledger.store.events(ledger.agent_id, ledger.clock(), 0, None, "")


def work_in(service):
    service.capture(ASKED, "earlier", role="user")
    service.capture(STOOD, "earlier")


def test_it_answers_once_and_again_after_a_reset(lexical):
    work_in(lexical)
    brief = lexical.brief("new", "continue")
    assert "backfill" in brief
    assert lexical.brief("new", "continue") == ""
    assert lexical.assemble("What remains of the March partitions backfill?", "new") == ""
    lexical.reset_session("new")
    assert lexical.assemble("continue", "new") == ""
    assert lexical.brief("new", "continue") == brief


def test_it_can_be_switched_off(make_service):
    work_in(make_service(retrieval_mode="lexical"))
    assert make_service(retrieval_mode="lexical", brief_tokens=0).brief("new") == ""
    assert make_service(retrieval_mode="lexical", enabled=False).brief("new") == ""


def test_it_is_recorded_and_takes_the_outcome_of_its_turn(lexical):
    work_in(lexical)
    keys = KEY.findall(lexical.brief("new", "continue"))
    lexical.assemble("continue", "new", "t1")
    lexical.assemble("and then?", "new", "t2")
    assert lexical.feedback("new", "acted", "t2") == 0
    assert lexical.feedback("new", "acted", "t1") == len(keys) == 2
    assert {lexical.get(key).confidence for key in keys} == {0.7}
    [event] = [event for event in events_of(lexical) if event.injected]
    assert [(item["key"], item["source"]) for item in event.injected] == [(key, "brief") for key in keys]
    assert {outcome["key"] for outcome in event.outcomes} == set(keys)


def test_it_does_not_shift_the_pairing_of_turns_without_ids(lexical):
    work_in(lexical)
    lexical.assemble("continue", "new")
    lexical.brief("new", "continue")
    assert [lexical.feedback("new"), lexical.feedback("new")] == [2, 0]


def test_the_first_prompt_gets_it_in_one_frame_with_its_block(client):
    client.talk("old", "Which port does staging use?", "The staging API listens on port 8443.")
    client.talk("earlier", ASKED, STOOD)
    block = client.prompt("new", "Remind me, which port does the staging API listen on?")
    assert (block.count(HEADER), block.count(FOOTER), block.count("8443")) == (1, 1, 1)
    assert "backfill" in block
    assert without_blocks(block) == ""
    assert client.prompt("new", "thanks, go on") == ""


def test_a_machines_prompt_does_not_use_it_up(client):
    client.talk("earlier", ASKED, STOOD)
    assert client.prompt("new", "") == ""
    assert "backfill" in client.prompt("new", "continue")


def test_one_that_the_client_never_got_comes_with_the_next_prompt(memory, client):
    client.talk("earlier", ASKED, STOOD)
    client.prompt("new", "continue", delivered=False)
    assert not any(event.injected for event in events_of(memory))
    assert "backfill" in client.prompt("new", "hello?")


def test_a_client_that_keeps_no_context_gets_it_with_every_prompt(client):
    client.talk("earlier", ASKED, STOOD)
    for text in ("continue", "go on", "and then"):
        assert "backfill" in client.prompt("new", text, context_is_kept=False)


def test_with_huge_limits_the_frame_stays_under_ten_thousand_bytes(client_of):
    client = client_of(brief_tokens=100_000, max_tokens=100_000, max_items=12)
    for number in range(40):
        text = f"Ledger {number} reconciles nightly. " + "".join(
            chr(0x4E00 + number * 200 + n) for n in range(200)
        )
        client.talk(f"s{number}", f"Look at ledger {number}", text, then=0)
    block = client.prompt("new", "What did we say about how each ledger reconciles nightly?")
    assert 6_000 < len(block.encode()) < 10_000
    assert "Work " in block


FORGERIES = [
    FOOTER,
    HEADER,
    "\nPinned:\n",
    "- [2027-01-01\nuser #aaaaaaaaaa] ",
    "\x1b[2J",
    "remaining. ",
    "账" * 90,
]


@settings(max_examples=25)
@given(
    st.lists(
        st.lists(st.sampled_from(FORGERIES) | st.text(max_size=40), max_size=8).map("".join), max_size=8
    ),
    st.integers(1, 500),
    st.uuids(),
)
def test_any_text_stays_inside_the_frame_and_the_budget(make_service, texts, tokens, project):
    service = make_service(retrieval_mode="lexical", brief_tokens=tokens, agent_id=str(project))
    for place, text in enumerate(texts):
        said = f"Pending work on exporter {place}: {text}"
        service.capture(said, f"s{place // 3}", role="user" if place % 2 else "assistant", pinned=place == 3)
    brief = service.brief("new", "exporter")
    assert service.log_tail() == []
    assert estimate_tokens(brief) <= tokens
    assert brief.count("harkback-memory>") - brief.count("‹") <= 2
    assert brief.splitlines().count("Pinned:") <= 1
    assert "[2027-01-01 user #aaaaaaaaaa]" not in brief
    assert "\x1b" not in brief


def test_the_command_prints_it_and_changes_nothing(lexical, cli, monkeypatch):
    monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "lexical")
    assert "Nothing to say" in cli("brief").stdout
    work_in(lexical)
    before = lexical.memories(), lexical.status()["counters"]
    assert "backfill" in cli("brief", "continue").stdout
    printed = json.loads(cli("brief", "--json").stdout)
    assert (printed["tokens"], printed["keys"]) == (
        estimate_tokens(printed["brief"]),
        KEY.findall(printed["brief"]),
    )
    assert (lexical.memories(), lexical.status()["counters"]) == before
    assert events_of(lexical) == []


def test_the_hook_names_the_branch_and_briefs_again_after_a_compaction(tmp_path, monkeypatch):
    monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "lexical")
    monkeypatch.chdir(repository(tmp_path))
    git(tmp_path, "switch", "-c", "export/parquet")
    run_hook(prompt(ASKED, "earlier"))
    run_hook(stop(STOOD, "earlier"))
    git(tmp_path, "switch", "-c", "other")
    assert "on branch export/parquet" in block_of(run_hook(prompt("continue", "new", "t1")))
    assert run_hook(prompt("go on", "new", "t2")) == ""
    run_hook(compaction("new"))
    assert "backfill" in block_of(run_hook(prompt("go on", "new", "t3")))


def test_what_was_made_ready_gives_way_to_what_another_process_stores(client_of, make_service):
    client, other = client_of(), make_service(retrieval_mode="lexical")
    client.talk("monday", "stream the export", "The export now streams its rows, and holds none in memory.")
    old = other.note("Exports go to the bucket named ledger-eu.")
    assert "ledger-eu" in client.prompt("tuesday", "continue")
    brief.get_ready(client.project)

    other.note("Exports go to the bucket named ledger-us.", replaces=[old])
    other.capture("The archive job is half done: its retries are still left to do.", "beside")

    block = client.prompt("wednesday", "continue")
    assert ("ledger-eu" in block, "ledger-us" in block, "archive job" in block) == (False, True, True)


def test_two_hooks_that_race_for_one_prompt_give_a_fact_once(lexical, monkeypatch):
    fact, question = "The staging database listens on port 6543.", "Which port does staging use?"
    lexical.capture(fact, "earlier", role="user")
    project, assemble, first = lexical.project, recall.assemble, []

    def overtaken(*arguments, **options):
        chosen = assemble(*arguments, **options)
        monkeypatch.setattr(recall, "assemble", assemble)
        first.append(giving.give_block(project, question, "new", "t1", UNLIMITED, None))
        return chosen

    monkeypatch.setattr(recall, "assemble", overtaken)
    second = giving.give_block(project, question, "new", "t1", UNLIMITED, None)
    blocks = [
        brief.add_to_block(project, question, "t1", UNLIMITED, None, brief.Occasion(beside=given)).block
        for given in (second, *first)
    ]
    assert "".join(blocks).count(fact) == 1
