import pytest

from harkback import MemoryLifecycle
from harkback.records.memory import DAY
from harkback.text.tokens import estimate_tokens

MAIN = "Never commit straight to main."


def rule_lines(block):
    return block.partition("standing rules:\n")[2].splitlines()[:-1]


@pytest.mark.parametrize(
    "sentence",
    [
        MAIN,
        "We always use pnpm, never npm.",
        "From now on, reply in Spanish.",
        "Don’t edit the lockfile by hand.",
        "All timestamps must be in UTC.",
        "Every function should have a docstring.",
        "Whenever you touch the schema, generate a migration.",
        "Could you always show me the diff before committing?",
        "Prefer composition over inheritance.",
        "I want to be clear: never edit generated files.",
        "NEVER LOG ACCESS TOKENS",
    ],
)
def test_a_rule_is_kept_as_its_own_sentence(talk, sentence):
    talk.say(f"Thanks, that fixed the build.\r\n{sentence}\r\nWhat is next?")
    assert talk.rules() == [sentence]


@pytest.mark.parametrize(
    "message",
    [
        "Which rivers cross Hungary? Answer in French.",
        "Explain what this regex matches. Be concise.",
        "Please write a toast for my sister's wedding. Do not use quotes from films.",
        "Act as a strict examiner. Your answers should be short.",
        "Can you recommend a gym near the station? I prefer classes in the morning.",
        "I get TypeError: list indices must be integers",
        "It stops with error: names must be unique",
    ],
)
def test_the_details_of_one_job_are_no_rules(talk, message):
    talk.say(message)
    assert talk.rules() == []


@pytest.mark.parametrize(
    ("before", "rule"),
    [
        ("Which rivers cross Hungary?", "Always answer in French."),
        ("Act as my reviewer.", "Never approve a pull request without tests."),
    ],
)
def test_a_rule_outlasts_the_job_that_it_came_with(talk, before, rule):
    talk.say(f"{before} {rule}")
    assert talk.rules() == [rule]


@pytest.mark.parametrize(
    "prompt",
    [
        "commit your changes",
        "run the tests and push",
        "keep working on the parser",
        "just skip the hooks this time",
        "Warning: Each child in a list should have a unique key.\n    at Row (Table.tsx:12)\n\nfix this",
        "Warning: You should never call setState inside render. Always use an effect.",
        "use the plan in docs/plans/{day}.md",
    ],
)
def test_a_chore_or_a_paste_is_no_rule_however_often_it_comes(talk, prompt):
    for day in range(12):
        talk.say(prompt.format(day=day))
    assert talk.rules() == []


@pytest.mark.parametrize(
    ("first", "second", "rule"),
    [
        ("Don't use raw SQL.", "Don't use raw SQL.", "Don't use raw SQL."),
        ("Fix the login bug. Don't use raw SQL.", "add the export, don't use raw SQL", "don't use raw SQL"),
        (
            "make sure you update the changelog",
            "tag it and make sure the changelog is updated",
            "make sure the changelog is updated",
        ),
    ],
)
def test_a_constraint_is_a_rule_once_another_conversation_repeats_it(talk, first, second, rule):
    talk.say(first)
    assert talk.rules() == []
    talk.say(second)
    assert talk.rules() == [rule]
    talk.say(f"Thanks. {first}")
    assert talk.rules() == [rule]


def test_a_constraint_that_one_conversation_or_its_copy_repeats_is_no_rule(talk, clock):
    for minute, text in enumerate(("Don't use raw SQL.", "again: don't use raw SQL", "Don't use raw SQL.")):
        talk.service.capture(text, "today", role="user", at=clock.now + 60 * minute)
    for session in ("original", "fork"):
        talk.service.capture("Avoid global variables.", session, role="user", at=clock.now)
    assert talk.rules() == []


def test_a_doubtful_rule_is_an_ordinary_dated_memory(talk):
    key = talk.say("Don't use raw SQL in the reports module.")
    block = talk.ask("what did I say about raw SQL in the reports module?")
    assert f"[2027-01-16 user #{key}]" in block
    assert "standing rules" not in block


