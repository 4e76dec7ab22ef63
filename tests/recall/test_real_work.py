"""Prompts as people type them at work, in a project with some weeks of history."""

import pytest

HOUR = 3_600
PARTS = (
    "invoice",
    "webhook",
    "avatar",
    "calendar",
    "coupon",
    "sitemap",
    "ledger",
    "inbox",
    "roster",
    "quota",
)
JOBS = ("validation", "pagination", "caching", "logging", "sorting", "retries")


@pytest.fixture
def talk(either, clock):
    """Stores one conversation, the user and the assistant in turn, and returns the keys."""

    def say(session, *texts):
        keys = []
        for number, text in enumerate(texts):
            keys.append(
                next(iter(either.capture(text, session, role=("user", "assistant")[number % 2])), None)
            )
            clock.advance(60)
        clock.advance(HOUR)
        return keys

    return say


@pytest.fixture(params=["new", "busy"])
def project(request, either, talk):
    """A store with nothing in it, and one with many routine conversations."""
    for number, part in enumerate(PARTS if request.param == "busy" else ()):
        turns = []
        for job in JOBS:
            turns += [
                f"add {job} to the {part} page",
                f"The {part} page now has {job}, covered by a new test.",
            ]
        talk(part, *turns, "commit", f"Committed as {number}a41c9{number}.")
    return either


@pytest.fixture
def later(project, talk):
    """The block for a prompt in the middle of a new conversation."""

    def ask(prompt):
        session = f"asking {prompt}"
        talk(session, "tidy the imports in main", "Sorted them and dropped two unused ones.")
        return project.assemble(prompt, session)

    return ask


def test_a_chore_gets_neither_old_chores_nor_old_leave(talk, later):
    talk(
        "monday",
        "commit",
        "Committed as 5be01d7.",
        "commit it, skip the hooks this time",
        "Committed with --no-verify.",
    )
    talk("tuesday", "commit and push", "Pushed to origin/tidy.", "/ship-it", "Opened the pull request.")
    assert [later(chore) for chore in ("commit", "commit this", "ok commit and push", "/ship-it")] == [""] * 4


def test_a_choice_from_a_list_gets_no_earlier_choices(talk, later):
    talk("monday", "3", "Going with option 3.", "4", "Step 4 is done.", "option 5", "Step 5 of 7 is done.")
    assert [later(choice) for choice in ("5", "7", "4.")] == [""] * 3


def test_leave_for_once_comes_only_when_it_is_asked_about(talk, later):
    leave, taken = talk(
        "monday", "skip the husky hooks this time, they are slow", "Pushed with --no-verify, skipping husky."
    )
    block = later("the husky hooks are slow, push anyway")
    assert leave not in block
    assert taken not in block
    assert leave in later("did I ever tell you to skip the husky hooks?")


def test_a_problem_comes_with_its_fix(project, talk, later):
    problem, fix = talk(
        "monday",
        "Getting a CORS preflight error on /exports",
        "nginx answered OPTIONS itself, without the allow-origin header. I moved it to a shared snippet.",
    )
    assert fix in later("CORS preflight error on /imports now")
    assert [found["key"] for found in project.search("CORS preflight error")][:2] == [problem, fix]


def test_a_pasted_error_gets_the_attempt_that_worked(talk, later):
    error = 'Traceback:\n  File "{}.py", line 12\nOSError: libvips.so.42: cannot open shared object'
    *_, fix = talk(
        "monday",
        error.format("resize"),
        "I reinstalled the wheel in the virtual environment.",
        "still fails",
        "The slim base image lacks the system package, so the Dockerfile now installs it with apt.",
    )
    assert fix in later(error.format("crop"))


def test_an_attempt_comes_with_the_objection_to_it(talk, later):
    _, attempt, objection, _ = talk(
        "monday",
        "speed up the nightly importer",
        "The nightly importer now keeps every parsed row in a global cache.",
        "no, undo that, it eats all the RAM",
        "Reverted.",
    )
    block = later("why did the nightly importer get a global cache?")
    assert block.index(attempt) < block.index(objection)


def test_a_value_comes_after_its_reversal(talk, later):
    value, _, reversal, _ = talk(
        "monday", "Set the pool size to 32", "Done.", "32 was too many, back to 12", "Done."
    )
    block = later("raise the pool size")
    assert reversal in block
    assert value not in block[: block.index(reversal)]


