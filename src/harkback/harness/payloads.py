"""From the bytes on the hook's standard input to turn events, and from an answer to what the hook prints."""

import json
from dataclasses import dataclass

from harkback.errors import HarkbackError
from harkback.harness.clients import CLIENTS, client_named
from harkback.harness.fields import Fields
from harkback.records.turns import Answer, Prompt, TurnEvent


@dataclass(frozen=True, slots=True)
class Delivery:
    harness: str
    cwd: str | None
    events: tuple[TurnEvent, ...]

    def render(self, answer: Answer) -> str:
        """One line of ASCII JSON, or "". Only a prompt is answered: output after a turn can restart it."""
        if not any(isinstance(event, Prompt) for event in self.events):
            return ""
        output = {
            name: value for name, value in CLIENTS[self.harness].adapter.output(answer).items() if value
        }
        return json.dumps(output) if output else ""


def read_payload(data: bytes, harness: str | None = None) -> Delivery:
    """An event that means nothing to memory gives a delivery without events."""
    payload = _parse(data)
    candidates = [client_named(harness)] if harness else []
    candidates += CLIENTS.values()
    client = next((client for client in candidates if client.adapter.recognises(payload)), candidates[0])
    event = client.adapter.event(payload)
    return Delivery(client.name, client.adapter.folder(payload), (event,) if event else ())


def _parse(data: bytes) -> Fields:
    if not data.strip():
        raise HarkbackError("the payload is empty")
    try:
        values = json.loads(data.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        raise HarkbackError("the payload is not valid JSON") from None
    if not isinstance(values, dict):
        raise HarkbackError("the payload is not a JSON object")
    payload = Fields(values)
    if not payload.text("hook_event_name"):
        raise HarkbackError("the payload has no hook_event_name")
    return payload
