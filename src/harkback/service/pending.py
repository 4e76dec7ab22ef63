"""Pairing each injection with its outcome."""

from collections.abc import Mapping
from dataclasses import replace

from harkback.errors import HarkbackError
from harkback.learning.inference import infer
from harkback.learning.truth.denial import denied, sounds_like_denial
from harkback.records.session import PendingTurn, Session
from harkback.records.turns import Turn
from harkback.service.engine import Engine
from harkback.service.observation import apply_outcomes
from harkback.store.protocol import Batch

PENDING_KEPT = 32
PENDING_SECONDS = 3_600.0


def current(engine: Engine, session: Session) -> Session:
    """The session without its expired turns."""
    if session.damaged:
        engine.failures.failed("session", HarkbackError("a corrupt pending turn or session was skipped"))
    oldest = engine.clock() - PENDING_SECONDS
    return replace(session, pending=tuple(t for t in session.pending if t.staged_at > oldest), damaged=0)


def is_redelivery(session: Session, turn_id: str | None, asked: str) -> bool:
    return turn_id is not None and any((t.turn_id, t.asked) == (turn_id, asked) for t in session.recent)


def stage(session: Session, turn: PendingTurn) -> Session:
    """A second prompt within one turn adds to it, since one reply will end both."""
    waiting = list(session.pending)
    for earlier in session.pending:
        if turn.turn_id is not None and earlier.turn_id == turn.turn_id:
            waiting.remove(earlier)
            turn = replace(
                turn,
                keys=tuple(dict.fromkeys(earlier.keys + turn.keys)),
                prompt_terms=earlier.prompt_terms + turn.prompt_terms,
                event_id=turn.event_id if turn.keys else earlier.event_id,
            )
    recent = list(session.recent)
    if recent:  # only the latest turn keeps its terms, for a follow-up to borrow
        recent[-1] = replace(recent[-1], prompt_terms=())
    return replace(
        session,
        given=tuple(dict.fromkeys(session.given + turn.keys)),
        pending=(*waiting, turn)[-PENDING_KEPT:],
        recent=(*recent, turn)[-PENDING_KEPT:],
    )


def feedback(engine: Engine, session_id: str, outcome: str | Mapping[str, str], turn_id: str | None) -> int:
    def decide(batch: Batch) -> int:
        batch.session = current(engine, engine.ledger.session(session_id))
        if (turn := _claim(engine, batch, turn_id)) is None:
            return 0
        if isinstance(outcome, str):
            outcomes = dict.fromkeys(turn.keys, outcome)
        else:
            outcomes = {key: outcome[key] for key in turn.keys if key in outcome}
        return len(apply_outcomes(engine.ledger, batch, outcomes, inferred=False, event_id=turn.event_id))

    return engine.ledger.transact(decide)


def observe(engine: Engine, batch: Batch, turn: Turn, *, fresh: bool) -> None:
    """Infer outcomes from what was said in a harness, in the batch that stores it."""
    text = "\n".join(turn.passages)
    if turn.role == "assistant":
        if claimed := _claim(engine, batch, turn.turn_id):
            memories = list(engine.ledger.memories(claimed.keys).values())
            outcomes = (
                infer(memories, text, claimed.prompt_terms, engine.retriever.rarity) if memories else {}
            )
            apply_outcomes(engine.ledger, batch, outcomes, inferred=True, event_id=claimed.event_id)
    elif fresh and batch.session and sounds_like_denial(text):
        earlier = [t for t in batch.session.recent if t.turn_id != turn.turn_id and t.staged_at <= turn.at]
        if earlier:
            keys = denied(text, list(engine.ledger.memories(earlier[-1].keys).values()))
            outcomes = dict.fromkeys(keys, "contradicted")
            apply_outcomes(engine.ledger, batch, outcomes, inferred=True, event_id=earlier[-1].event_id)


def reset(engine: Engine, session_id: str) -> None:
    def decide(batch: Batch) -> None:
        session = engine.ledger.session(session_id)
        batch.session = replace(session, given=(), recent=(), reset_at=(batch.now, session.position))
        batch.succeed("reset_session")

    engine.ledger.transact(decide)


def _claim(engine: Engine, batch: Batch, turn_id: str | None) -> PendingTurn | None:
    """Take one pending turn out of the batch's session."""
    waiting = list(batch.session.pending) if batch.session else []
    by_id = engine.config.turn_keyed and turn_id is not None
    matches = waiting
    if by_id and any(turn.turn_id is not None for turn in waiting):
        matches = [turn for turn in waiting if turn.turn_id == turn_id]
    if not (matches and batch.session):
        if by_id:
            batch.count("pending_miss")
        return None
    claimed = matches[0]
    waiting.remove(claimed)
    batch.session = replace(batch.session, pending=tuple(waiting))
    batch.succeed("feedback")
    return claimed
