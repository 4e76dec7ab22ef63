"""Tool calls through the real hook program."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.hook.conftest import start_warm  # noqa: F401
from tests.lessons.test_observing import ERROR, FAILED, LESSON, WORKED, learn, lessons
from tests.support.running import block_of, command, run_hook

AT_ONCE = 50
REPORT_IMPORTS = """
import os, sys
from harkback.hook import cold, wire
request = wire.Request(dict(os.environ), os.getcwd(), None, sys.stdin.buffer.read(), "nonce")
cold.run(request, float("inf"), lambda answer: True, hung=False)
print(*sys.modules)
"""


@pytest.fixture(autouse=True)
def _keywords_only(monkeypatch):
    monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "lexical")


def test_the_hook_learns_with_relative_paths_and_answers_an_agent_and_its_subagent(lexical):
    script = lexical.config.directory / "bin/check"
    denied = f"bash: {script}: Permission denied"
    assert run_hook(command(f"{script} all", denied)) + run_hook(command(f"sh {script} all")) == ""

    again = command(f"{script} all", denied, session="s2")
    blocks = [block_of(run_hook(payload)) for payload in (again, again | {"agent_id": "a1"}, again)]

    assert ["`sh bin/check all` worked" in block for block in blocks] == [True, True, False]
    assert str(script) not in blocks[0]


def test_a_failure_that_a_pipe_hides_is_no_cure_and_gets_its_lesson(lexical):
    def piped(text, printed, session="s1"):
        response = {"tool_response": {"stdout": printed, "stderr": ""}}
        return run_hook(command(f"{text} 2>&1 | tail -20", session=session) | response)

    run_hook(command(FAILED, ERROR))
    piped(f"python3 -m {FAILED}", "/usr/bin/python3: No module named pytest")
    assert lessons(lexical) == []
    run_hook(command(WORKED))
    assert f"`{WORKED}` worked" in block_of(piped(FAILED, "bash: pytest: command not found", "s2"))


def test_a_cold_hook_loads_no_model_and_a_quiet_one_writes_nothing_to_the_store(lexical, monkeypatch, home):
    monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "hybrid")
    learn(lexical, "first")

    def imported(payload):
        run = [sys.executable, "-c", REPORT_IMPORTS]
        return subprocess.run(run, input=json.dumps(payload), capture_output=True, text=True).stdout.split()

    def store():
        return [(home / name).read_bytes() for name in ("memory.db", "memory.db-wal")]

    before, quiet = store(), imported(command("ls -la"))
    assert ("harkback.core.tools" in quiet, "numpy" in quiet, store() == before) == (True, False, True)
    for payload in (command(FAILED, ERROR), command(WORKED)):
        modules = imported(payload)
        assert ("harkback.core.tools" in modules, "onnxruntime" in modules) == (True, False)


@pytest.mark.parametrize("is_warm", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_fifty_hooks_at_once_lose_no_lesson(lexical, start_warm, is_warm):  # noqa: F811
    if is_warm:
        start_warm()
    programs = [f"tool{number:02}" for number in range(AT_ONCE)]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(lambda name: run_hook(command(f"{name} run", f"{name}: command not found")), programs))
        list(pool.map(lambda name: run_hook(command(f"npx {name} run")), programs))

    assert sorted(each.lesson.worked for each in lessons(lexical)) == [f"npx {name} run" for name in programs]
    assert lexical.log_tail() == []


def test_where_a_call_cannot_be_answered_the_lesson_comes_with_the_next_prompt(lexical):
    learn(lexical, "first")

    def send(name, run, **event):
        context = {"sessionId": "s2", "runId": run, "workspaceDir": str(lexical.config.directory)}
        return run_hook({"hook_event_name": name, "ctx": context, "event": event}, "--harness", "openclaw")

    result = {"content": [{"type": "text", "text": ERROR}], "details": {"exitCode": 127}}
    assert send("after_tool_call", "r1", toolName="exec", params={"command": FAILED}, result=result) == ""
    assert send("before_prompt_build", "r2", prompt="Carry on.").count(LESSON) == 1
