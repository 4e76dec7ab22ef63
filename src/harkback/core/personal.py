"""When a rule comes to hold in all of a user's projects without their confirming it."""

from collections.abc import Iterable

from harkback.budget import Budget
from harkback.core import note_news, notes
from harkback.core.project import Project
from harkback.notes.draft import Draft, fits
from harkback.notes.wording import is_negative, is_rewording, rules_for_everywhere, says_it_holds_everywhere
from harkback.records.memory import Entry, Memory, fingerprint


def keep_rules_for_everywhere(project: Project, memories: Iterable[Memory], budget: Budget) -> None:
    """Make a personal note of each rule of this user's that says "in any repo". It needs no note-taker."""
    for memory in memories:
        is_users = memory.role == "user" and memory.author == project.config.author
        if is_users and not (memory.note or memory.superseded_by):
            for rule in filter(fits, rules_for_everywhere(memory.own_words)):
                _keep_rule(project, memory, rule, budget)


def grant_if_due(project: Project, key: str, prompt: str) -> None:
    """A model's rule holds everywhere if the user's prompt said so, or if another project has it too."""
    memory = project.ledger.memories([key]).get(key)
    if not (memory and memory.note and memory.note.kind == "rule"):
        return
    if memory.note.personal or memory.note.for_one_job:
        return
    if says_it_holds_everywhere(prompt, memory.content):
        notes.make_personal(project, key)
    elif memory.note.would_be_personal and (twins := _twins(project, memory)):
        notes.make_personal(project, key)
        for twin in twins:
            other = project.sibling(twin.agent_id)
            if twin.key == key:
                notes.make_personal(other, key)
            elif notes.may_end(other, twin, by_user=False):
                notes.supersede(other, [twin.key], key)


def is_own(entry: Entry, author: str) -> bool:
    """Whether an entry from a file may join the personal notes. Another's would rule all of our projects."""
    return entry.memory is None or bool(entry.memory.note and entry.memory.author == author)


def _keep_rule(project: Project, source: Memory, rule: str, budget: Budget) -> None:
    held = project.personal.ledger.of_kind("note") if project.personal else []
    known = [entry.memory for entry in held if entry.memory]
    if any(it.said_at >= source.said_at and fingerprint(it.content) == fingerprint(rule) for it in known):
        return  # linking the same turn again must not undo what came after it
    reversals = [it for it in known if not it.superseded_by and _is_reversal(rule, it.content)]
    if any(it.said_at > source.said_at for it in reversals):
        return
    replaces = tuple(it.key for it in reversals)
    draft = Draft(
        rule, "rule", (source.key,), always=True, personal=True, replaces=replaces, at=source.said_at
    )
    # Not written as the user's at once: that would bring a forgotten note back, and under its source's key.
    if key := notes.write(project, draft, "caller", budget):
        notes.confirm(project, key)
        note_news.announce(project, {key} - {it.key for it in known})


def _twins(project: Project, memory: Memory) -> list[Memory]:
    """The same user's notes in other projects that say the same, and were also meant to be personal."""
    store = project.ledger.store
    return [
        other
        for agent_id in store.agents()
        if agent_id != project.config.agent_id
        for entry in store.of_kind(agent_id, "note")
        if (other := entry.live) and other.note and other.note.would_be_personal and not other.superseded_by
        if other.author == memory.author and is_rewording(other.content, memory.content)
        if is_negative(other.content) == is_negative(memory.content)
    ]


def _is_reversal(one: str, other: str) -> bool:
    return is_rewording(one, other) and is_negative(one) != is_negative(other)
