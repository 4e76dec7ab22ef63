from concurrent.futures import ThreadPoolExecutor

import apsw
import pytest

INVOICES, LOGS = "where does billing keep invoices?", "how long are gateway logs retained?"


@pytest.fixture
def keys(lexical):
    facts = "Billing keeps its invoices in Postgres.", "Gateway logs are retained for ninety days."
    return [lexical.capture(fact, "earlier", role="user")[0] for fact in facts]


def confidences(service, keys):
    return [round(service.get(key).confidence, 2) for key in keys]


def test_a_memory_is_given_once_until_the_session_is_reset(lexical, keys):
    assert keys[0] in lexical.assemble(INVOICES, "s")
    assert lexical.assemble(INVOICES, "s") == ""
    assert keys[0] in lexical.assemble(INVOICES, "other")
    assert keys[0] in lexical.assemble(INVOICES)
    lexical.reset_session("s")
    assert keys[0] in lexical.assemble(INVOICES, "s")


def test_what_a_session_said_comes_back_only_after_a_compaction(lexical, keys):
    assert lexical.assemble(INVOICES, "earlier") == ""
    lexical.reset_session("earlier")
    (later,) = lexical.capture("Refunds go through the Adyen dashboard.", "earlier", role="user")
    assert keys[0] in lexical.assemble(INVOICES, "earlier")
    assert later not in lexical.assemble("how do refunds go through Adyen?", "earlier")


def test_outcomes_pair_by_turn_id(lexical, keys):
    lexical.assemble(INVOICES, "s", "t1")
    lexical.assemble(LOGS, "s", "t2")
    assert lexical.feedback("s", "acted", "unknown") == 0
    assert lexical.feedback("s", "acted", "t2") == 1
    assert lexical.feedback("s", "acted", "t2") == 0
    assert lexical.feedback("s", {keys[0]: "contradicted", keys[1]: "contradicted"}, "t1") == 1
    assert confidences(lexical, keys) == [0.3, 0.7]
    assert lexical.status()["counters"]["pending_miss"] == 2


@pytest.mark.parametrize("quiet", ["write a haiku about cats", ""])
def test_without_ids_the_oldest_is_claimed_and_silence_keeps_its_place(lexical, keys, quiet):
    assert lexical.assemble(quiet, "s") == ""
    lexical.assemble(LOGS, "s")
    assert [lexical.feedback("s", "contradicted"), lexical.feedback("s", "acted", "any id")] == [0, 1]
    assert confidences(lexical, keys) == [0.5, 0.7]


def test_turn_ids_can_be_ignored(make_service, keys):
    service = make_service(retrieval_mode="lexical", turn_keyed=False)
    service.assemble(INVOICES, "s", "t1")
    service.assemble(LOGS, "s", "t2")
    assert service.feedback("s", "acted", "t2") == 1
    assert confidences(service, keys) == [0.7, 0.5]


def test_a_redelivered_prompt_is_staged_once_and_a_second_prompt_joins_its_turn(lexical, keys):
    assert [bool(lexical.assemble(query, "s", "t")) for query in (INVOICES, INVOICES, LOGS)] == [
        True,
        False,
        True,
    ]
    assert [lexical.feedback("s", "acted"), lexical.feedback("s", "acted")] == [2, 0]


def test_pending_turns_are_bounded_in_age_and_number(lexical, keys, clock):
    lexical.assemble(INVOICES, "old", "t")
    clock.advance(3601)
    assert lexical.feedback("old", "acted", "t") == 0
    assert lexical.assemble(INVOICES, "old") == ""  # what it was given outlasts them

    for session, later_turns, claimed in (("full", 31, 1), ("overfull", 32, 0)):
        lexical.assemble(INVOICES, session, "first")
        for number in range(later_turns):
            lexical.assemble("hello there", session, f"t{number}")
        assert lexical.feedback(session, "used", "first") == claimed


def test_exactly_one_caller_claims_a_turn(lexical, keys):
    lexical.assemble(INVOICES, "s", "t")
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: lexical.feedback("s", "acted", "t"), range(16))) == 1


def test_prompts_at_once_do_not_give_a_memory_twice(lexical, keys):
    with ThreadPoolExecutor(8) as pool:
        blocks = list(pool.map(lambda number: lexical.assemble(INVOICES, "s", f"t{number}"), range(16)))
    assert sum(keys[0] in block for block in blocks) == 1


def test_a_corrupt_session_is_logged_and_recall_goes_on(lexical, keys, home):
    lexical.assemble(INVOICES, "s", "t1")
    apsw.Connection(str(home / "memory.db")).execute("UPDATE sessions SET data = 'nonsense'")
    assert keys[1] in lexical.assemble(LOGS, "s", "t2")
    assert lexical.feedback("s", "acted", "t2") == 1
    assert ["corrupt" in line for line in lexical.log_tail()] == [True]


@pytest.mark.parametrize("outcome", ["liked", {"key": "liked"}])
def test_an_unknown_outcome_is_raised_and_claims_nothing(lexical, keys, outcome):
    lexical.assemble(INVOICES, "s")
    with pytest.raises(ValueError, match="liked"):
        lexical.feedback("s", outcome)
    assert lexical.feedback("s") == 1
