"""One prompt's injection: compose the block, stage its turn and record its event."""

from harkback.learning.inference import prompt_terms
from harkback.records.memory import digest
from harkback.records.session import PendingTurn
from harkback.service import pending
from harkback.service.assembler import ContextAssembler
from harkback.service.engine import Engine
from harkback.service.recorder import TelemetryRecorder
from harkback.store.protocol import Batch

HASHED_LENGTH = 10_000


def inject(
    engine: Engine,
    assembler: ContextAssembler,
    recorder: TelemetryRecorder | None,
    query: str,
    session_id: str | None,
    turn_id: str | None,
    *,
    suppress: bool = True,
) -> str:
    asked = digest(query[:HASHED_LENGTH], length=8)
    result, first_read = assembler._compose(query, session_id=session_id, suppress=suppress)
    unused = [first_read]  # saves the first attempt a trip to the store

    def decide(batch: Batch) -> str:
        nonlocal result
        session = None
        if session_id is not None:
            session = (unused and unused.pop()) or engine.ledger.session(session_id)
            if pending.is_redelivery(session, turn_id, asked):
                return ""
            if suppress and any(memory.key in session.given for memory in result.records):
                # Another prompt of this session got there first.
                result, _ = assembler._compose(query, session_id=session_id)
        event_id = recorder._record(batch, result, query, session_id, turn_id) if recorder else None
        if session:
            keys = tuple(memory.key for memory in result.records)
            turn = PendingTurn(turn_id, batch.now, keys, event_id, asked, prompt_terms(query, result.records))
            batch.session = pending.stage(pending.current(engine, session), turn)
        batch.succeed("assemble")
        return result.formatted

    return engine.ledger.transact(decide)


def pass_over(engine: Engine, session_id: str, turn_id: str | None) -> str:
    """Stage a turn that asks for nothing, so that its reply takes no other turn's outcome."""

    def decide(batch: Batch) -> str:
        session = pending.current(engine, engine.ledger.session(session_id))
        if not pending.is_redelivery(session, turn_id, ""):
            batch.session = pending.stage(session, PendingTurn(turn_id, batch.now))
        return ""

    return engine.ledger.transact(decide)