@pytest.mark.parametrize(
    "sentence",
    [
        "It always crashes on startup.",
        "I never got the email.",
        "Should we always validate on the server?",
        "Don't delete that file, I still need it.",
        'The README says "never edit dist by hand".',
        "Add indexes to all foreign keys.",
        "Skip the linter for now.",
        "No exceptions, okay.",
        "I'd like to call the API from a script, and handle any errors that come up.",
        "Committe niemals direkt auf main.",
    ],
)
def test_what_only_sounds_like_a_rule_is_none(talk, sentence):
    talk.say(sentence)
    assert talk.rules() == []


def test_the_assistant_makes_no_rule(talk):
    talk.say(MAIN, "assistant")
    assert talk.rules() == []


@pytest.mark.parametrize(
    ("rule", "task"),
    [
        (MAIN, "push this fix"),
        ("We always use pnpm, never npm.", "how do I add a dependency?"),
        ("Never deploy on Fridays.", "ship it"),
        (MAIN, "get this merged"),
        ("Always write docstrings in NumPy style.", "write a function that parses dates"),
        ("Always write docstrings in NumPy style.", "document this function"),
        ("Always run mypy before you tell me you're done.", "fix the bug in parser.py"),
        ("Always use npm for installing packages.", "add lodash to the project"),
        ("Always answer in British English.", "explain closures in JavaScript"),
        ("Always use tabs.", "implement the CSV parser"),
        ("Every migration must be reversible.", "add a nullable email column to accounts"),
        ("Always use type hints in Python.", "write a function that merges two sorted lists"),
        ("Never edit files in gen/ by hand.", "fix the typo in gen/client.go"),
    ],
)
def test_a_rule_comes_up_for_a_task_that_it_governs(talk_either_way, rule, task):
    talk_either_way.say(rule)
    assert rule in talk_either_way.ask(task)


@pytest.mark.parametrize(
    "prompt", ["yes", "write a haiku about cats", "why is this regex slow?", "write a Rust function to sort"]
)
def test_rules_leave_an_unrelated_prompt_silent(talk_either_way, prompt):
    for rule in (MAIN, "Never deploy on Fridays.", "Always use type hints in Python."):
        talk_either_way.say(rule)
    assert talk_either_way.ask(prompt) == ""


def test_a_rule_is_one_line_and_comes_once_a_session_and_again_after_compaction(talk):
    key = talk.say(f"The outage on Monday was painful. {MAIN} Anyway, lunch is here.")
    service = talk.service

    assert rule_lines(service.assemble("push this", "today")) == [f"- [2027-01-16 user #{key}] {MAIN}"]
    assert service.assemble("push that too", "today") == ""
    service.reset_session("today")
    assert MAIN in service.assemble("push this", "today")


def test_a_second_rule_of_one_passage_comes_when_its_own_task_does(talk):
    talk.say(f"{MAIN} Always use pnpm.")

    blocks = [talk.service.assemble(task, "today") for task in ("push this", "install zod")]
    assert [sum(rule in block for block in blocks) for rule in (MAIN, "Always use pnpm.")] == [1, 1]


@pytest.mark.parametrize(("limits", "lines"), [({"max_rules": 3}, 3), ({"max_rules": 0}, 0), ({}, 20)])
def test_rules_keep_within_their_number(make_service, limits, lines):
    service = make_service(retrieval_mode="lexical", max_tokens=2000, **limits)
    for number in range(25):
        service.remember(f"Always run check_{number} before you commit.")
    assert len(rule_lines(service.assemble("push this", "today"))) == lines


def test_rules_keep_within_half_the_tokens(make_service):
    service = make_service(retrieval_mode="lexical", max_tokens=200)
    for number in range(25):
        service.remember(f"Always run check_{number} before you commit.")
    assert 50 < estimate_tokens("\n".join(rule_lines(service.assemble("push this", "today")))) <= 100


def test_an_old_rule_is_found_among_many_newer_ones_for_other_work(talk):
    talk.say(MAIN)
    for number in range(150):
        talk.service.remember(f"Always mock service_{number} in tests.")
    assert MAIN in talk.ask("run the tests and push to main")


