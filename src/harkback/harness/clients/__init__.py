"""The supported clients. To add one, write its module and list it here."""

from harkback.errors import HarkbackError
from harkback.harness.client import Client
from harkback.harness.clients import claude_code, codex, gemini, hermes, openclaw, opencode

CLIENTS = {
    client.name: client
    for client in (
        claude_code.CLIENT,
        codex.CLIENT,
        hermes.CLIENT,
        openclaw.CLIENT,
        gemini.CLIENT,
        opencode.CLIENT,
    )
}


def client_named(name: str) -> Client:
    try:
        return CLIENTS[name.strip().lower()]
    except KeyError:
        raise HarkbackError(f"unknown harness {name!r}", fix=f"Choose from: {', '.join(CLIENTS)}") from None
