"""Reading the notes that a prompt or a brief may be given."""

from dataclasses import dataclass, field

from harkback.brief.instructions import Instructions
from harkback.budget import Budget
from harkback.core import notes
from harkback.core.project import Project
from harkback.records.memory import Memory, is_held_back


@dataclass(frozen=True, slots=True)
class Shelf:
    """The notes in force, personal ones included."""

    notes: list[Memory] = field(default_factory=list)
    vectors: dict[str, bytes] = field(default_factory=dict)  # by key
    # Keys that the agent has from the project's instructions: of such notes, and of what they were made from.
    instructed: frozenset[str] = frozenset()


def shelf_of(project: Project, budget: Budget) -> Shelf:
    """Return the notes, without those for one job and those that CLAUDE.md or AGENTS.md already says."""
    own = project.retriever.notes() if project.retriever.has_notes else []  # this saves a trip to the store
    if not (entries := notes.personal_entries(project) + own):
        return Shelf()
    instructions, fresh, instructed = Instructions(project.config.directory), [], set()
    for memory in notes.in_force_among(entries):
        if memory.note and not memory.pinned and instructions.say(memory.content):
            instructed |= {memory.key, *memory.note.sources}
        elif not is_held_back(memory):
            fresh.append(memory)
    return Shelf(fresh, notes.vectors(project, fresh, budget), frozenset(instructed))
