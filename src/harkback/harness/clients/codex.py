"""Codex CLI: Claude Code's hooks, in hooks.json, each of which the user has to trust."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from harkback.harness import places
from harkback.harness.adapter import Adapter, command_hook_output, tool_call
from harkback.harness.calls import FAILED, Ending, exited, shortened, subject, text_of
from harkback.harness.client import Client, Files, Problem
from harkback.harness.clients import claude_code
from harkback.harness.complaints import has_failed
from harkback.harness.fields import Fields
from harkback.harness.launch import NAME, Launch
from harkback.harness.settings.entries import Entry
from harkback.harness.settings.files import SettingsFile
from harkback.harness.settings.tree import Route, value_at
from harkback.harness.transcripts import latest_lines
from harkback.records.turns import TurnEvent

_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "PostToolUse")
_EXIT_CODE = re.compile(rb'"exit_code":\s*(-?\d{1,12})')  # within a string, the quotes would be escaped


def _events(payload: Fields) -> Iterator[TurnEvent]:
    if payload.text("hook_event_name") != "PostToolUse":
        yield from claude_code.conversation_events(payload)
        return
    # A subagent's turn id is its own, and says nothing of the turn that it works for.
    session_id, agent = payload.identifier("session_id"), payload.identifier("agent_id")
    turn_id = None if agent else payload.identifier("turn_id")
    tool, command = payload.text("tool_name"), subject(payload.values.get("tool_input"))
    yield from tool_call(session_id, tool, command, _ending(payload, command), turn_id=turn_id, agent=agent)


def _ending(payload: Fields, command: str) -> Ending | None:
    """Codex gives a hook no exit code. Its transcript has it; without one, the output has to tell."""
    response = payload.values.get("tool_response")
    if isinstance(response, dict) and response.get("isError"):
        return Ending(text_of(response.get("content")) or FAILED)
    if payload.text("tool_name") != "Bash":
        return Ending()
    output, call_id = shortened(text_of(response)), payload.identifier("tool_use_id")
    for line in latest_lines(payload.folder("transcript_path"), f'"{call_id}"'):
        if code := _EXIT_CODE.search(line):
            return exited(int(code[1]), output)
    return Ending(output if has_failed(command, output) else None)


def _recognises(payload: Fields) -> bool:
    return payload.text("hook_event_name") in _EVENTS


def _hooks(folder: Path, launch: Launch) -> SettingsFile:
    return SettingsFile(folder / "hooks.json", "json", [launch.command_hook(name) for name in _EVENTS])


def _files(folder: Path, launch: Launch) -> Files:
    # Hooks inherit these two, and Codex passes them on to a server that names them.
    server = {**launch.server, "env_vars": ["HARKBACK_AGENT_ID", "HARKBACK_URL"]}
    return [
        _hooks(folder, launch),
        SettingsFile(folder / "config.toml", "toml", [Entry(("mcp_servers", NAME), server)]),
    ]


def _obstacles(folder: Path, launch: Launch) -> Iterator[Problem]:
    hooks, config = _hooks(folder, launch), SettingsFile(folder / "config.toml", "toml")
    defined, settings = hooks.read(), config.read()
    if value_at(settings, "features", "hooks") is False:
        yield Problem("Codex has all hooks turned off", f"Remove `hooks = false` from {config.path}.")
    routes = [route for entry in hooks.entries if (route := entry.find(defined))]
    untrusted = [
        str(route[1])
        for route in routes
        if not _is_trusted(hooks.path, route, value_at(defined, *route), settings)
    ]
    if untrusted:
        yield Problem(
            f"Codex skips Harkback's hooks until you trust them: {', '.join(untrusted)}",
            "Start Codex, type /hooks and trust those that run harkback-hook.",
        )


def _is_trusted(file: Path, route: Route, handler: dict[str, object], settings: object) -> bool:
    """Codex keeps a hash of each trusted hook under its position, so any change to the hook voids it."""
    _, event, group, _, position = route
    event = re.sub("(?<=.)(?=[A-Z])", "_", str(event)).lower()
    identity = {"event_name": event, "hooks": [{"async": False, **handler}]}
    written = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = f"sha256:{hashlib.sha256(written.encode(errors='replace')).hexdigest()}"
    paths = (file, file.parent.resolve() / file.name)
    states = (value_at(settings, "hooks", "state", f"{path}:{event}:{group}:{position}") for path in paths)
    return any(
        value_at(state, "trusted_hash") == digest and value_at(state, "enabled") is not False
        for state in states
    )


CLIENT = Client(
    name="codex",
    title="Codex",
    program="codex",
    adapter=Adapter(recognises=_recognises, events=_events, output=command_hook_output),
    folder=lambda environ: places.folder(environ, "CODEX_HOME", ".codex"),
    files=_files,
    server_files=lambda folder, environ: [*claude_code.plugin_servers(environ), folder / "config.toml"],
    obstacles=_obstacles,
)
