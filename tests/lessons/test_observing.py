"""Tool calls through the service: lessons learnt, given and retired, and notes brought up by cue."""

import re
from pathlib import Path

import pytest

from harkback.core import forgetting
from harkback.core.lessons import brief_lessons
from tests.support.running import files_holding

FAILED, ERROR, WORKED = "pytest -q", "Exit code 127\nbash: pytest: command not found", "uv run pytest -q"
LESSON = f"`{FAILED}` failed (pytest: command not found); `{WORKED}` worked."


def learn(service, session, failed=FAILED, error=ERROR, worked=WORKED):
    """Returns what the failure was answered with."""
    block = service.observe_tool("Bash", failed, session, error=error)
    assert service.observe_tool("Bash", worked, session) == ""
    return block


def meet(service, session, failed=FAILED, error=ERROR):
    return service.observe_tool("Bash", failed, session, error=error)


def lessons(service):
    return [entry.live for entry in service.project.ledger.of_kind("lesson") if entry.live]


def forget(service, hard):
    [lesson] = lessons(service)
    assert forgetting.erase(service.project, [lesson.key]) if hard else service.forget(lesson.key)


@pytest.fixture(autouse=True)
def _nothing_fails(lexical):
    yield
    assert lexical.log_tail() == []


def test_an_obstacle_is_answered_with_its_cure_once_and_again_after_compaction(lexical):
    assert learn(lexical, "first") == ""
    assert [lesson.content for lesson in lessons(lexical)] == [LESSON]

    assert LESSON in meet(lexical, "second", "cd api && pytest -x", "zsh:1: command not found: pytest")
    assert meet(lexical, "second") == ""
    lexical.reset_session("second")
    assert LESSON in meet(lexical, "second")
    assert meet(lexical, "third", "tox", "bash: tox: command not found") == ""


def test_a_lesson_that_two_conversations_had_to_learn_is_in_the_brief(lexical):
    learn(lexical, "first")
    learn(lexical, "first")
    assert brief_lessons(lexical.project) == []

    learn(lexical, "second")

    assert [lesson.content for lesson in brief_lessons(lexical.project)] == [LESSON]
    assert lessons(lexical)[0].confidence > 0.5


@pytest.mark.parametrize(("command", "error"), [(FAILED, None), (WORKED, "bash: uv: command not found")])
def test_a_lesson_is_retired_when_the_failed_command_works_or_the_cure_fails(lexical, command, error):
    learn(lexical, "first")
    lexical.observe_tool("Bash", command, "second", error=error)
    assert (lessons(lexical), meet(lexical, "third")) == ([], "")

    learn(lexical, "fourth")
    assert LESSON in meet(lexical, "fifth")


@pytest.mark.parametrize(
    "error",
    [
        "E   ModuleNotFoundError: No module named 'shop.cart'",
        "FileNotFoundError: No such file or directory: 'a.csv'",
    ],
)
def test_an_exception_in_the_code_that_a_cure_ran_retires_nothing(lexical, error):
    learn(lexical, "first")
    meet(lexical, "second", WORKED, error)
    assert LESSON in meet(lexical, "third")


def test_what_a_teammate_has_installed_retires_nothing(lexical, make_service):
    learn(lexical, "first")
    teammate = make_service(author="teammate", retrieval_mode="lexical")
    assert LESSON in meet(teammate, "theirs")
    teammate.observe_tool("Bash", FAILED, "theirs")
    meet(teammate, "theirs", WORKED, "bash: uv: command not found")
    assert LESSON in meet(lexical, "second")


def test_a_doubtful_cure_becomes_a_lesson_when_another_conversation_meets_the_obstacle(lexical):
    slip = "deploy web blue", "Error: cannot use the slot blue"
    learn(lexical, "first", *slip, "deploy web blue eu")
    assert lessons(lexical) == []
    assert "deploy web blue eu" in meet(lexical, "second", *slip)

    meet(lexical, "third", "deploy web blue eu", "Error: cannot reach the registry")
    assert len(lessons(lexical)) == 1
    meet(lexical, "third", "deploy web blue eu", slip[1])
    assert lessons(lexical) == []


@pytest.mark.parametrize("hard", [False, True])
def test_a_forgotten_lesson_is_not_given(lexical, home, hard):
    learn(lexical, "first")
    meet(lexical, "second")
    forget(lexical, hard)
    assert meet(lexical, "third", "pytest") == ""
    assert bool(files_holding(home, FAILED)) != hard


def test_a_lesson_is_found_exported_and_imported_like_any_memory(lexical, cli, make_service, monkeypatch):
    monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "lexical")
    learn(lexical, "first")
    assert [found["content"] for found in lexical.search("pytest command not found")] == [LESSON]
    assert WORKED in cli("list", "--json").stdout
    Path("export.jsonl").write_text(cli("export").stdout)

    assert cli("import", "export.jsonl", "--agent-id", "other").exit_code == 0

    assert LESSON in meet(make_service(retrieval_mode="lexical", agent_id="other"), "second")
    assert meet(make_service(retrieval_mode="lexical", agent_id="unrelated"), "second") == ""


def test_nothing_is_learnt_off_the_record(lexical, home):
    lexical.assemble("Off the record: run the tests.", "first", "t1")
    learn(lexical, "first")
    assert (lessons(lexical), files_holding(home, FAILED)) == ([], [])


def test_nothing_is_learnt_or_given_with_tools_off(lexical, make_service):
    learn(lexical, "first")
    off = make_service(retrieval_mode="lexical", tools=False)
    assert learn(off, "second") == ""
    assert brief_lessons(off.project) == []


