import json
import os
import time
import tomllib

import pytest

from harkback.cli import note_taker
from harkback.core import editing, note_news, noting
from harkback.errors import HarkbackError
from harkback.records.memory import DAY
from tests.notes.takers import CORRECTION, REPLY, RULE, talk
from tests.support.running import files_holding
from tests.transfer.histories import write_history


@pytest.fixture
def listed(cli):
    return lambda *options: json.loads(cli("notes", "--json", *options).stdout)


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(note_taker, "at_terminal", lambda: True)


def setting(home):
    return tomllib.loads(path.read_text("utf-8-sig")) if (path := home / "config.toml").exists() else {}


def test_remembering_listing_and_confirming(cli, listed, lexical):
    agents = lexical.note("Use \x1b[31mpnpm here.", kind="rule")
    cli("remember", "We chose Postgres for its row locks.", "--kind", "Decision", "--cue", "db.py", "--pin")
    cli("remember", "Never add co-author lines.", "--personal", "--tag", "git")
    cli("remember", "Staging is stg-3.")
    cli("remember", "A text of\ntwo lines is no note.")

    assert cli("notes", "--markdown").stdout == (
        "## Rules\n\n- Never add co-author lines. (personal)\n- Use pnpm here. (unconfirmed)\n\n"
        "## Decisions\n\n- We chose Postgres for its row locks.\n\n## Facts\n\n- Staging is stg-3.\n"
    )
    decision = next(it for it in listed() if it["note"]["kind"] == "decision")
    assert (decision["note"]["cues"], decision["pinned"]) == (["db.py"], True)
    (personal,) = listed("--agent-id", "elsewhere")
    assert personal["tags"] == ["git"]
    assert "personal" in cli("show", personal["key"], "--agent-id", "elsewhere").stdout
    assert cli("confirm", f"#{agents}").exit_code == 0
    assert "unconfirmed" not in cli("notes").stdout
    assert cli("confirm", "aaaaaaaaaa").exit_code == 1


def test_a_later_remark_supersedes_a_note_and_an_edit_keeps_one(cli, listed):
    cli("remember", "The gateway port is 8443.")
    cli("remember", "The gateway port is now 9443.", "--cue", "gateway.conf")
    (note,) = listed()
    cli("edit", note["key"], "The gateway port is now 9444.")
    assert [(it["content"], it["note"]["cues"]) for it in listed()] == [
        ("The gateway port is now 9444.", ["gateway.conf"])
    ]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["word " * 80, "--personal"], 1),
        (["x y", "--kind", "wish"], 2),
        (["x y", "--rule", "--kind", "fix"], 2),
    ],
)
def test_a_bad_note_is_refused_whole(cli, lexical, arguments, status):
    assert (cli("remember", *arguments).exit_code, lexical.memories(), lexical.notes()) == (status, [], [])


def test_the_agents_tool_proposes_and_the_user_is_told(cli, lexical):
    project = lexical.project
    (rule,) = json.loads(cli("remember", "Always branch off develop.", "--json").stdout)["keys"]
    key = noting.from_tool(
        project, "Start work from main, in every repo.", "rule", ["git switch"], [f"#{rule}"]
    )

    assert key in note_news.untold(project).line
    assert f"[unconfirmed] [personal once confirmed] [replaces {rule} once confirmed]" in cli("notes").stdout
    assert [memory.key for memory in lexical.rules()] == [rule]
    lexical.forget(key)
    for text, replaces in (("Start work from main, in every repo.", []), ("x " * 200, []), (RULE, ["nokey"])):
        with pytest.raises(HarkbackError):
            noting.from_tool(project, text, "rule", [], replaces)


@pytest.mark.parametrize("ended_by", ["assistant", "user", "time"])
def test_the_agent_stores_nothing_while_a_turn_is_off_the_record(lexical, make_service, home, ended_by):
    project = lexical.project
    lexical.capture("off the record: I am leaving in May", "s1", role="user")
    with pytest.raises(HarkbackError, match="off the record"):
        noting.from_tool(project, "The user is leaving in May.", "fact", [], [])
    with pytest.raises(HarkbackError, match="off the record"):
        editing.save_from_tool(project, "The user is leaving in May.", 0.5)
    assert files_holding(home, "leaving") == []
    assert noting.from_tool(make_service(agent_id="other").project, RULE, "rule", [], [])

    if ended_by == "time":
        for path in (home / "turns").iterdir():
            os.utime(path, (time.time() - DAY,) * 2)
    else:
        lexical.capture("Back to the invoice export.", "s1", role=ended_by)
    assert noting.from_tool(project, RULE, "rule", [], [])


