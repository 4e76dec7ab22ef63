import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkback import AsyncMemoryService, MemoryConfig, MemoryLifecycle
from harkback.core import notes
from harkback.notes.draft import Draft, screened
from harkback.notes.wording import is_rewording, says_everywhere

RULE = "Branch off main, never off the current branch."
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


def keys(service):
    return [memory.key for memory in service.notes()]


def test_a_note_is_a_memory_that_is_the_agents_until_confirmed(lexical):
    (source,) = lexical.capture("no, branch off main", "s1", role="user")
    key = lexical.note(RULE, kind="rule", sources=[source], always=True, cues=["git checkout"])

    (memory,) = lexical.notes()
    assert (memory.key, memory.content, memory.role, memory.rules) == (key, RULE, "assistant", ())
    assert (memory.note.sources, memory.note.cues, memory.note.always) == ((source,), ("git checkout",), True)
    assert key in [found["key"] for found in lexical.search("branch off main")]

    assert lexical.confirm(key)
    assert (lexical.get(key).role, lexical.get(key).note.confirmed) == ("user", True)
    assert [memory.rules for memory in lexical.rules() if memory.key == key] == [(RULE,)]
    assert not lexical.confirm(source)
    assert not lexical.confirm("aaaaaaaaaa")


def test_noting_it_again_adds_sources(lexical, clock):
    first, second = (lexical.capture(f"branch off main, {n}", f"s{n}", role="user")[0] for n in (1, 2))
    key = lexical.note(RULE, sources=[first], cues=["branch"])
    clock.advance(60)
    assert lexical.note(f" {RULE}\n", sources=[second, "aaaaaaaaaa"], cues=["Branch", "checkout"]) == key
    memory = lexical.get(key)
    assert (memory.note.sources, memory.note.cues) == ((first, second), ("branch", "checkout"))
    assert memory.said_at == clock.now


def test_a_reply_that_repeats_a_note_is_another_memory(lexical):
    key = lexical.note(RULE)
    lexical.forget(key)
    assert lexical.capture(RULE, "s1") != [key]
    assert lexical.notes() == []


def test_replacing_and_undoing_it(lexical):
    old = lexical.note("Staging is stg-2.")
    new = lexical.note("Staging is stg-3.", replaces=[f"#{old}"])
    assert (keys(lexical), lexical.get(old).superseded_by) == ([new], new)
    lexical.forget(new)
    assert keys(lexical) == [old]


@pytest.mark.parametrize("arguments", [{"text": "word " * 80}, {"kind": "wish"}, {"cues": [1]}, {"text": 7}])
def test_a_callers_mistake_is_raised(lexical, arguments):
    with pytest.raises(ValueError, match=r"note|kind|cues"):
        lexical.note(**{"text": RULE} | arguments)


def test_it_is_screened_like_any_text(lexical, home):
    key = lexical.note(f"Deploy with {SECRET} from CI <private>of Ana</private>", cues=[SECRET, "deploy"])
    assert lexical.get(key).note.cues == ("deploy",)
    assert lexical.note("<private>all of it</private>") is None
    assert lexical.note("  ") is None
    lexical.close()
    written = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert SECRET.encode() not in written
    assert b"of Ana" not in written


@given(st.text(max_size=300), st.lists(st.text(max_size=200), max_size=20))
def test_a_screened_draft_is_one_short_storable_line(text, cues):
    if draft := screened(Draft.of(text, cues=cues), "redact"):
        assert len(draft.text) <= 300
        for line in (draft.text, *draft.cues):
            assert line.encode().decode().splitlines() == [line]


@pytest.mark.parametrize("hard", [False, True])
def test_a_forgotten_note_is_written_again_only_by_the_user(lexical, hard):
    key = lexical.note(RULE)
    assert MemoryLifecycle(lexical).forget_hard(key) if hard else lexical.forget(key)
    assert lexical.note(RULE) is None
    assert notes.write(lexical.project, Draft(RULE), "model") is None
    assert notes.write(lexical.project, Draft(RULE), "user") in keys(lexical)


