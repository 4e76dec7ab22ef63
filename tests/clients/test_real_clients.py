"""Each client as its users get it, wired by `harkback install`, talking to a mock model."""

import json
import os

import pytest

from tests.clients.workstation import REPOSITORY

pytestmark = [pytest.mark.clients, pytest.mark.timeout(1500)]

FACT = "The staging database listens on port 6543 and is called heron."
QUESTION = "Which port does the staging database listen on?"
ANSWER = "Backups of the billing ledger are kept in the Lisbon bucket for ninety days."
SECOND_QUESTION = "Where are backups of the billing ledger kept?"
UNRELATED = "Write a haiku about cats."


def contents(workstation):
    return sorted((memory["role"], memory["content"]) for memory in workstation.memories())


def wiring_of(workstation, name):
    wirings = json.loads(workstation.harkback("doctor", "--json"))["harnesses"]
    return next((wiring["installed"], wiring["problems"]) for wiring in wirings if wiring["harness"] == name)


@pytest.mark.parametrize(
    ("teller", "name"),
    [
        ("codex", "claude-code"),
        ("claude-code", "codex"),
        ("claude-code", "hermes"),
        pytest.param("claude-code", "openclaw", marks=pytest.mark.slow),
        pytest.param("claude-code", "gemini", marks=pytest.mark.slow),
        pytest.param("claude-code", "opencode", marks=pytest.mark.slow),
    ],
)
def test_a_client_recalls_what_another_was_told_and_keeps_its_own_turn(workstation, teller, name):
    workstation.install(teller)
    workstation.install(name)
    workstation.say(teller, FACT)

    assert workstation.say(name, QUESTION, reply=ANSWER).count(FACT) == 1

    assert contents(workstation) == [("assistant", ANSWER), ("user", FACT), ("user", QUESTION)]
    assert wiring_of(workstation, name) == (True, [])


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_a_new_conversation_gets_a_fact_only_when_it_bears_on_the_prompt(workstation, name):
    workstation.install(name)
    workstation.say(name, FACT)

    assert FACT not in workstation.say(name, UNRELATED)
    assert FACT in workstation.say(name, QUESTION)


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_a_client_answers_while_the_store_is_broken(workstation, name):
    workstation.install(name)
    workstation.memory.mkdir(exist_ok=True)
    (workstation.memory / "memory.db").write_bytes(b"not a database " * 500)

    for _ in range(2):
        assert QUESTION in workstation.say(name, QUESTION, reply=ANSWER)

    assert "not a database" in (workstation.memory / "failures.log").read_text()


@pytest.mark.parametrize("name", ["claude-code", "codex", pytest.param("gemini", marks=pytest.mark.slow)])
def test_a_client_answers_after_the_package_is_removed(workstation, name):
    workstation.install(name)
    hidden = workstation.scripts.rename(workstation.scripts.with_name("removed"))
    try:
        assert QUESTION in workstation.say(name, QUESTION, reply=ANSWER)
    finally:
        hidden.rename(workstation.scripts)


def test_claude_code_gets_a_fact_once_and_again_after_compaction(workstation):
    workstation.install("claude-code")
    workstation.harkback("remember", FACT)
    workstation.say("claude-code", QUESTION)

    assert workstation.say("claude-code", QUESTION, "--continue").count(FACT) == 1

    workstation.client("claude-code", "--print", "--continue", "/compact")
    workstation.say("claude-code", "Once more, the port of the staging database?", "--continue")
    messages = json.dumps(workstation.model.requests[-1]["messages"])
    assert FACT in messages.partition("Once more")[2]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("claude-code", ["--allowedTools", "mcp__harkback"]),
        (
            "codex",
            [
                "-c",
                "mcp_servers.harkback.required=true",
                "-c",
                "mcp_servers.harkback.startup_timeout_sec=120",
            ],
        ),
    ],
)
def test_a_client_calls_memory_search(workstation, name, options):
    workstation.install(name)
    workstation.harkback("remember", FACT)
    workstation.model.tool_call = ("memory_search", {"query": "staging database port"})

    workstation.say(name, UNRELATED, *options)

    before_the_call, with_its_result = (json.dumps(request) for request in workstation.model.requests[-2:])
    assert with_its_result.count(FACT) > before_the_call.count(FACT)


def test_the_plugin_works_alone_and_doubles_nothing_beside_the_hooks(workstation):
    workstation.add_client("claude-code")
    workstation.environment["PATH"] += os.pathsep + str(workstation.scripts)
    workstation.environment |= {"HARKBACK_HOME": str(workstation.memory), "HF_HOME": os.environ["HF_HOME"]}
    workstation.client("claude-code", "plugin", "marketplace", "add", REPOSITORY)
    workstation.client("claude-code", "plugin", "install", "harkback@harkback")
    workstation.say("claude-code", FACT)
    assert contents(workstation) == [("user", FACT)]

    workstation.harkback("install", "claude-code")
    assert workstation.say("claude-code", QUESTION, reply=ANSWER).count(FACT) == 1

    assert contents(workstation) == [("assistant", ANSWER), ("user", FACT), ("user", QUESTION)]


def test_doctor_agrees_with_codex_on_whether_the_hooks_are_trusted(workstation):
    workstation.add_client("codex")
    workstation.harkback("remember", FACT)
    assert "/hooks" in workstation.harkback("install", "codex")
    assert FACT not in workstation.say("codex", QUESTION)
    assert "/hooks" in workstation.harkback("doctor", check=False)

    workstation.trust_codex_hooks()
    assert "/hooks" not in workstation.harkback("doctor")


@pytest.mark.slow
def test_hermes_keeps_its_other_provider_and_gets_shell_hooks(workstation):
    workstation.add_client("hermes")
    with (workstation.home / ".hermes/config.yaml").open("a") as config:
        config.write("memory:\n  provider: holographic\n")
    workstation.harkback("remember", FACT)
    assert "--accept-hooks" in workstation.harkback("install", "hermes")

    assert FACT in workstation.say("hermes", QUESTION, "--accept-hooks", reply=ANSWER)

    assert ("assistant", ANSWER) in contents(workstation)
    assert wiring_of(workstation, "hermes") == (True, [])
