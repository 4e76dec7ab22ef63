"""From raw text to a screened turn, and from that to stored memories."""

import logging
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from harkback.core import outcomes, sessions, watching
from harkback.core.lineage import forgotten_by_kin
from harkback.core.project import Project
from harkback.errors import HarkbackError
from harkback.intake.redaction import redact
from harkback.intake.screening import Screened, screen
from harkback.intake.splitting import split
from harkback.intake.voices import spans_by_passage
from harkback.learning.repetition import first_said, is_news, said_again
from harkback.notes import waiting
from harkback.records.memory import Entry, Occurrence, Role, Source, digest, fingerprint, key_by_fingerprint
from harkback.records.turns import Turn
from harkback.store.protocol import Batch
from harkback.text.sentences import sentences

HEURISTIC_NOTICE = "ingest=heuristic stores single sentences, which measures worse than the default, raw"


@dataclass(frozen=True, slots=True)
class Stored:
    keys: list[str]  # of the turn's live passages
    changed: list[str]  # those that are new, or were said again


def prepare(
    project: Project,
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
    """Screen and split a text, without touching the store. `details` are further fields of the `Turn`."""
    screened = screen(text, role=role, secrets=project.config.secrets)
    passages = () if screened.dropped else _passages(project, screened.text)
    if role == "assistant" and source != "import":
        with project.failures.contained("observe_tool"):
            details["tool_calls"] = watching.take_count(project, session_id)
    return Turn(
        role=role,
        source=source,
        at=project.clock() if at is None else at,
        receipt=_receipt(session_id, turn_id, at),
        passages=passages,
        borrowed=spans_by_passage(screened.text, passages) if role == "user" else (),
        dropped=screened.dropped,
        mutes_reply=screened.mutes_reply,
        redactions=screened.redactions,
        author=project.config.author,
        session_id=session_id,
        turn_id=turn_id,
        tags=tuple(dict.fromkeys(redact(tag) for tag in ([tags] if isinstance(tags, str) else tags))),
        **details,
    )


def apply_opt_out(project: Project, turn: Turn, *, made_id: bool = False) -> Turn:
    """A prompt that is off the record takes its reply with it."""
    if turn.role == "user":
        muted = _mutes(project, turn.session_id, turn)
        project.open_turns.begin(turn.session_id, turn.turn_id, muted=muted, made_id=made_id)
    elif project.open_turns.is_muted(turn.session_id, turn.turn_id):
        project.open_turns.end(turn.session_id)
        return replace(turn, passages=(), dropped="off_the_record", redactions=0)
    return turn


def require_on_the_record(project: Project) -> None:
    """For the agent's tools. A call does not say which conversation it comes from, so any counts."""
    if project.open_turns.is_any_muted():
        raise HarkbackError("nothing was stored: a turn that is off the record is under way in this project")


def note_opt_out(project: Project, prompt: str, session_id: str | None, turn_id: str | None) -> None:
    """Keep a reply off the record if its prompt is, also where the caller never captures the prompt."""
    muted = _mutes(project, session_id, screen(prompt, role="user", secrets=project.config.secrets))
    project.open_turns.begin(session_id, turn_id, muted=muted)


def _mutes(project: Project, session_id: str | None, prompt: Turn | Screened) -> bool:
    """A prompt with no words of the user's, such as a subagent's report, continues the one before."""
    return prompt.mutes_reply or (prompt.dropped == "blank" and project.open_turns.is_muted(session_id, None))


def store_turns(project: Project, turns: Sequence[Turn]) -> list[Stored]:
    """One atomic write. Storing the same turns again changes no memory.

    Turns without a position of their own must all be of one session, which gives them theirs.
    """
    session_id = turns[0].session_id if turns else None
    in_session = any(turn.position is None for turn in turns)
    keys = [_keys_of(turn) for turn in turns]
    wanted = {key for of_turn in keys for of_passage in of_turn for key in of_passage}

    def decide(batch: Batch) -> list[Stored]:
        held = project.ledger.read(wanted)
        elsewhere = forgotten_by_kin(project, wanted - held.keys())
        if session_id is not None and in_session:
            batch.session = sessions.current(project, project.ledger.session(session_id))
        results = [
            _add_turn(project, batch, *each, held, elsewhere) for each in zip(turns, keys, strict=True)
        ]
        for turn, stored in zip(turns, results, strict=True):
            if turn.source == "harness":
                outcomes.infer_from(project, batch, turn, fresh=bool(stored.changed))
        return results

    project.config.registry.save()
    results = project.ledger.transact(decide)
    if project.config.note_taker != "off":
        _leave_for_note_taker(project, turns, results)
    if project.config.ingest == "heuristic" and not project.extractor:
        _warn_once(project)
    return results


def _receipt(session_id: str | None, turn_id: str | None, at: float | None) -> str:
    if turn_id is not None:
        return digest(session_id, turn_id, length=10)
    return digest(secrets.token_hex() if at is None else (session_id, float(at)), length=10)


def _passages(project: Project, text: str) -> tuple[str, ...]:
    if project.extractor:
        extracted = project.extractor(text)
        pieces = [redact(piece) for piece in ([extracted] if isinstance(extracted, str) else extracted)]
    else:
        pieces = sentences(text) if project.config.ingest == "heuristic" else split(text)
    if passages := tuple(dict.fromkeys(piece for piece in pieces if piece.strip())):
        return passages
    raise HarkbackError("nothing was extracted from a text that was not blank")


def _keys_of(turn: Turn) -> list[list[str]]:
    """Each passage's key. For the assistant's, also that of the user's same words, whose burials count."""
    roles: tuple[Role, ...] = ("assistant", "user") if turn.role == "assistant" else ("user",)
    return [[key_by_fingerprint(role, each) for role in roles] for each in map(fingerprint, turn.passages)]


def _add_turn(
    project: Project,
    batch: Batch,
    turn: Turn,
    passage_keys: list[list[str]],
    held: dict[str, Entry],
    elsewhere: dict[str, Entry],
) -> Stored:
    """`held` is what the project has under the keys, and `elsewhere` what its kin have forgotten."""
    next_position = batch.session.position if batch.session else 0
    position = next_position if turn.position is None else turn.position
    said = Occurrence(turn.receipt, turn.at, turn.session_id, turn.turn_id, position, turn.source == "import")
    # A client may end a turn twice. Text that is known and answers no prompt is such a replay.
    is_reply = turn.source == "harness" and turn.role == "assistant"
    is_unprompted = is_reply and not (batch.session and batch.session.pending)
    keys, changed = [], []
    for part, (key, *twins) in enumerate(passage_keys):
        entry = held.get(key) or Entry(key)
        if is_news(held.get(key) or elsewhere.get(key) or entry, said) and not (entry.live and is_unprompted):
            burials = sum(held[each].burials for each in (key, *twins) if each in held)
            memory = first_said(key, project.config.agent_id, turn, part, said, burials)
            if entry.live:
                memory = said_again(entry.live, memory)
            elif entry.memory:  # buried: it starts afresh, but its earlier turns stay known
                occurrences = said_again(entry.memory, memory).occurrences
                memory = replace(memory, occurrences=occurrences, edited_from=entry.memory.edited_from)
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


def _leave_for_note_taker(project: Project, turns: Sequence[Turn], results: list[Stored]) -> None:
    with project.failures.contained("take_notes"):
        for turn, stored in zip(turns, results, strict=True):
            if turn.source == "harness" and turn.session_id:
                opens = turn.role == "user" and project.ledger.session(turn.session_id).position <= 1
                heard = waiting.Heard(turn.session_id, turn.at, stored.keys, turn.role == "assistant", opens)
                waiting.add(project.config, heard)


def _warn_once(project: Project) -> None:
    if "heuristic_notice" not in project.ledger.tally().counters:
        project.ledger.count("heuristic_notice")
        project.failures.note("capture", HEURISTIC_NOTICE)
        logging.getLogger("harkback").warning(HEURISTIC_NOTICE)