def test_a_model_cannot_reword_a_forgotten_note(lexical):
    lexical.forget(lexical.note(RULE))
    assert (
        notes.write(lexical.project, Draft("Always branch off main, not the current branch."), "model")
        is None
    )
    assert notes.write(lexical.project, Draft("Deploys go through the canary first."), "model")


def test_a_model_replaces_the_users_rule_only_once_confirmed(lexical):
    rule = notes.write(lexical.project, Draft(RULE, "rule"), "user")
    key = notes.write(lexical.project, Draft("Start work from develop.", "rule", replaces=(rule,)), "model")
    assert set(keys(lexical)) == {rule, key}
    lexical.confirm(key)
    assert keys(lexical) == [key]


def test_a_personal_note_holds_everywhere_and_its_key_works_anywhere(make_service):
    here, there = (make_service(agent_id=name, retrieval_mode="lexical") for name in ("shop", "blog"))
    key = here.note("No co-author lines in commits.", kind="rule", personal=True)
    here.note("The shop runs on port 8443.")

    assert keys(there) == [key]
    assert there.correct(key, "acted")
    assert there.pin(key)
    assert there.confirm(key)
    memory = here.get(key)
    assert (memory.evidence_count, memory.pinned, memory.note.confirmed) == (1, True, True)
    assert there.forget(key)
    assert key not in keys(here)
    assert here.restore(key)
    assert keys(there) == [key]
    assert here.project.ledger.store.agents() == ["shop"]


def test_a_models_personal_note_stays_in_its_project_until_confirmed(make_service):
    here, there = (make_service(agent_id=name, retrieval_mode="lexical") for name in ("shop", "blog"))
    key = notes.write(here.project, Draft(RULE, "rule", personal=True), "model")
    assert (keys(here), keys(there)) == ([key], [])
    here.confirm(key)
    assert (keys(here), keys(there)) == ([key], [key])
    assert here.status()["record_count"] == 0


def test_a_damaged_personal_store_stops_no_project(lexical, home):
    key = lexical.note(RULE)
    (home / "personal.db").write_bytes(b"not a database" * 100)
    assert lexical.capture("The port is 8443.", "s1")
    assert keys(lexical) == [key]
    assert "personal.db is corrupt" in lexical.log_tail()[-1]


def test_nothing_is_noted_while_switched_off(make_service):
    off = make_service(enabled=False)
    assert (off.note(RULE), off.notes(), off.confirm("aaaaaaaaaa")) == (None, [], False)


def test_in_an_event_loop():
    async def run():
        async with AsyncMemoryService(MemoryConfig(retrieval_mode="lexical")) as service:
            key = await service.note(RULE)
            return await service.confirm(key), [memory.content for memory in await service.notes()]

    assert asyncio.run(run()) == (True, [RULE])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("stop adding co-author lines, in any repo", True),
        ("use uv for all of my projects", True),
        ("Sign commits, no matter the repository.", True),
        ("add a licence header in every project file", False),
        ("run the linter for each project in the monorepo", False),
        ("rename it everywhere", False),
        ("never use tabs, here or in any other repo", True),
        ("never use tabs in any repo, including this one", True),
        ("never use tabs, not in any repo", True),
        ("always sign commits, not just in this repo", True),
        ("always run the linter first, but not in all my projects", False),
        ("always use npm here, unlike in all my other projects", False),
        ("don't bump the version in every repo, just this one", False),
        ("In this repo never use pnpm, even though I use it in all my projects", False),
    ],
)
def test_saying_that_it_holds_in_every_project(text, expected):
    assert says_everywhere(text) == expected


def test_another_number_is_no_rewording():
    assert not is_rewording("The API listens on port 8443.", "The API listens on port 9443.")
