"""The lessons that are known, as hashes, and what a command means for them."""

from dataclasses import dataclass, field, replace

from harkback.lessons.cures import Failure
from harkback.lessons.trail import Command
from harkback.records.lesson import Lesson
from harkback.records.memory import Memory

MOST_ANSWERS = 2  # lessons for one obstacle


@dataclass(frozen=True, slots=True)
class Sighting:
    """A conversation found this cure."""

    lesson: Lesson
    session_id: str
    at: float
    is_imported: bool = False


@dataclass(frozen=True, slots=True)
class Known:
    marks: Lesson  # without its texts
    conversations: int
    at: float  # when it was last learnt
    is_own: bool = True  # the reader is among those who learnt it

    @classmethod
    def of(cls, lesson: Lesson, conversations: int, at: float, *, is_own: bool = True) -> "Known":
        return cls(replace(lesson, failed="", error="", worked="", learnt_by=()), conversations, at, is_own)

    def is_needless(self, proofs: set[str]) -> bool:
        """That one person has a program does not show that a teammate has."""
        return self.marks.failed_step in proofs and (self.is_own or not self.marks.lacks_program)

    def is_disproved(self, failure: Failure | None, disproofs: set[str]) -> bool:
        if not (failure and self.marks.worked_step in disproofs):
            return False
        obstacle = failure.obstacle
        if obstacle.kind == "program" and not self.is_own:
            return False
        # A complaint in unknown words may be a passing one, and an exception is about the code that ran.
        is_telling = obstacle.kind and (not obstacle.is_raised or any(map(failure.names, failure.suspects)))
        return bool(is_telling) or failure.identity == self.marks.obstacle


@dataclass(slots=True)
class KnownLessons:
    by_key: dict[str, Known] = field(default_factory=dict)
    # Obstacles whose lesson was forgotten. An old conversation must not teach it again in other words.
    forgotten: set[str] = field(default_factory=set)

    def put(self, memory: Memory, reader: str) -> None:
        if memory.lesson and memory.lesson.holds_for(reader):
            conversations = len({said.session_id for said in memory.occurrences})
            is_own = reader in memory.lesson.learnt_by
            self.by_key[memory.key] = Known.of(memory.lesson, conversations, memory.said_at, is_own=is_own)

    def drop(self, key: str) -> None:
        if known := self.by_key.pop(key, None):
            self.forgotten.add(known.marks.obstacle)

    def same_as(self, lesson: Lesson) -> str | None:
        """Return the key of the lesson that has this remedy for this obstacle."""
        keys = (key for key in self.about(lesson.obstacle) if self.by_key[key].marks.change == lesson.change)
        return next(keys, None)

    def about(self, obstacle: str) -> list[str]:
        """Return the keys of this obstacle's lessons, the best proven first."""
        return [key for key in self._ranked() if self.by_key[key].marks.obstacle == obstacle]

    def repeated(self) -> list[str]:
        """Return the keys of the lessons for obstacles that more than one conversation had to get past."""
        best: dict[str, list[str]] = {}
        for key in self._ranked():
            best.setdefault(self.by_key[key].marks.obstacle, []).append(key)
        return [keys[0] for keys in best.values() if self.by_key[keys[0]].conversations > 1]

    def ended_by(self, command: Command, at: float, *, is_set_up: bool) -> list[str]:
        """Return the keys of the lessons whose failed command has now worked, or whose cure has failed.

        `is_set_up`: the shell may have kept a folder or an environment, which would explain either.
        """
        proofs, disproofs = command.proofs, command.disproofs
        return [
            key
            for key, known in self.by_key.items()
            if known.is_needless(proofs) or known.is_disproved(command.failure, disproofs)
            if known.at <= at and not (is_set_up and known.marks.needs_set_up)
        ]

    def _ranked(self) -> list[str]:
        return sorted(self.by_key, key=lambda key: (-self.by_key[key].conversations, -self.by_key[key].at))
