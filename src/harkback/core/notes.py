"""Writing, listing and confirming notes.

The user's own note is what they said, marked as a note. Any other has a key of its own kind, which it keeps
when the user confirms it. A personal note lies in `project.personal`, and its key works anywhere.
"""

import secrets
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Literal

from harkback.budget import UNLIMITED, Budget
from harkback.core.project import Project
from harkback.errors import HarkbackError, StoreError
from harkback.learning.repetition import said_again
from harkback.notes.draft import Draft, screened, screened_cues
from harkback.notes.wording import is_rewording, rests_on_leave
from harkback.records.memory import SEMANTIC, Entry, Memory, Occurrence, agents_note_key, key_of
from harkback.records.note import PERSONAL, Note
from harkback.store.ledger import Ledger
from harkback.store.protocol import Batch

# The user is believed. So is a Python caller, though its note stays the agent's. A model only proposes.
Writer = Literal["user", "caller", "model"]

IMPORTANCE = 0.8  # above what was merely said, so that a note outlasts it
MOST_SOURCES = 256
ENDED = "ended"  # the reason for burying a note that a later conversation made untrue
# Reasons for a burial that do not stop a note from being written.
NOBODYS_CHOICE = ("lifecycle", "evicted", ENDED)


def in_force(project: Project) -> list[Memory]:
    """The project's notes and the personal ones."""
    return in_force_among(_entries(project))


def in_force_among(entries: Iterable[Entry]) -> list[Memory]:
    """Those that are live and not superseded, the last noted first."""
    live = {entry.key: entry.live for entry in entries if entry.live}
    standing = (memory for memory in live.values() if not memory.superseded_by)
    return sorted(standing, key=lambda memory: (memory.said_at, memory.key), reverse=True)


def vectors(project: Project, notes: Collection[Memory], budget: Budget) -> dict[str, bytes]:
    """The notes' vectors by key. None without the model."""
    found = project.retriever.vectors([it.key for it in notes if it.agent_id != PERSONAL], budget)
    if personal := [memory.key for memory in notes if memory.agent_id == PERSONAL]:
        found |= project.sibling(PERSONAL).retriever.vectors(personal, budget)
    return found


def write(project: Project, proposed: Draft, by: Writer, budget: Budget = UNLIMITED) -> str | None:
    """Store a note, or add to the one with its text. None if it is private, or was forgotten."""
    if (draft := screened(proposed, project.config.secrets)) is None:
        return None
    if by == "model" and _rewords_a_forgotten_one(project, draft.text):
        return None
    is_personal = draft.personal and by != "model"
    holder = project.sibling(PERSONAL) if is_personal else project
    if is_personal:  # its earlier standing goes with it
        _move_to_personal(project, _keys_for(draft.text))
    held = project.ledger.memories([*draft.sources, *draft.replaces])
    replaced = [held[key] for key in draft.replaces if key in held]
    sources = tuple(key for key in draft.sources if key in held)
    prompt = "\n".join(held[key].own_words for key in sources if held[key].role == "user")
    for_one_job = by != "user" and rests_on_leave(draft.text, prompt)
    withheld = [
        old.key
        for old in replaced
        if for_one_job or (by == "model" and not may_end(project, old, by_user=False))
    ]
    note = Note(
        draft.kind,
        sources,
        draft.always,
        is_personal,
        draft.cues,
        confirmed=by == "user",
        for_one_job=for_one_job,
        would_be_personal=draft.personal and not is_personal,
        would_replace=tuple(withheld),
    )

    def decide(batch: Batch) -> str | None:
        entries = holder.ledger.read(_keys_for(draft.text))
        if (entry := _entry_for(draft.text, entries, by)) is None:
            return None
        memory = _new(holder, entry.key, draft, note, batch.now, by)
        memory = _noted_again(entry.live, memory) if entry.live else memory
        batch.put(replace(entry, memory=memory, tombstone=None))
        batch.succeed("note")
        return entry.key

    if key := holder.ledger.transact(decide):
        supersede(project, [old.key for old in replaced if old.key not in withheld], key)
        with project.failures.contained("embed"):  # the note is safe, and this can be done later
            holder.retriever.embed([key], budget)
    return key


def confirm(project: Project, key: str) -> bool:
    """Make a note the user's own, and grant what it asked for. False if no live note has this key."""
    memory = project.ledger.memories([key]).get(key)
    if not (memory and memory.note):
        return False

    def decide(batch: Batch) -> None:
        project.ledger.revise(batch, [key], lambda held: _confirmed(held, project.config.author))
        batch.succeed("confirm")

    # What it asked for comes first, so that confirming again finishes an interrupted run.
    supersede(project, memory.note.would_replace, key)
    if memory.note.would_be_personal:
        _move_to_personal(project, [key])
    project.ledger.transact(decide)
    return True


def make_personal(project: Project, key: str) -> bool:
    """Have a note hold in all of this user's projects. False if no live note has this key."""
    memory = project.ledger.memories([key]).get(key)
    if not (memory and memory.note):
        return False
    _move_to_personal(project, [key])
    return True


def supersede(project: Project, keys: Iterable[str], successor: str) -> None:
    """Mark these memories as made untrue by another."""
    ledger, ended = project.ledger, [key for key in keys if key != successor]

    def decide(batch: Batch) -> None:
        if gone := ledger.revise(batch, ended, lambda old: replace(old, superseded_by=successor)):
            keys = tuple(old.key for old in gone)
            ledger.revise(batch, [successor], lambda new: replace(new, replaces=_union(new.replaces, keys)))

    if ended:
        ledger.transact(decide)