def test_the_user_is_told_that_confirming_ends_a_personal_note_everywhere(cli, lexical):
    rule = lexical.note("Use pnpm, never npm.", kind="rule", personal=True)
    key = noting.from_tool(lexical.project, "This repo uses npm.", "rule", [], [rule])
    assert f"[replaces {rule} (in all your projects) once confirmed]" in cli("notes").stdout
    assert f"{rule} has ended in all your projects" in cli("confirm", key).stdout


def test_taking_notes_on_request(cli, listed, make_service, chat, monkeypatch):
    talk(make_service(clock=lambda: time.time() - 30 * DAY), "old", "the walrus build needs eight gigabytes")
    talk(make_service(clock=time.time))
    since = ["--since", time.strftime("%Y-%m-%d", time.localtime(time.time() - DAY))]
    assert "--note-taker" in cli("notes", "take").stderr
    monkeypatch.setenv("HARKBACK_NOTE_TAKER", chat.url)

    assert "2 conversations in 2 calls" in cli("notes", "take", "--dry-run").stdout
    planned = json.loads(cli("notes", "take", "--dry-run", "--json", *since).stdout)["requests"]
    assert chat.calls == []
    chat.status = 401
    assert (cli("notes", "take", *since).exit_code, cli("doctor").exit_code) == (1, 1)
    chat.status = 200
    assert RULE in cli("notes", "take", *since).stdout

    assert [call["messages"][0]["content"] for call in chat.calls] == planned * 2
    doctor = cli("doctor")
    assert (doctor.exit_code, "today 2 calls (1 failed)" in doctor.stdout) == (0, True)


def test_without_a_terminal_the_answer_is_no(cli, claude, home):
    assert "--note-taker claude-code" in cli("install", "claude-code", input="y\n").stdout
    assert setting(home) == {}


@pytest.mark.parametrize(("answer", "chosen"), [("y\n", "claude-code"), ("\n", "off")])
def test_install_asks_once_and_says_what_goes_where(cli, claude, home, terminal, answer, chosen):
    asked = cli("install", "claude-code", input=answer).stdout
    assert all(words in asked for words in ("prompts and final replies", "Anthropic", "200,000", "[y/N]"))
    assert setting(home) == {"note_taker": chosen}
    assert "[y/N]" not in cli("install", "claude-code").stdout
    assert claude.calls == []


def test_the_option_edits_one_line_of_the_settings(cli, home):
    home.mkdir()
    before = '\ufeff# mine\r\nNote_Taker = "off"\r\nmax_items = 3\r\n'.encode()
    (home / "config.toml").write_bytes(before)
    refused = cli("install", "--note-taker", "https://me:hunter2@127.0.0.1/v1")
    cli("install", "--note-taker", "codex", "--dry-run")
    assert (refused.exit_code, "hunter2" in refused.stderr) == (2, False)
    assert (home / "config.toml").read_bytes() == before

    assert "OpenAI" in cli("install", "--note-taker", "Codex").stdout
    assert (home / "config.toml").read_bytes() == before.replace(b"off", b"codex")


@pytest.mark.parametrize(("answer", "calls"), [(None, 0), ("n\n", 0), ("y\n", 1)])
def test_import_offers_notes_on_recent_history(cli, chat, monkeypatch, answer, calls):
    monkeypatch.setenv("HARKBACK_NOTE_TAKER", chat.url)
    monkeypatch.setattr(note_taker, "at_terminal", lambda: answer is not None)
    for session, days in (("new", 1), ("old", 40)):
        said = [f"{CORRECTION} ({session})", REPLY]
        write_history("claude-code", said, session=session, start=time.time() - days * DAY)

    printed = cli("import", "claude-code", input=answer).stdout

    assert ("1 conversation of the last 14 days" in printed, len(chat.calls)) == (True, calls)