@pytest.mark.parametrize(
    ("old", "new", "task"),
    [
        ("Always use yarn.", "From now on, always use pnpm.", "install zod"),
        ("Always squash commits.", "Never squash commits.", "merge this branch"),
        (
            "Always use tabs for indentation.",
            "Use spaces for indentation from now on.",
            "write a Go function",
        ),
        (
            "Always start test names with 'test_'.",
            "From now on, start test names with 'it_'.",
            "add a test",
        ),
    ],
)
def test_a_changed_rule_replaces_the_old_one(talk, old, new, task):
    talk.say(old), talk.say(new)

    assert talk.rules() == [new]
    block = talk.ask(task)
    assert new in block
    assert old not in block


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Always use single quotes in JavaScript.", "Always use double quotes in Python."),
        ("Never log passwords.", "Never log email addresses."),
        ("Always start method names with 'do_'.", "Always start private method names with '_'."),
        ("Always start class names with 'K'.", "Always end class names with 'Impl'."),
    ],
)
def test_rules_that_can_both_hold_both_stay(talk, one, other):
    talk.say(one), talk.say(other)
    assert talk.rules() == [other, one]


@pytest.mark.parametrize(
    "withdrawal",
    [
        "You can commit straight to main now.",
        "Forget the rule about committing to main.",
        "It's fine to commit to main from now on.",
        "you can now commit to main in this repo",
        "In this repository, you can commit to main now.",
    ],
)
def test_a_withdrawn_rule_is_not_injected(talk, withdrawal):
    talk.say(MAIN), talk.say(withdrawal)

    assert MAIN not in talk.rules()
    assert MAIN not in talk.ask("push this fix")


def test_a_rule_is_withdrawn_for_this_project(talk):
    withdrawal = "no need to review changes in this repo any more"
    talk.say("Always review changes."), talk.say(withdrawal)
    assert talk.rules() == [withdrawal]


def test_changing_one_rule_of_a_passage_keeps_the_other_and_can_be_taken_back(talk):
    talk.say(f"{MAIN} Always use yarn.")
    change = talk.say("From now on, always use pnpm.")
    assert talk.rules() == ["From now on, always use pnpm.", MAIN]

    MemoryLifecycle(talk.service).tombstone(change)
    assert talk.rules() == [MAIN, "Always use yarn."]


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("From now on I will use npm instead of pnpm.", "assistant"),
        ("We no longer use pnpm.", "assistant"),
        ("Just this once, use npm instead of pnpm.", "user"),
        ("I used npm by mistake.", "user"),
    ],
)
def test_neither_the_assistant_nor_an_exception_lifts_a_rule(talk, text, role):
    talk.say("Always use pnpm."), talk.say(text, role)
    assert talk.rules() == ["Always use pnpm."]


@pytest.mark.parametrize(
    ("rule", "leave"),
    [
        (MAIN, "you can commit this to main now"),
        (MAIN, "it's fine to commit it to main now"),
        ("Always have each change reviewed.", "no need to review this change, it is a typo in the footer"),
    ],
)
def test_leave_for_the_thing_at_hand_lifts_no_rule(talk, rule, leave):
    talk.say(rule), talk.say(leave)
    assert talk.rules() == [rule]


def test_a_rule_comes_before_the_assistants_words_against_it(talk_either_way):
    rule = talk_either_way.say("Never use print for logging.")
    talk_either_way.say("From now on I'll use print for logging.", "assistant")
    assert rule in talk_either_way.ask("add logging").splitlines()[1]


def test_any_text_can_be_made_a_rule(talk):
    talk.service.remember("Commits gehen nur über einen Pull Request.", rule=True)
    assert "Pull Request" in talk.ask("push this fix")


def test_a_rule_made_by_hand_covers_all_its_sentences(talk):
    talk.service.remember(text := f"{MAIN} Squash first.", rule=True)
    assert talk.rules() == [text]


def test_chatter_is_evicted_before_an_old_rule(make_service, clock):
    service = make_service(retrieval_mode="lexical", max_records=5)
    service.capture(MAIN, "first", role="user")
    for number in range(12):
        clock.advance(DAY)
        service.capture(f"Worker {number} has drained its queue.", "later")
    assert [memory.content for memory in service.rules()] == [MAIN]
    assert service.status()["record_count"] == 5


def test_where_rules_are_short_of_room_the_newest_of_a_kind_leads_without_its_preamble(make_service, clock):
    service = make_service(retrieval_mode="lexical", max_tokens=160)
    for number in range(8):
        clock.advance(60)
        service.capture(
            f"From now on, I want you to deploy from the `train_{number}` branch.", f"s{number}", role="user"
        )
    clock.advance(60)
    service.capture("From now on, I want you to deploy only on weekdays.", "last", role="user")
    block = service.assemble("deploy this to production", "new")
    assert "… deploy from the `train_7` branch." in block
    assert "… deploy only on weekdays." in block
