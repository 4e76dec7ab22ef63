"""Reading the conversations that a client has kept."""

from collections.abc import Mapping
from pathlib import Path

from harkback.harness.history import claude_code, codex, gemini, hermes, openclaw, opencode
from harkback.harness.history.layout import History

HISTORIES: dict[str, History] = {
    "claude-code": claude_code.HISTORY,
    "codex": codex.HISTORY,
    "hermes": hermes.HISTORY,
    "openclaw": openclaw.HISTORY,
    "gemini": gemini.HISTORY,
    "opencode": opencode.HISTORY,
}


def usual_place(harness: str, environ: Mapping[str, str]) -> Path | None:
    """Where this client keeps its history, if there is any."""
    history = HISTORIES[harness]
    place = history.place(environ)
    return place if next(history.own_files(place), None) else None
