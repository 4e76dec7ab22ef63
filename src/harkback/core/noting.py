"""Notes that are asked for: by the user at a terminal, and by the agent through its tool."""

from collections.abc import Sequence
from dataclasses import replace

from harkback.budget import UNLIMITED
from harkback.core import backlog, editing, note_news, notes
from harkback.core.capture import require_on_the_record
from harkback.core.pausing import require_listening
from harkback.core.project import Project
from harkback.errors import HarkbackError
from harkback.intake.redaction import redact
from harkback.language.rules import CONSTRAINT, LASTING, rule_likeness
from harkback.notes.draft import Draft, fits
from harkback.notes.wording import rules_for_everywhere, says_everywhere
from harkback.records.memory import Memory
from harkback.records.note import LONGEST_NOTE, Kind


def from_user(
    project: Project,
    text: str,
    kind: Kind | None,
    *,
    personal: bool,
    cues: Sequence[str],
    importance: float,
    pinned: bool,
    rule: bool,
    tags: Sequence[str],
) -> list[str]:
    """Store the user's words, as a note if they make one. Returns their keys."""
    require_listening(project.config)
    must_be_note = bool(kind or personal or cues)
    if must_be_note and not fits(text):
        raise HarkbackError(f"a note is one line of at most {LONGEST_NOTE} characters")
    is_note = must_be_note or (fits(text) and "\n" not in text.strip())
    personal = personal or (is_note and bool(rules_for_everywhere(text)))
    if not kind and is_note:
        is_rule = rule or rule_likeness(text) >= (CONSTRAINT if personal else LASTING)
        kind = "rule" if is_rule else "fact"
    draft = Draft(text, kind or "fact", personal=personal, cues=tuple(cues))

    if not personal:
        # First as a statement, which may supersede others, and which can wait in the spool.
        rule = rule or (must_be_note and kind == "rule")
        keys = editing.remember(project, text, importance=importance, pinned=pinned, rule=rule, tags=tags)
        if is_note and len(keys) == 1:
            notes.write(project, draft, "user")
        return keys

    def with_details(memory: Memory) -> Memory:
        labels = tuple(dict.fromkeys((*memory.tags, *map(redact, tags))))
        return replace(
            memory, importance=max(importance, memory.importance), pinned=pinned or memory.pinned, tags=labels
        )

    if not (key := notes.write(project, draft, "user")):
        return []
    project.ledger.transact(lambda batch: project.ledger.revise(batch, [key], with_details))
    return [key]


def from_tool(project: Project, text: str, kind: Kind, cues: Sequence[str], replaces: Sequence[str]) -> str:
    """Store the agent's note, and have the user told of it. Raises what the agent should hear."""
    require_listening(project.config)
    require_on_the_record(project)
    try:
        draft = Draft.of(text, kind, cues=cues, replaces=replaces)
    except ValueError as error:
        raise HarkbackError(str(error)) from None
    backlog.drain_spool(project, UNLIMITED)
    if set(draft.replaces) - project.ledger.memories(draft.replaces).keys():
        raise HarkbackError("`replaces` holds a key that this project does not have")
    before = {memory.key for memory in notes.in_force(project)}
    if not (key := notes.write(project, replace(draft, personal=says_everywhere(text)), "model")):
        raise HarkbackError(
            "nothing was noted: the text is blank or private, or the user has had it forgotten"
        )
    note_news.announce(project, {key} - before)
    return key
