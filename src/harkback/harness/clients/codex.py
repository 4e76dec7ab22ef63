"""Codex CLI: Claude Code's hooks, in hooks.json, each of which the user has to trust."""

from dataclasses import replace

from harkback.harness.client import Client
from harkback.harness.clients import claude_code
from harkback.harness.fields import Fields


def _recognises(payload: Fields) -> bool:
    return payload.text("hook_event_name") in claude_code.EVENTS


CLIENT = Client(
    name="codex", title="Codex", adapter=replace(claude_code.CLIENT.adapter, recognises=_recognises)
)
