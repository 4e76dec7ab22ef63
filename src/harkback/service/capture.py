"""Writing prepared turns to the store."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from harkback.learning.repetition import first_said, is_news, said_again
from harkback.records.memory import Entry, Occurrence, Role, fingerprint, key_by_fingerprint
from harkback.records.turns import Turn
from harkback.service import pending, truth
from harkback.service.engine import Engine
from harkback.service.preparing import prepare
from harkback.service.tick import EXACT_CAP, evict
from harkback.store.protocol import Batch

__all__ = ["Stored", "digest_new", "prepare", "store_turns"]

HEURISTIC_NOTICE = "ingest=heuristic stores single sentences, which measures worse than the default, raw"


@dataclass(frozen=True, slots=True)
class Stored:
    keys: list[str]  # of the turn's live passages
    changed: list[str]  # those that are new, or were said again


def store_turns(engine: Engine, turns: Sequence[Turn]) -> list[Stored]:
    """One atomic write. Storing the same turns again changes no memory.

    Turns without a position of their own must all be of one session, which gives them theirs.
    """
    session_id = turns[0].session_id if turns else None
    in_session = any(turn.position is None for turn in turns)
    keys = [_keys_of(turn) for turn in turns]
    wanted = {key for of_turn in keys for of_passage in of_turn for key in of_passage}

    def decide(batch: Batch) -> list[Stored]:
        held = engine.ledger.read(wanted)
        if session_id is not None and in_session:
            batch.session = pending.current(engine, engine.ledger.session(session_id))
        results = [_add_turn(engine, batch, *each, held) for each in zip(turns, keys, strict=True)]
        for turn, stored in zip(turns, results, strict=True):
            if turn.source == "harness":
                pending.observe(engine, batch, turn, fresh=bool(stored.changed))
        return results

    results = engine.ledger.transact(decide)
    if engine.config.ingest == "heuristic" and not engine.extractor:
        _warn_once(engine)
    return results


def digest_new(engine: Engine, changed: Sequence[str]) -> None:
    """What follows from new memories. They are safe by now, so a failure here is only logged."""
    started = time.monotonic()
    if changed:
        engine.contained("review", None, lambda: truth.review(engine, changed))
    left_for_upkeep = engine.hurried and engine.config.max_records > EXACT_CAP  # it reads every memory
    if changed and not (left_for_upkeep or engine.outage_since(started)):
        engine.contained("evict", 0, lambda: evict(engine, changed))


def _keys_of(turn: Turn) -> list[list[str]]:
    """Each passage's key. For the assistant's, also that of the user's same words, whose burials count."""
    roles: tuple[Role, ...] = ("assistant", "user") if turn.role == "assistant" else ("user",)
    return [[key_by_fingerprint(role, each) for role in roles] for each in map(fingerprint, turn.passages)]


def _add_turn(
    engine: Engine, batch: Batch, turn: Turn, passage_keys: list[list[str]], held: dict[str, Entry]
) -> Stored:
    next_position = batch.session.position if batch.session else 0
    position = next_position if turn.position is None else turn.position
    said = Occurrence(turn.receipt, turn.at, turn.session_id, turn.turn_id, position, turn.source == "import")
    keys, changed = [], []
    for part, (key, *twins) in enumerate(passage_keys):
        entry = held.get(key) or Entry(key)
        if is_news(entry, said):
            burials = sum(held[each].burials for each in (key, *twins) if each in held)
            memory = first_said(key, engine.config.agent_id, turn, part, said, burials)
            if entry.live:
                memory = said_again(entry.live, memory)
            elif entry.memory:  # buried: it starts afresh, but its earlier turns stay known
                memory = replace(memory, occurrences=said_again(entry.memory, memory).occurrences)
            entry = held[key] = replace(entry, memory=memory, tombstone=None)
            batch.put(entry)
            changed.append(key)
        if entry.live and key not in keys:
            keys.append(key)
    if changed and batch.session:
        batch.session = replace(batch.session, position=max(next_position, position + 1))
    _count(batch, turn, fresh=bool(changed))
    return Stored(keys, changed)


def _count(batch: Batch, turn: Turn, *, fresh: bool) -> None:
    if turn.dropped and turn.source != "import":
        batch.count(f"dropped_{turn.dropped}")
    elif fresh or turn.source in ("api", "tool"):
        batch.succeed("capture")
    if fresh and turn.redactions:
        batch.count("redacted", turn.redactions)


def _warn_once(engine: Engine) -> None:
    if "heuristic_notice" not in engine.ledger.tally().counters:
        engine.ledger.count("heuristic_notice")
        engine.note("capture", HEURISTIC_NOTICE)
        logging.getLogger("harkback").warning(HEURISTIC_NOTICE)