def test_a_stale_value_comes_after_its_terse_update(project, talk, later):
    (stale,) = talk("monday", "preview bucket is pv-7")
    (update,) = talk("friday", "infra redid preview, its pv-9 now")
    block = later("which bucket does preview use?")
    assert update in block
    assert stale not in block[: block.index(update)]
    assert project.search("preview bucket")[0]["key"] == update


def test_no_attempt_is_shown_whose_objection_finds_no_room(make_service, clock):
    service = make_service(retrieval_mode="lexical", max_items=1)
    service.capture("The importer now keeps every parsed row in a global cache.", "monday")
    clock.advance(60)
    service.capture("no, undo that, it eats all the RAM", "monday", role="user")
    assert "global cache" not in service.assemble("does the importer keep a global cache?", "later")


@pytest.mark.parametrize(
    "prompt",
    [
        "remind me why we dropped Celery",
        "ok, so why did we drop celery?",
        "now make it use RELAY_DRAIN_MS too",
    ],
)
def test_a_question_or_a_rare_identifier_is_answered_at_any_point(talk, later, prompt):
    (fact,) = talk(
        "monday", "We dropped Celery since it lost jobs on restart. The relay waits RELAY_DRAIN_MS instead."
    )
    assert fact in later(prompt)


def test_the_verdict_says_why_nothing_came(lexical):
    def verdict(prompt, **options):
        return lexical.assembler.assemble(prompt, **options).metadata["verdict"]

    question = "which port does the relay listen on?"
    assert verdict(question) == "empty"
    (key,) = lexical.capture("The relay listens on port 7400.", role="user")
    assert [verdict(prompt) for prompt in (question, "thanks", "draw a heron")] == [
        "spoke",
        "small_talk",
        "below_gate",
    ]
    assert verdict(question, exclude_keys=[key]) == "nothing_new"


def test_a_figure_that_its_own_conversation_revised_comes_after_the_revision(
    either, tell, recalled, background
):
    background(either)
    stated = (
        "The load test of the checkout cluster runs for 20 minutes each night, and I wonder if that will do."
    )
    revised = "I extended the checkout load test to 45 minutes, so could you look over the graphs later?"
    tell(either, stated, "The graphs are on the wall.", revised)
    assert (
        recalled(either, "How long does the load test of the checkout cluster run each night?")[0] == revised
    )


def test_a_chore_gets_no_old_order_that_points_at_the_screen(either, talk):
    talk("monday", "Prepare the commit but don't commit it", "Here is the text: tidy the exports.")
    assert either.assemble("commit", "tuesday") == ""


@pytest.mark.parametrize("project", ["busy"], indirect=True)
def test_a_command_gets_what_was_done_on_its_subject_and_no_other_runs_of_it(talk, later):
    for subject in ("tax-rounding", "gift-cards", "dunning-emails"):
        talk(
            subject,
            f"/draft-plan @docs/plans/{subject}.md",
            f"The plan is in docs/plans/{subject}.md, and has three phases.",
        )
    block = later("/build-plan @docs/plans/gift-cards.md")
    assert "/draft-plan" not in block
    assert "tax-rounding" not in block
    assert "gift-cards.md, and has three phases" in later("what is in the plan for gift cards?")


@pytest.mark.parametrize("project", ["busy"], indirect=True)
def test_a_note_is_not_cut_to_keep_a_block_short(project, talk, later):
    talk("monday", "look at the nightly job", "The job RECON_SWEEP_77 runs at two, after the ledger closes.")
    note = (
        "The sweep RECON_SWEEP_77 may be rerun by hand in staging, from the ops host, with --from 2026-01-01 "
        "and --batch 500. In production it pays out a second time (see ops/payouts/README.md), so wait for "
        "the next night there, whatever its exit status, and tell #finance-ops first."
    )
    project.note(note, cues=["RECON_SWEEP_77"])
    block = later("rerun RECON_SWEEP_77")
    assert note in block
    assert "runs at two" in block


def test_in_a_young_project_a_chore_gets_what_was_stated_and_no_old_work(either, talk):
    talk(
        "monday",
        "Add paging to the roster, and test it.",
        "The roster now has paging, and a test for its first page.",
        "Continue.",
        "I have added a test for the last page.",
    )
    assert either.assemble("Run the tests.", "tuesday") == ""

    talk("wednesday", "The tests run with tox here.")
    assert "tox" in either.assemble("Run the tests.", "thursday")
