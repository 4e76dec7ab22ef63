import pytest

from benchmarks.datasets import Conversation, Question, Turn
from benchmarks.measures import Response, Scores, score


def ids(names):
    return frozenset(names.split())


def hits(*names):
    return [ids(name) for name in names]


def conversation(*questions):
    """Turns a to g, each in a session of its own, and a2 in the session of a."""
    turns = [Turn(name, name[0], 0.0, "user", name) for name in ("a2", *"abcdefg")]
    return Conversation("made-up", tuple(turns), questions)


def question(evidence, stale="", kind="plain"):
    return Question("?", 0.0, kind, ids(evidence), ids(stale))


def test_injected_and_recall_are_means_of_each_questions_share():
    scores = score(
        conversation(question("a b c d", kind="wide"), question("e")),
        [Response(ids("a g"), hits("a", "b c")), Response(ids("e"), hits("f"))],
    )
    assert scores.mean("injected") == (1 / 4 + 1) / 2
    assert scores.mean("recall") == (3 / 4 + 0) / 2
    assert {kind: scores.mean("injected", kind) for kind in scores.kinds("injected")} == {
        "plain": 1,
        "wide": 0.25,
    }
    assert scores.mean("fresh") is None


def test_a_question_without_evidence_is_not_scored():
    assert score(conversation(question("", kind="abstention")), [Response(ids("a"))]) == Scores()


@pytest.mark.parametrize(
    ("top", "fresh"),
    [
        (hits("c", "b", "a"), 1),
        (hits("b"), 1),
        (hits("a b"), 1),
        (hits("a", "b"), 0),
        (hits("a"), 0),
        (hits("c"), 0),
        ([], 0),
    ],
)
def test_fresh_needs_a_current_turn_above_every_stale_one(top, fresh):
    assert score(conversation(question("b", stale="a")), [Response(ids(""), top)]).mean("fresh") == fresh


@pytest.mark.parametrize(("block", "misled"), [("a", 1), ("a c", 1), ("a b", 0), ("b", 0), ("c", 0), ("", 0)])
def test_misled_is_a_stale_turn_without_a_current_one(block, misled):
    assert score(conversation(question("b", stale="a")), [Response(ids(block))]).mean("misled") == misled


@pytest.mark.parametrize(
    ("ranking", "found"),
    [(hits("b", "b", "c", "d", "d", "e", "a2"), 1), (hits("b", "c", "d", "e", "f", "a"), 0), ([], 0)],
)
def test_session_recall_counts_sessions_not_results(ranking, found):
    assert (
        score(conversation(question("a")), [Response(ids(""), deep=ranking)]).mean("session_recall") == found
    )


def test_superseding_a_turn_that_a_later_one_replaced_is_not_wrong():
    asked = conversation(question("b", stale="a"), question("a b c d e"))
    responses = [Response(ids(""))] * 2
    assert score(asked, responses, superseded=ids("a b g")).mean("wrongly_superseded") == 1 / 4
    assert score(asked, responses).mean("wrongly_superseded") is None


def test_merged_scores_weigh_each_observation_alike():
    scores = score(conversation(), [], silences=[True, True, True])
    scores.merge(score(conversation(), [], silences=[False]))
    assert scores.mean("silent") == 0.75
