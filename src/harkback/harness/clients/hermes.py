"""Hermes: a memory provider that sends what Hermes's own shell hooks would."""

from collections.abc import Iterator
from pathlib import Path

from harkback.harness import places
from harkback.harness.adapter import Adapter, plugin_output, prompt, reply, reset
from harkback.harness.client import Client, Files, Problem
from harkback.harness.fields import Fields
from harkback.harness.launch import NAME, TIMEOUT_SECONDS, Launch
from harkback.harness.settings.entries import Entry, ListItem
from harkback.harness.settings.files import SettingsFile
from harkback.harness.settings.tree import list_at, value_at
from harkback.records.turns import TurnEvent

_EVENTS = ("pre_llm_call", "post_llm_call", "on_session_reset")


def _read_event(payload: Fields) -> TurnEvent | None:
    session_id, extra = payload.identifier("session_id"), payload.child("extra")
    turn_id, platform = extra.identifier("turn_id"), extra.text("platform")
    if platform == "subagent":
        return None
    match payload.text("hook_event_name"):
        case "pre_llm_call":
            return prompt(
                session_id, extra.content("user_message"), turn_id=turn_id, from_user=platform != "cron"
            )
        case "post_llm_call":
            return reply(session_id, extra.content("assistant_response"), turn_id=turn_id)
        case "on_session_reset":
            return reset(session_id)
    return None


def _recognises(payload: Fields) -> bool:
    return payload.text("hook_event_name") in _EVENTS


def _has_other_provider(settings: object) -> bool:
    """Hermes runs one provider at a time. Beside another we use its shell hooks, which need consent."""
    return value_at(settings, "memory", "provider") not in (None, "", NAME)


def _shell_hook(launch: Launch) -> str:
    return f"env {launch.hook_line}"  # despite the name, no shell is involved


def _files(folder: Path, launch: Launch) -> Files:
    hook = {"command": _shell_hook(launch), "timeout": TIMEOUT_SECONDS}
    entries = [
        Entry(("memory", "provider"), NAME, wanted=lambda settings: not _has_other_provider(settings)),
        *(ListItem(("hooks", event), hook, _has_other_provider, is_ours=launch.is_hook) for event in _EVENTS),
        # Otherwise Hermes gives the model four more tools, for resources and prompts that we do not have.
        Entry(("mcp_servers", NAME), launch.server | {"tools": {"resources": False, "prompts": False}}),
    ]
    return [
        launch.plugin(folder / "plugins" / NAME, {"__init__.py": "hermes.py"}),
        SettingsFile(folder / "config.yaml", "yaml", entries),
    ]


def _obstacles(folder: Path, launch: Launch) -> Iterator[Problem]:
    settings = SettingsFile(folder / "config.yaml", "yaml").read()
    if not _has_other_provider(settings) or settings.get("hooks_auto_accept") is True:
        return
    approvals = list_at(SettingsFile(folder / "shell-hooks-allowlist.json", "json").read(), "approvals")
    approved = [
        value_at(item, "event") for item in approvals if value_at(item, "command") == _shell_hook(launch)
    ]
    if not all(event in approved for event in _EVENTS):
        yield Problem(
            "Hermes has another memory provider, and skips Harkback's shell hooks until you accept them",
            "Run `hermes chat --accept-hooks` once.",
        )


CLIENT = Client(
    name="hermes",
    title="Hermes",
    program="hermes",
    adapter=Adapter(recognises=_recognises, event=_read_event, output=plugin_output),
    folder=lambda environ: places.folder(environ, "HERMES_HOME", ".hermes"),
    files=_files,
    obstacles=_obstacles,
)