def may_end(project: Project, memory: Memory, *, by_user: bool) -> bool:
    """Whether a model may retire this. `by_user`: it points to the user's own words for that."""
    if memory.agent_id == PERSONAL:  # one project's exception would end it for all
        return False
    is_users = bool(memory.rules or memory.pinned or (memory.note and memory.note.confirmed))
    return not is_users or (by_user and memory.author == project.config.author)


def made_from(project: Project, keys: Collection[str]) -> set[str]:
    """The keys of the notes, live or buried, that have any of these among their sources."""
    return {
        entry.key
        for holder in filter(None, (project, project.personal))
        for entry in holder.ledger.of_kind("note")
        if entry.memory and entry.memory.note and not set(entry.memory.note.sources).isdisjoint(keys)
    }


def personal_entries(project: Project) -> list[Entry]:
    try:
        return project.personal.ledger.of_kind("note") if project.personal else []
    except StoreError as error:  # the project's own store is not out, and must not be taken to be
        project.failures.failed("notes", HarkbackError(str(error)))
        return []


def _entries(project: Project) -> list[Entry]:
    return personal_entries(project) + project.ledger.of_kind("note")


def _keys_for(text: str) -> list[str]:
    return [key_of("user", text), agents_note_key(text)]


def _entry_for(text: str, held: dict[str, Entry], by: Writer) -> Entry | None:
    """Where a note with this text goes. None if only the user may write it again."""
    users, agents = (held.get(key) or Entry(key) for key in _keys_for(text))
    if existing := next((entry for entry in (users, agents) if entry.live and entry.live.note), None):
        return existing
    if by == "user":
        return users
    return None if _was_forgotten(users) or _was_forgotten(agents) else agents


def _was_forgotten(entry: Entry) -> bool:
    if entry.memory is None:
        return bool(entry.revision)
    return bool(entry.kind == "note" and entry.tombstone and entry.tombstone.reason not in NOBODYS_CHOICE)


def _rewords_a_forgotten_one(project: Project, text: str) -> bool:
    entries = _entries(project)
    if any(entry.live and entry.key in _keys_for(text) for entry in entries):
        return False
    return any(it.memory and _was_forgotten(it) and is_rewording(text, it.memory.content) for it in entries)


def _new(holder: Project, key: str, draft: Draft, note: Note, now: float, by: Writer) -> Memory:
    at = now if draft.at is None else draft.at
    memory = Memory(
        key=key,
        agent_id=holder.config.agent_id,
        content=draft.text,
        role="assistant",
        created_at=at,
        decay_clock=at,
        occurrences=(Occurrence(secrets.token_hex(5), at),),
        source="tool" if by == "model" else "api",
        author=holder.config.author,
        importance=IMPORTANCE,
        note=replace(note, sources=tuple(source for source in note.sources if source != key)),
    )
    return _confirmed(memory, memory.author) if by == "user" else memory


def _noted_again(held: Memory, again: Memory) -> Memory:
    """The note takes on the new sources and cues. Only the user changes what the user has confirmed."""
    old, new = held.note, again.note
    assert new
    if old is None:  # the user's own words become a note, and stay as they were
        return replace(held, note=new, rules=held.rules or again.rules)
    sources = _union(old.sources, new.sources)[-MOST_SOURCES:]
    if old.confirmed and not new.confirmed:
        # What the user has ended, only they bring back.
        memory = replace(said_again(held, again), superseded_by=held.superseded_by)
        return replace(memory, note=replace(old, sources=sources), unlinked=held.unlinked)
    note = replace(
        new if new.confirmed else old,
        sources=sources,
        always=old.always or new.always,
        personal=old.personal,
        for_one_job=old.for_one_job and (new.for_one_job or sources == old.sources),
        cues=screened_cues((*old.cues, *new.cues)),
        would_be_personal=not old.personal and (old.would_be_personal or new.would_be_personal),
        would_replace=_union(old.would_replace, new.would_replace),
    )
    memory = replace(said_again(held, again), note=note, unlinked=held.unlinked)
    return _confirmed(memory, again.author) if new.confirmed else memory


def _confirmed(memory: Memory, author: str) -> Memory:
    assert memory.note
    return replace(
        memory,
        role="user",
        author=author,
        tier=SEMANTIC,
        rules=(memory.content,) if memory.note.kind == "rule" else (),
        note=replace(
            memory.note, confirmed=True, for_one_job=False, would_be_personal=False, would_replace=()
        ),
    )


def _move_to_personal(project: Project, keys: Collection[str]) -> None:
    """A note leaves its project only once the personal store has it, so an interruption loses nothing."""
    personal = project.sibling(PERSONAL)
    if personal is project:
        return
    own = Ledger(project.ledger.store, project.config.agent_id, project.clock)

    def arrive(batch: Batch, memory: Memory) -> None:
        assert memory.note
        entry = personal.ledger.read([memory.key]).get(memory.key) or Entry(memory.key)
        note = replace(memory.note, personal=True, would_be_personal=False)
        moved = replace(memory, agent_id=PERSONAL, author=project.config.author, note=note, unlinked=False)
        memory = _noted_again(entry.live, moved) if entry.live else moved
        batch.put(replace(entry, memory=memory, tombstone=None))

    def leave(batch: Batch) -> None:
        for entry in own.read(keys).values():
            if (memory := entry.live) and memory.note:
                personal.ledger.transact(lambda there: arrive(there, memory))
                if memory.author == project.config.author:  # a teammate's note stays theirs too
                    batch.removals.append(entry)

    own.transact(leave)


def _union(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*first, *second)))
