"""Claude Code: command hooks in settings.json."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from harkback.harness import places
from harkback.harness.adapter import Adapter, command_hook_output, prompt, reply, reset, tool_call
from harkback.harness.calls import FAILED, Ending, subject, text_of
from harkback.harness.client import Client, Files, Problem
from harkback.harness.fields import Fields
from harkback.harness.launch import NAME, Launch
from harkback.harness.settings.entries import Entry
from harkback.harness.settings.files import SettingsFile
from harkback.harness.settings.tree import value_at
from harkback.records.turns import TurnEvent

EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "PostToolUse", "PostToolUseFailure")
_HUMAN_SOURCES = ("", "user", "sdk")  # the others are wake-ups, timers and messages from elsewhere


def conversation_events(payload: Fields) -> Iterator[TurnEvent]:
    """All but tool calls. Codex reports these in the same way."""
    session_id = payload.identifier("session_id")
    turn_id = payload.identifier("prompt_id") or payload.identifier("turn_id")
    if "agent_id" in payload:  # a subagent's events carry the session id of its parent
        return
    match payload.text("hook_event_name"):
        case "UserPromptSubmit":
            from_user = payload.text("source") in _HUMAN_SOURCES
            yield prompt(session_id, payload.text("prompt"), turn_id=turn_id, from_user=from_user)
        case "Stop":
            yield reply(session_id, payload.text("last_assistant_message"), turn_id=turn_id)
        case "SessionStart" if payload.text("source") in ("compact", "clear"):
            yield reset(session_id)
        case "PreCompact" | "PostCompact":
            yield reset(session_id)


def ending_of(result: object, error: str | None) -> Ending | None:
    fields = result if isinstance(result, dict) else {}
    if fields.get("interrupted") or fields.get("backgroundTaskId"):
        return None
    return Ending(error) if error else Ending(output=text_of([fields.get("stdout"), fields.get("stderr")]))


def _events(payload: Fields) -> Iterator[TurnEvent]:
    name = payload.text("hook_event_name")
    if not name.startswith("PostToolUse"):
        yield from conversation_events(payload)
    elif not payload.flag("is_interrupt"):
        error = None if name == "PostToolUse" else payload.text("error") or FAILED
        yield from tool_call(
            payload.identifier("session_id"),
            payload.text("tool_name"),
            subject(payload.values.get("tool_input")),
            ending_of(payload.values.get("tool_response"), error),
            turn_id=payload.identifier("prompt_id"),
            agent=payload.identifier("agent_id"),
        )


def _recognises(payload: Fields) -> bool:
    return payload.text("hook_event_name") in EVENTS and "turn_id" not in payload


def _state(environ: Mapping[str, str]) -> Path:
    return places.folder(environ, "CLAUDE_CONFIG_DIR") / ".claude.json"


def _files(folder: Path, launch: Launch) -> Files:
    # Unless it is told, the shell on Windows depends on whether Git Bash is there.
    shell = {"shell": "powershell"} if places.on_windows() else {}
    server = Entry(("mcpServers", NAME), {"type": "stdio", **launch.server})
    return [
        SettingsFile(
            folder / "settings.json", "json", [launch.command_hook(event, options=shell) for event in EVENTS]
        ),
        SettingsFile(_state(launch.environ), "json", [server]),
    ]


def plugin_servers(environ: Mapping[str, str]) -> list[Path]:
    """The list of the marketplace plugin whose hook is running."""
    return [Path(root, ".mcp.json")] if (root := environ.get("CLAUDE_PLUGIN_ROOT")) else []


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
    adapter=Adapter(recognises=_recognises, events=_events, output=command_hook_output),
    folder=lambda environ: places.folder(environ, "CLAUDE_CONFIG_DIR", ".claude"),
    files=_files,
    server_files=lambda folder, environ: [*plugin_servers(environ), _state(environ)],
    obstacles=_obstacles,
    has_own_plugin=_has_own_plugin,
    note=f"Claude Code asks before it calls a memory tool. To allow them, add mcp__{NAME} in /permissions.",
)
