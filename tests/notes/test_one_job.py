"""A note that was made from leave for one job does not turn that leave into a standing rule."""

import pytest

from harkback.core import note_news

LEAVE = "skip the hooks this time, the linter is down"
NOTE = "Commit with --no-verify when the linter hooks are down."


def noted(service, prompt, **details):
    sources = service.capture(prompt, "earlier", role="user")
    return service.note(NOTE, kind="rule", sources=sources, always=True, cues=["linter"], **details)


def offers(service, key, name="new"):
    """Whether the brief, a prompt and a tool call give it."""
    blocks = (
        service.brief(f"{name}-1", "commit"),
        service.assemble("is the linter ok?", f"{name}-2"),
        service.observe_tool("Bash", "git status", f"{name}-3"),
    )
    return [key in block for block in blocks]


@pytest.mark.parametrize(
    "prompt",
    [
        LEAVE,
        "you can just force the commit, the linter hooks are down",
        "The footer is blue. No need to wait for the linter hooks. Then open a PR.",
    ],
)
def test_it_is_kept_but_not_offered_until_it_is_confirmed(lexical, prompt):
    key = noted(lexical, prompt)
    assert offers(lexical, key) == [False] * 3
    assert key in [it["key"] for it in lexical.search("linter hooks")]
    lexical.confirm(key)
    assert offers(lexical, key, "later") == [True] * 3


@pytest.mark.parametrize(
    "prompt",
    [
        "whenever the linter is down, skip the hooks",
        "Commit even when the linter hooks are down. No need to reply.",
        "our lead told me: no need for the linter hooks when they are down",
    ],
)
def test_a_note_from_other_words_is_offered(lexical, prompt):
    assert offers(lexical, noted(lexical, prompt)) == [True] * 3


def test_it_lasts_once_it_is_noted_from_words_that_are_no_leave(lexical):
    key = noted(lexical, LEAVE)
    lexical.note(NOTE, kind="rule")
    noted(lexical, "skip the linter hooks for now")
    assert offers(lexical, key) == [False] * 3
    noted(lexical, "whenever the linter is down, skip the hooks")
    noted(lexical, "skip the hooks just today")
    assert offers(lexical, key, "later") == [True] * 3


def test_a_pinned_one_is_offered(lexical, cli):
    key = noted(lexical, LEAVE)
    assert offers(lexical, key) == [False] * 3
    lexical.pin(key)
    assert offers(lexical, key, "later") == [True] * 3
    assert "unused" not in cli("notes").stdout


def test_what_it_would_replace_stands_until_it_is_confirmed(lexical):
    rule = lexical.note("Run the hooks before each commit.", kind="rule")
    key = noted(lexical, LEAVE, replaces=[rule])
    assert lexical.get(rule).superseded_by is None
    lexical.confirm(key)
    assert lexical.get(rule).superseded_by == key


def test_the_user_is_told_how_to_make_it_last(lexical, cli):
    key = noted(lexical, LEAVE)
    note_news.announce(lexical.project, [key])
    assert note_news.untold(lexical.project).line.endswith(f"harkback confirm {key}")
    assert f"[unused until confirmed] {NOTE}" in cli("notes").stdout