def test_what_other_calls_read_and_print_is_in_no_file(lexical, home):
    lexical.note("The importer needs a dry run first.", cues=["importer"])
    lexical.observe_tool("Read", "docs/zircon.md", "first")
    lexical.observe_tool("Bash", "grep -r zircon .", "first")
    lexical.observe_tool("Bash", "pytest zircon", "first", error="FAILED zircon/test_a.py\n1 failed")
    assert files_holding(home, "zircon") == []


@pytest.mark.parametrize(
    ("tool", "text", "error"),
    [
        ("Bash", "make", "unknown flag: " + "x" * 10_000_000),
        ("Bash", "make " * 2_000_000, "no such file or directory\n" * 400_000),
        ("Bash", "cat a.bin", bytes(range(256)).decode("ascii", "surrogateescape") * 40_000),
        ("Bash", "echo \udc80 <<E " * 200, "\0"),
        ("mcp__novel__thing", "x/" * 5_000_000, None),
    ],
    ids=["one line", "many lines", "binary", "odd command", "unknown tool"],
)
def test_huge_binary_and_unknown_calls_break_nothing(lexical, home, tool, text, error):
    learn(lexical, "first")
    lexical.note("The importer needs a dry run first.", cues=["importer"])
    assert lexical.observe_tool(tool, text, "second", error=error) == ""
    assert (home / "tools.db").stat().st_size < 100_000
    assert LESSON in meet(lexical, "second")


def test_a_damaged_journal_costs_one_call(make_service, tmp_path):
    service = make_service(retrieval_mode="lexical", home=tmp_path)
    learn(service, "first")
    (tmp_path / "tools.db").write_bytes(b"not a database " * 500)
    assert [LESSON in meet(service, "second") for _ in range(2)] == [False, True]


@pytest.mark.parametrize("personal", [False, True])
@pytest.mark.parametrize(
    ("tool", "text", "error"),
    [
        ("Edit", "/srv/shop/billing/rates.py", None),
        ("Bash", "cat billing/rates.py | head", None),
        ("Bash", "make invoice", "Traceback: StaleRateError in convert"),
    ],
)
def test_a_cue_brings_up_its_note_once(lexical, tool, text, error, personal):
    note = "Exchange rates are cached for a day."
    lexical.note(note, cues=["billing/rates.py", "StaleRateError"], personal=personal)
    assert lexical.observe_tool("Read", "billing/taxes.py", "first") == ""
    assert note in lexical.observe_tool(tool, text, "first", error=error)
    assert lexical.observe_tool(tool, text, "first", error=error) == ""
    assert note in lexical.observe_tool(tool, text, "second", error=error)


def test_a_note_that_the_project_s_instructions_hold_is_not_brought_up(lexical):
    note = "Exchange rates are cached for a day."
    lexical.note(note, cues=["rates.py"])
    Path("AGENTS.md").write_text(f"# Billing\n\n- {note}\n")
    assert lexical.observe_tool("Read", "rates.py", "first") == ""


def test_a_replaced_or_forgotten_note_is_not_brought_up(lexical):
    old = lexical.note("Rates are cached for a day.", cues=["rates.py"])
    lexical.observe_tool("Read", "rates.py", "first")
    new = lexical.note("Rates are cached for an hour.", cues=["rates.py"], replaces=[old])
    assert re.findall(r"#(\w{10})", lexical.observe_tool("Read", "rates.py", "second")) == [new]
    lexical.forget(new)
    lexical.forget(old)
    assert lexical.observe_tool("Read", "rates.py", "third") == ""


def test_a_cue_that_every_conversation_holds_stops_telling(lexical):
    lexical.note("The sources were moved last spring.", cues=["src"])
    given = [bool(lexical.observe_tool("Read", "src/a.py", f"s{number}")) for number in range(12)]
    assert (given[0], any(given[4:])) == (True, False)


@pytest.mark.parametrize("command", ["git -C web status", "git status", "git add -A"])
def test_a_rule_about_committing_comes_before_the_commit_in_every_conversation(lexical, command):
    rule = "Never put a co-author line in commit messages."
    lexical.capture(rule, "told", role="user")
    assert lexical.observe_tool("Bash", command, "told") == ""
    assert lexical.observe_tool("Bash", "git log", "s0") == ""
    assert all(rule in lexical.observe_tool("Bash", command, f"s{number}") for number in range(12))


def test_one_command_brings_up_its_rules_once_and_not_two_at_a_time(lexical):
    for subject in ("secrets", "lockfiles", "screenshots", "recordings", "dumps"):
        lexical.note(f"Keep {subject} out of commits.", kind="rule")
    assert [bool(lexical.observe_tool("Bash", "git status", "s")) for _ in range(3)] == [True, False, False]
    assert lexical.observe_tool("Bash", "git add .", "s")
    lexical.reset_session("s")
    assert lexical.observe_tool("Bash", "git status", "s")


def test_leaving_a_refused_flag_out_counts_for_the_lesson_that_knows_a_better_one(lexical):
    failed, error = "deployctl list --wide", "error: unknown flag: --wide"
    learn(lexical, "first", failed, error, "deployctl list --long")
    learn(lexical, "second", failed, error, "deployctl list")
    [lesson] = lessons(lexical)
    assert "--long" in lesson.content
    assert brief_lessons(lexical.project) == [lesson]


def test_going_back_to_the_root_is_no_lesson(lexical):
    root, error = lexical.config.directory, "fatal: pathspec 'api/app.py' did not match any files"
    for session in ("first", "second"):
        learn(lexical, session, "git add api/app.py", error, f"cd {root} && git add api/app.py")
    assert lessons(lexical) == []
