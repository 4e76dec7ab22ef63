"""What a person or a tool adds to memory or changes in it, outside a conversation."""

import secrets
from dataclasses import replace
from typing import Any

from harkback.budget import UNLIMITED
from harkback.core import backlog, links
from harkback.core.capture import prepare, require_on_the_record
from harkback.core.forgetting import bury_reworded, trim
from harkback.core.pausing import require_listening
from harkback.core.project import Project
from harkback.errors import HarkbackError
from harkback.intake.screening import screen
from harkback.intake.voices import borrowed_spans
from harkback.language.edits import Edit, is_alike
from harkback.learning.repetition import rules_of, said_again
from harkback.notes.draft import fits, screened_cues
from harkback.records.memory import (
    Entry,
    Memory,
    Occurrence,
    Role,
    Source,
    agents_note_key,
    fingerprint,
    key_of,
)
from harkback.records.note import LONGEST_NOTE, Note
from harkback.store.protocol import Batch

ECHOES = 60  # best keyword matches of an edited text that are searched for its old value


def remember(project: Project, text: str, **details: Any) -> list[str]:
    """Store the user's own words, and return their keys. `details` are fields of the `Turn`."""
    return _store(project, text, "user", "api", details)


def save_from_tool(project: Project, text: str, importance: float) -> list[str]:
    require_on_the_record(project)
    return _store(project, text, "assistant", "tool", {"importance": importance})


def set_pinned(project: Project, key: str, pinned: bool) -> bool:
    def decide(batch: Batch) -> bool:
        return bool(project.ledger.revise(batch, [key], lambda memory: replace(memory, pinned=pinned)))

    return project.ledger.transact(decide)


def edit(project: Project, key: str, text: str) -> list[str]:
    """Reword a memory, which keeps its standing and its links. Returns the keys that hold the new text.

    A key names its text, so other words get another key. The old one is buried, and restoring it undoes the
    edit. A lesson becomes a note.
    """
    if (old := project.ledger.memories([key]).get(key)) is None:
        return []
    if text.strip() == old.content.strip():
        return [key]
    holder = project.sibling(old.agent_id) if old.note and old.note.personal else project
    passages = _passages(holder, old, text)
    if [fingerprint(passage) for passage in passages] == [fingerprint(old.content)]:
        holder.ledger.transact(
            lambda batch: holder.ledger.revise(batch, [key], lambda own: _with_text(own, passages[0]))
        )
        return [key]
    change = Edit.between(old.content, "\n".join(passages))
    keys = holder.ledger.transact(lambda batch: _reword(holder, batch, key, passages, change))
    trim(holder.ledger, project.thresholds.TOMBSTONE_RETENTION_LIMIT)
    with project.failures.contained("review"):  # the edit is safe
        if keys and change.changes_meaning and not old.superseded_by:
            _retire_echoes(holder, old, keys[0], change)
        backlog.follow_up(
            holder, [key for key, new in holder.ledger.memories(keys).items() if new.unlinked], UNLIMITED
        )
        holder.retriever.embed(keys, UNLIMITED)
    return keys


def as_note(memory: Memory) -> Note | None:
    """Return its note, or the one that a lesson would make."""
    return Note("fix", cues=screened_cues([memory.lesson.error])) if memory.lesson else memory.note


def _is_statement(memory: Memory) -> bool:
    """The user's note in a project is one too: it may supersede others, or outgrow a note's length."""
    note = as_note(memory)
    return not note or (note.confirmed and not note.personal)


def _passages(project: Project, old: Memory, text: str) -> tuple[str, ...]:
    whole = screen(text, role=old.role, secrets=project.config.secrets, is_passage=True)
    if whole.dropped:
        raise HarkbackError(f"the new text cannot be stored ({whole.dropped.replace('_', ' ')})")
    if as_note(old) and fits(whole.text):
        return (" ".join(whole.text.split()),)
    if not _is_statement(old):
        raise HarkbackError(f"a note is one line of at most {LONGEST_NOTE} characters")
    if fingerprint(whole.text) == fingerprint(old.content):
        return (whole.text,)
    turn = prepare(project, text, role=old.role, source="api")
    if turn.dropped:
        raise HarkbackError(f"the new text cannot be stored ({turn.dropped.replace('_', ' ')})")
    return tuple({fingerprint(passage): passage for passage in turn.passages}.values())


