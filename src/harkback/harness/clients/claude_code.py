"""Claude Code: command hooks in settings.json."""

from harkback.harness.adapter import Adapter, command_hook_output, prompt, reply, reset
from harkback.harness.client import Client
from harkback.harness.fields import Fields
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
    return (
        payload.text("hook_event_name") in EVENTS and "turn_id" not in payload and "timestamp" not in payload
    )


CLIENT = Client(
    name="claude-code",
    title="Claude Code",
    adapter=Adapter(recognises=_recognises, event=read_event, output=command_hook_output("UserPromptSubmit")),
)
