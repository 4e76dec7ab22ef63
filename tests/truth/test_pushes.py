import pytest

from harkback import Cycle
from harkback.records.memory import DAY

NOTE = "The customer demo must keep working."
UNRELATED = "write a haiku about cats"
WEEK = 7 * DAY


@pytest.fixture(params=["pinned", "due"])
def pushed(request, talk, clock):
    cycle = Cycle(period=WEEK, phase=clock.now + DAY)
    return talk.say(NOTE, **({"pinned": True} if request.param == "pinned" else {"cycle": cycle}))


def test_it_is_pushed_once_a_session_and_again_after_compaction(lexical, pushed):
    assert pushed in lexical.assemble(UNRELATED, "today")
    assert lexical.assemble("and one about dogs", "today") == ""
    assert pushed in lexical.assemble("ok", "another")
    lexical.reset_session("today")
    assert pushed in lexical.assemble(UNRELATED, "today")


def test_it_is_accounted_as_a_push(lexical, pushed):
    (entry,) = lexical.assembler.assemble(UNRELATED).metadata["injected"]
    assert (entry["key"], entry["source"]) == (pushed, "push")


@pytest.mark.parametrize(("weeks", "is_due"), [(0.04, True), (0.06, False), (0.5, False), (2.97, True)])
def test_a_cycle_is_due_only_near_its_peak(lexical, clock, weeks, is_due):
    lexical.capture(NOTE, cycle=Cycle(period=WEEK, phase=clock.now))
    clock.advance(weeks * WEEK)
    assert (NOTE in lexical.assemble(UNRELATED, "today")) == is_due


def test_pinning_and_unpinning(talk):
    key = talk.say(NOTE)
    assert talk.service.pin(key)
    assert key in talk.ask(UNRELATED)
    assert talk.service.unpin(key)
    assert talk.ask(UNRELATED) == ""
    assert not talk.service.pin("unknown")


def test_more_pins_than_fit_come_with_the_next_prompts_and_leave_room_for_a_match(talk):
    fact = talk.say("The API port is 8443.")
    pins = [talk.say(f"Tenant t{number} must keep working.", pinned=True) for number in range(7)]

    first, second = (talk.service.assemble(prompt, "today") for prompt in ("Which API port?", UNRELATED))
    assert fact in first
    assert [(first + second).count(pin) for pin in pins] == [1] * 7


def test_a_superseded_pin_is_not_pushed(talk):
    talk.say("The API port is 8443.", pinned=True), talk.say("The API port is now 9443.")
    assert "8443" not in talk.ask(UNRELATED)