def _reword(project: Project, batch: Batch, key: str, passages: tuple[str, ...], change: Edit) -> list[str]:
    ledger = project.ledger.alone()
    if (old := ledger.memories([key]).get(key)) is None:
        return []
    said = Occurrence(secrets.token_hex(5), batch.now)
    # Were an outdated memory said anew, it would take the place of the true one.
    is_news = change.changes_meaning and not (old.superseded_by or old.amended_by)
    source = _said_anew(old, said, project.config.author) if is_news else old
    wordings = [_reworded(source, passage, part) for part, passage in enumerate(passages)]
    held, keys = ledger.read([new.key for new in wordings]), [new.key for new in wordings]
    made = []
    for new in wordings:
        entry = held.get(new.key) or Entry(new.key)
        if not entry.live:
            made.append(new.key)
            batch.put(replace(entry, memory=new, tombstone=None))
        elif new.key != key:  # another memory has these words already
            other = said_again(entry.live, new) if is_news else entry.live
            earlier = tuple(dict.fromkeys((*other.edited_from, *new.edited_from)))
            batch.put(replace(entry, memory=replace(other, edited_from=earlier, note=other.note or new.note)))
    links.succeed_likewise(ledger, batch, old, made)
    if key not in keys:
        # A wording that is taken up again agrees with the echoes that were retired for leaving it.
        former = held[keys[0]].memory if keys[0] in old.edited_from and keys[0] in held else None
        links.hand_over(ledger, batch, old, keys[0], (former or old).replaces)
        bury_reworded(project, batch, key, made)
    batch.succeed("capture")
    return keys


def _said_anew(memory: Memory, said: Occurrence, author: str) -> Memory:
    """No conversation has heard this yet."""
    return replace(
        memory,
        occurrences=(said,),
        session_id=None,
        turn_id=None,
        position=0,
        part=0,
        source="api",
        author=author,
        decay_clock=said.at,
        unlinked=_is_statement(memory),
    )


def _reworded(memory: Memory, text: str, part: int) -> Memory:
    note = as_note(memory) if fits(text) and not part else None
    key = agents_note_key(text) if note and not note.confirmed else key_of(memory.role, text)
    return replace(
        _with_text(memory, text),
        key=key,
        part=memory.part + part,
        note=note,
        lesson=None,
        replaces=(),
        superseded_by=None,
        amended_by=None,
        edited_from=tuple(each for each in (*memory.edited_from, memory.key) if each != key),
    )


def _with_text(memory: Memory, text: str) -> Memory:
    """What was all rule stays so, and a rule that was ended stays ended."""
    is_typed = memory.role == "user" and not (memory.rule_by_hand or memory.note)
    new = replace(memory, content=text, borrowed=tuple(borrowed_spans(text)) if is_typed else ())
    if memory.rules == (memory.content.strip(),):
        by_hand = memory.rule_by_hand or rules_of(new) != (text,)
        return replace(new, rules=(text,), rule_by_hand=by_hand and not memory.note)
    ended = set(rules_of(replace(memory, not_rules=()))).difference(memory.rules)
    found = dict.fromkeys([*rules_of(new), *(rule for rule in memory.rules if rule in text)])
    kept = [rule for rule in found if rule in memory.rules or not any(is_alike(rule, it) for it in ended)]
    return replace(new, rules=() if memory.note else tuple(kept))


def _retire_echoes(project: Project, old: Memory, key: str, change: Edit) -> None:
    """What the assistant repeated of the old text must not outlive it."""
    project.retriever.catch_up(UNLIMITED)
    held = project.ledger.memories([key, *project.retriever.matching(old.content, ECHOES)])
    echoes = [it for it in held.values() if it.role == "assistant" and it.key != key and not it.lesson]
    if new := held.get(key):
        links.write(project.ledger, [links.Link(it, new, change.verdict_on(it.content)) for it in echoes])


def _store(project: Project, text: str, role: Role, source: Source, details: dict[str, Any]) -> list[str]:
    require_listening(project.config)
    if not text.strip():
        return []
    return backlog.store_now(project, prepare(project, text, role=role, source=source, **details))
