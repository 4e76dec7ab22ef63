"""Gemini CLI: command hooks in settings.json."""

from harkback.harness.adapter import Adapter, command_hook_output, prompt, reply, reset
from harkback.harness.client import Client
from harkback.harness.fields import Fields
from harkback.records.turns import TurnEvent

_NO_REPLY = "[no response text]"


def _read_event(payload: Fields) -> TurnEvent | None:
    session_id = payload.identifier("session_id")
    match payload.text("hook_event_name"):
        case "BeforeAgent":
            return prompt(session_id, payload.text("prompt"), delivery=payload.identifier("timestamp"))
        case "AfterAgent":
            return reply(session_id, payload.text("prompt_response").removeprefix(_NO_REPLY))
        case "SessionStart" if payload.text("source") == "clear":
            return reset(session_id)
        # With the trigger "auto" it fires before every request, whether or not anything is compressed.
        case "PreCompress" if payload.text("trigger") == "manual":
            return reset(session_id)
    return None


def _recognises(payload: Fields) -> bool:
    return payload.text("hook_event_name") in ("BeforeAgent", "AfterAgent", "PreCompress")


CLIENT = Client(
    name="gemini",
    title="Gemini CLI",
    adapter=Adapter(recognises=_recognises, event=_read_event, output=command_hook_output("BeforeAgent")),
)
