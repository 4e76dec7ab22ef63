"""What makes a memory a note: one line that is worth knowing for good."""

from dataclasses import dataclass
from typing import Literal, get_args

Kind = Literal["rule", "decision", "fact", "fix"]

KINDS: tuple[Kind, ...] = get_args(Kind)
LONGEST_NOTE = 300  # characters
PERSONAL = "@personal"  # the agent id of the notes that hold in all of a user's projects


@dataclass(frozen=True, slots=True)
class Note:
    """The note's text is its memory's `content`."""

    kind: Kind = "fact"
    sources: tuple[str, ...] = ()  # keys of the memories that it comes from, oldest first
    always: bool = False  # it bears on most conversations
    personal: bool = False  # it holds in all of this user's projects
    cues: tuple[str, ...] = ()  # words, paths, commands or error texts that bring it up
    confirmed: bool = False  # the user wrote it or confirmed it; otherwise it is the agent's
    for_one_job: bool = False  # it was made from leave that the user gave for the job at hand
    # What a model asked for, and only the user can grant. Confirming the note does.
    would_be_personal: bool = False
    would_replace: tuple[str, ...] = ()
