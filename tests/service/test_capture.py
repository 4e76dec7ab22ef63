import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from harkback import Cycle, MemoryLifecycle

FACT = "The billing service keeps its invoices in Postgres."


def test_what_is_stored(make_service, clock):
    service = make_service(retrieval_mode="lexical", agent_id="shop", author="me")
    (key,) = service.capture(
        FACT, "s", 0.7, role="user", turn_id="t", tags=["db"], pinned=True, cycle=Cycle(60)
    )
    memory = service.get(key)
    assert (memory.content, memory.role, memory.agent_id, memory.author) == (FACT, "user", "shop", "me")
    assert (memory.session_id, memory.turn_id, memory.source, memory.created_at) == (
        "s",
        "t",
        "api",
        clock.now,
    )
    assert (memory.importance, memory.tags, memory.pinned, memory.cycle) == (0.7, ("db",), True, Cycle(60))
    assert (memory.tier, memory.confidence, memory.access_count) == ("episodic", 0.5, 0)


def test_saying_it_again_is_one_memory_with_a_fresh_clock(lexical, clock):
    (key,) = lexical.capture(FACT, "s1", turn_id="t1")
    clock.advance(1000)
    assert lexical.capture(FACT, "s2", turn_id="t2") == [key]
    memory = lexical.get(key)
    assert [said.session_id for said in memory.occurrences] == ["s1", "s2"]
    assert (memory.created_at, memory.decay_clock) == (clock.now - 1000, clock.now)
    assert lexical.capture(FACT, role="user") != [key]


def test_a_redelivery_changes_nothing(lexical, clock):
    (key,) = lexical.capture(FACT, "s", turn_id="t")
    before = lexical.get(key)
    clock.advance(1000)
    assert lexical.capture(FACT, "s", turn_id="t") == [key]
    assert lexical.get(key) == before


def test_an_earlier_occurrence_does_not_turn_the_clock_back(lexical, clock):
    (key,) = lexical.capture(FACT)
    long_ago = datetime(2020, 1, 1, tzinfo=UTC)
    lexical.capture(FACT, at=long_ago)
    assert (lexical.get(key).created_at, lexical.get(key).decay_clock) == (long_ago.timestamp(), clock.now)


@pytest.mark.parametrize("text", [None, "", " \n", "Thanks!", "ok"])
def test_nothing_worth_storing_is_no_failure(lexical, text):
    assert lexical.capture(text, role="user") == []
    assert (lexical.status()["record_count"], lexical.log_tail()) == (0, [])


def test_a_long_text_becomes_passages_that_lose_nothing(lexical):
    text = "\n\n".join(f"Step {n} of the rollout drains node {n} and waits for its queue." for n in range(60))
    keys = lexical.capture(text)
    assert len(keys) > 3
    assert " ".join(lexical.get(key).content for key in keys).split() == text.split()


def test_quoting_the_block_for_twenty_rounds_adds_nothing(lexical):
    lexical.capture(FACT, role="user")
    for number in range(20):
        block = lexical.assemble("where does billing keep invoices?", f"s{number}")
        assert FACT in block
        lexical.capture(block, f"s{number}")
    assert lexical.status()["record_count"] == 1


@pytest.mark.parametrize(
    "mistake",
    [{"role": "system"}, {"importance": 2}, {"importance": float("nan")}, {"decay_rate": -1}, {"cycle": 3}],
)
def test_a_callers_mistake_is_raised(lexical, mistake):
    with pytest.raises(ValueError, match=next(iter(mistake))):
        lexical.capture(FACT, **mistake)


def test_an_extractor_chooses_the_texts(make_service):
    service = make_service(retrieval_mode="lexical", extractor=lambda text: text.split("|"))
    keys = service.capture("Tabs in Go files|Spaces in Python files")
    assert [service.get(key).content for key in keys] == ["Tabs in Go files", "Spaces in Python files"]


@pytest.mark.parametrize("extractor", [lambda text: [], int])
def test_a_failing_extractor_is_counted_without_the_text(make_service, extractor):
    service = make_service(retrieval_mode="lexical", extractor=extractor)
    assert service.capture(FACT) == []
    assert service.status()["counters"] == {"capture": 1}
    assert "billing" not in service.log_tail()[0]


def test_heuristic_ingest_stores_sentences_and_says_so_once(make_service, caplog):
    service = make_service(retrieval_mode="lexical", ingest="heuristic")
    keys = service.capture("The cache lives in Valkey. Its keys expire after an hour.")
    service.capture(FACT)
    assert [service.get(key).content for key in keys] == [
        "The cache lives in Valkey.",
        "Its keys expire after an hour.",
    ]
    assert service.status()["counters"] == {"capture_ok": 2, "heuristic_notice": 1}
    assert len(caplog.records) == len(service.log_tail()) == 1


def test_buried_words_count_for_less_when_the_assistant_repeats_them(lexical):
    importances = []
    for _ in range(3):
        (key,) = lexical.capture(FACT, importance=0.8)
        importances.append(lexical.get(key).importance)
        MemoryLifecycle(lexical).tombstone(key)
    assert importances == [0.8, 0.4, 0.2]
    assert lexical.get(lexical.capture(FACT, role="user", importance=0.8)[0]).importance == 0.8


def test_editing_keeps_the_old_text_restorable(lexical):
    (old,) = lexical.remember(FACT, pinned=True, tags=["db"])
    (new,) = lexical.edit(old, "The billing service keeps its receipts on S3.")
    assert (lexical.get(old), lexical.get(new).pinned, lexical.get(new).tags) == (None, True, ("db",))
    assert MemoryLifecycle(lexical).restore(old).content == FACT
    assert lexical.edit("nosuchkey", "text") == []


def test_no_operation_crosses_projects(make_service):
    ours, theirs = (make_service(retrieval_mode="lexical", agent_id=name) for name in "ab")
    (key,) = ours.capture(FACT)
    assert (theirs.get(key), theirs.search(FACT), theirs.assemble(FACT), theirs.correct(key)) == (
        None,
        [],
        "",
        False,
    )


def test_threads_share_a_service(lexical):
    def work(number):
        (key,) = lexical.capture(f"Worker w{number}x drains queue q{number}x.", "shared")
        return key in [found["key"] for found in lexical.search(f"w{number}x q{number}x")]

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(64)))
    assert (lexical.status()["record_count"], lexical.log_tail()) == (64, [])


def test_only_the_owner_can_read_the_home(service, home):
    service.capture(FACT)
    service.assemble("off the record: where are the invoices?", "s")
    service.close()
    assert [path for path in (home, *home.rglob("*")) if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_disabled_does_nothing(make_service, home):
    service = make_service(enabled=False)
    results = service.capture(FACT), service.assemble(FACT, "s"), service.search(FACT), service.feedback("s")
    assert results == ([], "", [], 0)
    assert (service.get("k"), service.correct("k"), service.status()["enabled"]) == (None, False, False)
    assert not home.exists()
