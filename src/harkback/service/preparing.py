"""From raw text to a turn that may be stored. None of this touches the store."""

import math
import secrets
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from harkback.errors import HarkbackError
from harkback.intake.redaction import redact
from harkback.intake.screening import screen
from harkback.intake.splitting import split
from harkback.records.memory import ROLES, Cycle, Role, Source, digest
from harkback.records.turns import Turn
from harkback.service.engine import Engine
from harkback.text.sentences import sentences


def check_details(role: str, importance: float, decay_rate: float | None, cycle: Cycle | None) -> None:
    """A caller's mistake is raised to the caller: it is no memory failure."""
    if role not in ROLES:
        raise ValueError(f"role must be one of {', '.join(ROLES)}")
    if not 0 <= importance <= 1:
        raise ValueError("importance must be between 0 and 1")
    if decay_rate is not None and not 0 <= decay_rate < math.inf:
        raise ValueError("decay_rate must be 0 or more")
    if not isinstance(cycle, Cycle | None):
        raise ValueError("cycle must be a Cycle")


def prepare(
    engine: Engine,
    text: str,
    *,
    role: Role,
    source: Source,
    session_id: str | None = None,
    turn_id: str | None = None,
    at: float | None = None,
    tags: Iterable[str] = (),
    **details: Any,
) -> Turn:
    """`details` are further fields of the `Turn`."""
    screened = screen(text, role=role, secrets=engine.config.secrets)
    return Turn(
        role=role,
        source=source,
        at=engine.clock() if at is None else at,
        receipt=_receipt(session_id, turn_id, at),
        passages=() if screened.dropped else _passages(engine, screened.text),
        dropped=screened.dropped,
        mutes_reply=screened.mutes_reply,
        redactions=screened.redactions,
        author=engine.config.author,
        session_id=session_id,
        turn_id=turn_id,
        tags=tuple(dict.fromkeys(redact(tag) for tag in ([tags] if isinstance(tags, str) else tags))),
        **details,
    )


def heed_mute(engine: Engine, turn: Turn, *, made_id: bool = False) -> Turn:
    """A prompt that is off the record takes its reply with it."""
    if turn.role == "user":
        engine.open_turns.begin(turn.session_id, turn.turn_id, muted=turn.mutes_reply, made_id=made_id)
    elif engine.open_turns.is_muted(turn.session_id, turn.turn_id):
        return replace(turn, passages=(), dropped="off_the_record", redactions=0)
    return turn


def _receipt(session_id: str | None, turn_id: str | None, at: float | None) -> str:
    if turn_id is not None:
        return digest(session_id, turn_id, length=10)
    return digest(secrets.token_hex() if at is None else (session_id, float(at)), length=10)


def _passages(engine: Engine, text: str) -> tuple[str, ...]:
    if engine.extractor:
        extracted = engine.extractor(text)
        pieces = [redact(piece) for piece in ([extracted] if isinstance(extracted, str) else extracted)]
    else:
        pieces = sentences(text) if engine.config.ingest == "heuristic" else split(text)
    if passages := tuple(dict.fromkeys(piece for piece in pieces if piece.strip())):
        return passages
    raise HarkbackError("nothing was extracted from a text that was not blank")
