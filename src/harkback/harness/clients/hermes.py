"""Hermes: a memory provider that sends what Hermes's own shell hooks would."""

from harkback.harness.adapter import Adapter, plugin_output, prompt, reply, reset
from harkback.harness.client import Client
from harkback.harness.fields import Fields
from harkback.records.turns import TurnEvent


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
    return payload.text("hook_event_name") in ("pre_llm_call", "post_llm_call", "on_session_reset")


CLIENT = Client(
    name="hermes",
    title="Hermes",
    adapter=Adapter(recognises=_recognises, event=_read_event, output=plugin_output),
)
