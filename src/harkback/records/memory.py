"""A memory, and the states that it passes through."""

import base64
import hashlib
import math
import unicodedata
from dataclasses import dataclass
from typing import Literal, get_args

from harkback.records.lesson import Lesson
from harkback.records.note import Note
from harkback.text.spans import replaced

Role = Literal["user", "assistant"]
Source = Literal["harness", "import", "tool", "api"]
State = Literal["live", "buried", "erased"]
Listed = Literal["note", "lesson"]  # the few memories that a store can list without a scan

ROLES: tuple[Role, ...] = get_args(Role)
VALID_OUTCOMES = frozenset({"acted", "used", "dismissed", "deferred", "contradicted"})
EPISODIC = "episodic"
SEMANTIC = "semantic"
DAY = 86_400.0


@dataclass(frozen=True, slots=True)
class Cycle:
    """A recurring rise in strength. `period` and `phase` are in seconds; the peaks are at `phase`."""

    period: float
    amplitude: float = 1.0
    phase: float = 0.0

    def __post_init__(self) -> None:
        if not (0 < self.period < math.inf and 0 <= self.amplitude < math.inf and math.isfinite(self.phase)):
            raise ValueError("a cycle needs a positive period, an amplitude of 0 or more and a finite phase")


@dataclass(frozen=True, slots=True)
class Occurrence:
    """One turn in which a text was said."""

    receipt: str  # equal for every delivery of the same turn
    at: float
    session_id: str | None = None
    turn_id: str | None = None
    position: int = 0
    imported: bool = False
    noted: bool = False  # the note-taker is done with it


@dataclass(frozen=True, slots=True)
class Mark:
    """An outcome that has acted on a memory, with the clocks that it found, so that it can be taken back."""

    outcome: str
    at: float
    decay_clock: float | None = None  # None if an earlier version recorded the outcome
    last_accessed: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    """One passage of what someone said. Session, turn and position are those of its first occurrence."""

    key: str
    agent_id: str
    content: str
    role: Role
    created_at: float
    decay_clock: float
    session_id: str | None = None
    turn_id: str | None = None
    position: int = 0  # of its turn in the session
    part: int = 0  # of this passage in its turn
    occurrences: tuple[Occurrence, ...] = ()  # oldest first
    source: Source = "api"
    author: str = ""
    importance: float = 0.5
    tier: str = EPISODIC
    pinned: bool = False
    tags: tuple[str, ...] = ()
    confidence: float = 0.5
    evidence_count: int = 0
    dismissal_count: int = 0
    access_count: int = 0
    last_accessed: float | None = None
    decay_rate: float | None = None
    cycle: Cycle | None = None
    rules: tuple[str, ...] = ()  # its sentences that are standing instructions in force
    rule_by_hand: bool = False  # the user made it a rule, whatever its wording
    not_rules: tuple[str, ...] = ()  # fingerprints of its sentences that, the user said, are no rules
    judged_by: int = 0  # the version of the recogniser that found its rules and links
    superseded_by: str | None = None
    amended_by: str | None = None  # a later memory changes part of this one, or may
    replaces: tuple[str, ...] = ()  # the memories that this one supersedes or amends
    unlinked: bool = False  # it has yet to be compared with the statements that it may change
    stands_despite: tuple[str, ...] = ()  # later memories that, the user said, do not change this one
    edited_from: tuple[str, ...] = ()  # its earlier wordings, which a hard forget destroys with it
    edited_to: tuple[str, ...] = ()  # while it is buried: the wordings that an edit put in its place
    kept_down: tuple[str, ...] = ()  # while it is buried: the memories that it had superseded
    mark: Mark | None = None  # what a person last chose for it outside any turn
    branch: str | None = None  # checked out when it was first said
    tool_calls: int = 0  # how many led to this reply
    borrowed: tuple[tuple[int, int], ...] = ()  # stretches of the content that its author pasted or quoted
    note: Note | None = None
    lesson: Lesson | None = None

    @property
    def own_words(self) -> str:
        """The content with a line break in place of each stretch that is someone else's."""
        return replaced(self.content, self.borrowed, "\n").strip() if self.borrowed else self.content

    @property
    def said_at(self) -> float:
        """When it was last said."""
        return self.occurrences[-1].at if self.occurrences else self.created_at


@dataclass(frozen=True, slots=True, kw_only=True)
class Tombstone:
    """Why and when a memory was forgotten, and how it stood then."""

    key: str
    fingerprint: str
    tier: str
    importance_at_death: float
    confidence_at_death: float
    evidence_count: int
    dismissal_count: int
    tombstoned_at: float
    reason: str


@dataclass(frozen=True, slots=True)
class Erasure:
    """What a hard forget leaves, to tell a copy of the destroyed turns from the text said anew."""

    at: float
    receipts: tuple[str, ...] = ()
    is_purge: bool = False  # which spares the notes that were made from it

    def covers(self, said: Occurrence) -> bool:
        return said.at < self.at or said.receipt in self.receipts


@dataclass(frozen=True, slots=True)
class Entry:
    """All that a store holds under one key.

    Live: a memory. Buried: a memory and its tombstone. Erased: neither, which keeps an import from
    bringing the text back.
    """

    key: str
    memory: Memory | None = None
    tombstone: Tombstone | None = None
    burials: int = 0
    restored_at: float | None = None
    revision: int = 0  # set by the store; 0 for an entry that it does not hold yet
    erasure: Erasure | None = None  # of an erased entry, unless a version that kept none erased it

    @property
    def was_purged(self) -> bool:
        return bool(self.memory is None and self.erasure and self.erasure.is_purge)

    @property
    def state(self) -> State:
        if self.memory is None:
            return "erased"
        return "buried" if self.tombstone else "live"

    @property
    def live(self) -> Memory | None:
        return None if self.tombstone else self.memory

    @property
    def kind(self) -> Listed | None:
        if self.memory and self.memory.note:
            return "note"
        return "lesson" if self.memory and self.memory.lesson else None


def is_held_back(memory: Memory) -> bool:
    """A note that was made from leave for one job is not offered until the user confirms or pins it."""
    return bool(memory.note and memory.note.for_one_job and not memory.pinned)


def digest(*parts: object, length: int = 16) -> str:
    """A short, stable name for these values."""
    hashed = hashlib.blake2b("\0".join(map(str, parts)).encode(errors="surrogatepass"), digest_size=20)
    needed = (length + 7) // 8 * 5  # five bytes make eight letters, and encoding them is slow
    return base64.b32encode(hashed.digest()[:needed]).decode().lower()[:length]


def fingerprint(content: str) -> str:
    """Equal for texts that differ only in white space or Unicode composition."""
    return digest(" ".join(unicodedata.normalize("NFC", content).split()))


def key_of(role: Role, content: str) -> str:
    """Derived from the text, so that writers that never meet agree on it. Part of the stored format."""
    return key_by_fingerprint(role, fingerprint(content))


def agents_note_key(content: str) -> str:
    """The key of a note that the user did not write. A reply that repeats the note is another memory."""
    return digest("note", fingerprint(content), length=10)


def key_by_fingerprint(role: Role, content_fingerprint: str) -> str:
    return digest(role, content_fingerprint, length=10)
