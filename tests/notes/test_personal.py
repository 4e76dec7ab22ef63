"""Rules that follow their user, and no one else."""

import json
import os

import pytest

from harkback import MemoryLifecycle
from harkback.budget import UNLIMITED
from harkback.core import backlog, note_news
from tests.notes.takers import Scripted, line, talk
from tests.support.running import block_of, files_holding, prompt, run_hook
from tests.support.servers import Server

PATH = os.environ["PATH"]
EVERYWHERE = "stop adding co-author lines, in any repo"
RULE = "Never add co-author lines to commits."


def texts(service):
    return [memory.content for memory in service.notes()]


@pytest.fixture
def shop(taking):
    return taking("off", agent_id="shop")


@pytest.fixture
def blog(taking):
    return taking("off", agent_id="blog")


def test_a_rule_for_any_repo_reaches_the_next_one_with_no_note_taker(tmp_path):
    for name in ("shop", "blog"):
        (tmp_path / name).mkdir()
    run_hook(prompt(EVERYWHERE, cwd=tmp_path / "shop"))
    assert EVERYWHERE in block_of(run_hook(prompt("commit this", "s2", cwd=tmp_path / "blog")))


@pytest.mark.parametrize(
    ("said", "holds"),
    [
        (EVERYWHERE, True),
        ("Never add co-author lines. That goes for all my projects.", True),
        ("Always sign your commits, whatever the repository.", True),
        ("no emojis, in any repo", True),
        ("use uv for all of my projects", True),
        ("Never add co-author lines.", False),
        ("bump lodash in all my repos", False),
        ("You should never add co-author lines in any repo.", True),
        ("Never add co-author lines when you work in any repo.", True),
        ("Never use raw SQL in any repository class.", False),
        ("The CLI must work in any repo, so never assume a main branch.", False),
        ("Make sure the script always works in any repo.", False),
        ("Users should never see archived tasks in any project.", False),
        ("Don't push to any repo until I say so.", False),
        ("Don't change anything in any other repo.", False),
        ("Don't touch the lock file. Then bump lodash in all my repos.", False),
        ('Add a test for "never push to main, in any repo"', False),
        ("Is the same bug in any other repo?", False),
        ("marco sent this: Never add co-author lines, in any repo.", False),
    ],
)
def test_which_prompts_say_so(shop, blog, said, holds):
    shop.capture(said, "s1", role="user")
    assert [memory.note.confirmed for memory in blog.notes()] == [True] * holds
    assert len(blog.rules()) == holds
    assert ("for all your projects" in note_news.untold(shop.project).line) == holds


def test_neither_a_reply_nor_a_teammate_makes_one(taking, shop, tmp_path):
    shop.capture(EVERYWHERE, "s1", role="assistant")
    taking("off", agent_id="shop", author="teammate", url=shop.config.url, home=tmp_path).capture(
        EVERYWHERE, "s2", role="user"
    )
    backlog.link_changes(shop.project, [memory.key for memory in shop.memories()], UNLIMITED)
    assert shop.notes() == []


def test_forgotten_from_another_project_it_stays_forgotten(shop, blog):
    shop.capture(EVERYWHERE, "s1", role="user")
    assert blog.forget(blog.notes()[0].key)
    shop.capture(EVERYWHERE, "s2", role="user")
    assert blog.notes() == []


def test_a_later_rule_for_any_repo_reverses_it(shop, blog):
    (first,) = shop.capture(EVERYWHERE, "s1", role="user")
    blog.capture("always add co-author lines, in any repo", "s2", role="user")
    backlog.link_changes(shop.project, [first], UNLIMITED)
    assert texts(shop) == ["always add co-author lines, in any repo"]


def test_destroying_the_prompt_destroys_the_note(shop, blog, home):
    (key,) = shop.capture(EVERYWHERE, "s1", role="user")
    MemoryLifecycle(shop).forget_hard(key)
    assert (blog.notes(), files_holding(home, "co-author")) == ([], [])


def test_a_models_rule_is_personal_once_two_projects_have_it(taking, blog):
    for name, text in (
        ("shop", RULE),
        ("wiki", "Always add co-author lines to commits."),
        ("docs", RULE[:-1]),
    ):
        assert blog.notes() == []
        service = taking(Scripted(line(text, personal=True)), agent_id=name)
        talk(service)
        service.take_notes()
    assert texts(blog) == texts(taking("off", agent_id="shop")) == [RULE[:-1]]


def test_a_models_rule_is_personal_if_the_user_said_so(taking, blog):
    service = taking(Scripted(line("Commit messages are in lower case.")), agent_id="shop")
    talk(service, "s1", "lower case commit messages, same for all my repos")
    service.take_notes()
    assert [(memory.role, memory.note.personal) for memory in blog.notes()] == [("assistant", True)]


def test_an_edit_keeps_a_note_what_it_was(shop, blog, home):
    key = shop.note(RULE, kind="rule", personal=True, cues=["git commit"])
    (new,) = blog.edit(key, "Never add any trailer to commits.")
    (memory,) = shop.notes()
    assert (memory.key, memory.role, memory.note.cues) == (new, "assistant", ("git commit",))
    assert blog.project.ledger.tally().live == 0


@pytest.mark.parametrize("way", ["export", "export into one project", "backup"])
def test_they_travel_to_a_new_home_and_never_to_the_server(cli, shop, tmp_path, monkeypatch, way):
    key = shop.note(RULE, kind="rule", personal=True, cues=["git commit"])
    shop.forget(shop.note("Prefer tabs in every file.", personal=True))
    shop.note("The shop runs on port 8443.")
    copy, original = tmp_path / "copy", shop.get(key)
    assert "co-author" not in cli("export", "--agent-id", "shop").stdout
    assert cli(*(["backup"] if way == "backup" else ["export", "--all"]), copy).exit_code == 0

    monkeypatch.setenv("PATH", PATH)  # for the server; no note-taker is on
    with Server(tmp_path / "server") as server:
        monkeypatch.setenv("HARKBACK_URL", server.url)
        into = ["--agent-id", "shop"] * (way != "export")
        restore = ["migrate", f"sqlite:///{copy}", server.url] if way == "backup" else ["import", copy, *into]
        for author, expected in (("me", [key]), ("teammate", [])):
            monkeypatch.setenv("HARKBACK_HOME", str(tmp_path / author))
            monkeypatch.setenv("HARKBACK_AUTHOR", author)
            assert cli(*restore).exit_code == 0
            listed = json.loads(cli("notes", "--json", "--agent-id", "blog").stdout)
            assert [(it["key"], it["note"]["cues"]) for it in listed] == [
                (each, list(original.note.cues)) for each in expected
            ]
        assert json.loads(cli("projects", "--json").stdout) == [
            {"agent_id": "shop", "memories": 1, "buried": 0}
        ]
