"""Codex CLI: Claude Code's hooks, in hooks.json, each of which the user has to trust."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harkback.harness import places
from harkback.harness.client import Client, Files, Problem
from harkback.harness.clients import claude_code
from harkback.harness.fields import Fields
from harkback.harness.launch import NAME, Launch
from harkback.harness.settings.entries import Entry
from harkback.harness.settings.files import SettingsFile
from harkback.harness.settings.tree import Route, value_at


def _recognises(payload: Fields) -> bool:
    return payload.text("hook_event_name") in claude_code.EVENTS


def _hooks(folder: Path, launch: Launch) -> SettingsFile:
    return SettingsFile(
        folder / "hooks.json", "json", [launch.command_hook(name) for name in claude_code.EVENTS]
    )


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
    if not all(_is_trusted(hooks.path, route, value_at(defined, *route), settings) for route in routes):
        yield Problem(
            "Codex skips Harkback's hooks until you trust them",
            "Start Codex, type /hooks and trust the three that run harkback-hook.",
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
    adapter=replace(claude_code.CLIENT.adapter, recognises=_recognises),
    folder=lambda environ: places.folder(environ, "CODEX_HOME", ".codex"),
    files=_files,
    obstacles=_obstacles,
)
