from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkback import VALID_OUTCOMES, Cycle, Memory, MemoryLifecycle, ObservationProtocol
from harkback.learning.outcomes import EFFECTS, after_outcome
from harkback.records.memory import DAY

FRESH = Memory(
    key="k", agent_id="a", content="text", role="user", created_at=0, decay_clock=0, cycle=Cycle(DAY)
)
NOW = 1_800_000_060.0


@pytest.mark.parametrize(
    ("outcome", "amplitude", "changes"),
    [
        (
            "acted",
            1.2,
            {
                "confidence": 0.7,
                "evidence_count": 1,
                "decay_clock": NOW,
                "access_count": 1,
                "last_accessed": NOW,
            },
        ),
        ("used", 1, {"access_count": 1, "last_accessed": NOW}),
        ("dismissed", 0.8, {"dismissal_count": 1}),
        ("deferred", 1, {}),
        ("contradicted", 0.5, {"confidence": 0.3, "evidence_count": 1, "dismissal_count": 1}),
    ],
)
def test_each_outcome_has_its_effects_and_no_other(lexical, store, clock, outcome, amplitude, changes):
    key = store(cycle=Cycle(DAY))
    before = lexical.get(key)
    clock.now = NOW
    assert ObservationProtocol.on_context_used(lexical, {key: outcome, "unknown": outcome}) == 1
    assert lexical.get(key) == replace(before, cycle=Cycle(DAY, amplitude), **changes)


def test_every_valid_outcome_has_an_effect():
    assert EFFECTS.keys() == VALID_OUTCOMES


@given(st.lists(st.sampled_from(sorted(VALID_OUTCOMES)), max_size=20))
def test_early_confidence_is_the_mean_of_the_signals_and_the_prior(outcomes):
    memory = FRESH
    for outcome in outcomes:
        memory = after_outcome(memory, outcome, 0)
    signals = [0.5] + [0.9] * outcomes.count("acted") + [0.1] * outcomes.count("contradicted")
    assert memory.confidence == pytest.approx(sum(signals) / len(signals))
    assert memory.evidence_count == len(signals) - 1


def test_a_long_record_can_still_be_overturned():
    veteran = replace(FRESH, confidence=0.9, evidence_count=500)
    assert after_outcome(veteran, "contradicted", 0).confidence == pytest.approx(0.9 - 0.8 / 21)


def test_an_amplitude_cannot_overflow():
    memory = FRESH
    for _ in range(5_000):
        memory = after_outcome(memory, "acted", 0)
    assert memory.cycle.amplitude == 1e6


@pytest.mark.parametrize("bad", ["helpful", "", None, ["acted"]])
def test_one_unknown_outcome_changes_nothing(lexical, store, bad):
    good, other = store(), store("Invoices are exported as CSV on Fridays.")
    with pytest.raises(ValueError, match="unknown outcome"):
        ObservationProtocol.on_context_used(lexical, {good: "acted", other: bad})
    assert lexical.get(good).evidence_count == 0


def test_an_outcome_reaches_neither_a_buried_memory_nor_another_agent(lexical, store, make_service):
    key = store()
    assert not make_service(agent_id="other", retrieval_mode="lexical").correct(key)
    lifecycle = MemoryLifecycle(lexical)
    lifecycle.tombstone(key)
    assert not lexical.correct(key)
    assert lifecycle.restore(key).confidence == 0.5


def test_no_concurrent_outcome_is_lost(lexical, store):
    key = store()
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda _: lexical.correct(key, "acted"), range(40)))
    assert lexical.get(key).evidence_count == 40


@pytest.mark.parametrize("outcome", ["contradicted", "dismissed"])
@pytest.mark.parametrize("doubted", [0, 1])
def test_a_doubted_memory_falls_below_an_equal_match(lexical, store, repeat, outcome, doubted):
    keys = [store(f"The nightly backup job uploads to bucket {name}.") for name in ("falcon", "walrus")]
    repeat(keys[doubted], outcome, 5)
    assert lexical.search("where does the nightly backup job upload?")[0]["key"] == keys[1 - doubted]


def test_age_alone_neither_hides_nor_retires_the_only_relevant_memory(lexical, store, lifecycle, clock):
    key = store()
    clock.advance(20 * 365 * DAY)
    store("Invoices are exported as CSV on Fridays.")
    assert lifecycle.tick()["forgotten"] == 0
    assert key in lexical.assemble("which Postgres does the staging database run?")
