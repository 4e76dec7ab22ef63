"""Claude Code: command hooks in settings.json."""

from collections.abc import Iterator
from pathlib import Path

from harkback.harness import places
from harkback.harness.adapter import Adapter, command_hook_output, prompt, reply, reset
from harkback.harness.client import Client, Files, Problem
from harkback.harness.fields import Fields
from harkback.harness.launch import NAME, Launch
from harkback.harness.settings.entries import Entry
from harkback.harness.settings.files import SettingsFile
from harkback.harness.settings.tree import value_at
from harkback.records.turns import TurnEvent

EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")


def read_event(payload: Fields) -> TurnEvent | None:
    session_id = payload.identifier("session_id")
    turn_id = payload.identifier("prompt_id") or payload.identifier("turn_id")
    if "agent_id" in payload:  # a subagent's events carry the session id of its parent
        return None
    match payload.text("hook_event_name"):
        case "UserPromptSubmit":
            return prompt(session_id, payload.text("prompt"), turn_id=turn_id)
        case "Stop":
            return reply(session_id, payload.text("last_assistant_message"), turn_id=turn_id)
        case "SessionStart" if payload.text("source") in ("compact", "clear"):
            return reset(session_id)
        case "PreCompact" | "PostCompact":
            return reset(session_id)
    return None


def _recognises(payload: Fields) -> bool:
    return payload.text("hook_event_name") in EVENTS and "turn_id" not in payload


def _files(folder: Path, launch: Launch) -> Files:
    state = places.folder(launch.environ, "CLAUDE_CONFIG_DIR") / ".claude.json"
    return [
        SettingsFile(folder / "settings.json", "json", [launch.command_hook(event) for event in EVENTS]),
        SettingsFile(state, "json", [Entry(("mcpServers", NAME), {"type": "stdio", **launch.server})]),
    ]


def _obstacles(folder: Path, launch: Launch) -> Iterator[Problem]:
    settings = SettingsFile(folder / "settings.json", "json")
    if settings.read().get("disableAllHooks") is True:
        yield Problem("Claude Code has all hooks turned off", f"Remove disableAllHooks from {settings.path}.")


def _has_own_plugin(folder: Path) -> bool:
    settings = SettingsFile(folder / "settings.json", "json").read()
    return value_at(settings, "enabledPlugins", f"{NAME}@{NAME}") is True


CLIENT = Client(
    name="claude-code",
    title="Claude Code",
    program="claude",
    adapter=Adapter(recognises=_recognises, event=read_event, output=command_hook_output("UserPromptSubmit")),
    folder=lambda environ: places.folder(environ, "CLAUDE_CONFIG_DIR", ".claude"),
    files=_files,
    obstacles=_obstacles,
    has_own_plugin=_has_own_plugin,
    note=f"Claude Code asks before it calls a memory tool. To allow them, add mcp__{NAME} in /permissions.",
)
