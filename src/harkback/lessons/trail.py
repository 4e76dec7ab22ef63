"""Follows one conversation's commands: which have failed, and which command cures which failure."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from harkback.intake.screening import screen
from harkback.lessons.commands import PROJECT, Step, steps_of, without_documents
from harkback.lessons.cures import Failure, cure_of
from harkback.lessons.obstacles import obstacle_in
from harkback.lessons.safety import is_unsafe, raises_the_stakes
from harkback.lessons.wording import lesson_of, signature
from harkback.records.lesson import Lesson
from harkback.text.frame import inert

LONGEST_COMMAND = 4_000  # characters; a longer one is a script, and teaches nothing
ERROR_EDGE = 4_000  # characters that are read from each end of an error
MOST_STEPS = 40
MOST_FAILURES = 100
# A cure comes within a few commands. Parallel work can put many between, but then the two are close.
SOON, PATIENCE = 6, 600.0  # commands, seconds


@dataclass(frozen=True, slots=True)
class Command:
    """A finished shell command, screened, with the project's root replaced by a marker."""

    text: str
    worked: bool
    failure: Failure | None = None  # set if an obstacle stopped it

    @property
    def proofs(self) -> set[str]:
        """The signatures of the steps that are known to have worked. A pipe or a `;` hides a failure."""
        steps = steps_of(self.text) if self.worked else []
        proofs = set()
        for place, step in enumerate(steps):
            is_hidden = any(later.joint in (";", "\n", "||", "&") for later in steps[place:-1])
            is_hidden |= step.joint in ("|", "&") or any(earlier.joint == "||" for earlier in steps[:place])
            if not is_hidden:
                proofs.add(signature(steps, step))
                proofs.add(signature(steps, Step(step.words[:1], step.start)))
        return proofs

    @property
    def disproofs(self) -> set[str]:
        """The signatures of the steps that the error may be about."""
        if not self.failure:
            return set()
        return {signature(steps_of(self.text), step) for step in self.failure.suspects}


@dataclass(slots=True)
class OpenFailure:
    failure: Failure
    number: int  # of the command in its conversation
    at: float
    has_slip: bool = False


@dataclass(frozen=True, slots=True)
class Learnt:
    lesson: Lesson
    is_slip: bool  # worth knowing only if another conversation meets the same obstacle
    only_omits: bool  # it leaves out what was refused, so any known cure is at least as good


@dataclass(slots=True)
class Trail:
    failures: list[OpenFailure] = field(default_factory=list)
    commands: int = 0
    is_set_up: bool = False  # a command changed the folder or the environment, which the shell may keep

    def follow(self, command: Command, now: float) -> Learnt | None:
        """Take in the next command. Return what it teaches, if it cures an earlier one."""
        self.commands += 1
        self.failures = [
            open_ for open_ in self.failures if self._is_recent(open_) or now - open_.at <= PATIENCE
        ][-MOST_FAILURES:]
        if command.failure:
            self.failures.append(OpenFailure(command.failure, self.commands, now))
        elif not command.worked:
            self._close_those_rerun_by(command.text)
        if not command.worked:
            return None
        self.is_set_up |= any(step.prepares for step in steps_of(command.text))
        # Something else cured these, such as an installation.
        self.failures = [open_ for open_ in self.failures if open_.failure.command != command.text]
        return self._learn_from(command.text)

    def _learn_from(self, command: str) -> Learnt | None:
        cures = [
            (open_, cure)
            for open_ in reversed(self.failures)
            if (cure := cure_of(open_.failure, command))
            if (cure.is_plain or not open_.has_slip)
            if self._is_recent(open_) or (cure.is_plain and cure.is_close)
        ]
        if not cures:
            return None
        cured, cure = max(cures, key=lambda pair: (pair[1].is_plain, pair[1].likeness))
        cured.has_slip = True
        if cure.is_plain:
            identity = cured.failure.identity
            self.failures = [open_ for open_ in self.failures if open_.failure.identity != identity]
        is_slip = cure.is_doubtful or cure.is_evident or cure.is_for_one_job or not cure.is_plain
        only_omits = not (cure.added or cure.prepared)
        if is_unsafe(command) or raises_the_stakes(" ".join(cure.failed.words), " ".join(cure.worked.words)):
            return None
        return Learnt(lesson_of(cure, command), is_slip, only_omits)

    def _close_those_rerun_by(self, command: str) -> None:
        """The failed step has run again, and failed on its result. What follows mends that result."""
        ran = {step.words for step in steps_of(command)}
        self.failures = [
            open_ for open_ in self.failures if any(step.words not in ran for step in open_.failure.suspects)
        ]

    def _is_recent(self, open_: OpenFailure) -> bool:
        return self.commands - open_.number <= SOON


def read_command(text: str, error: str | None, *, root: Path | None, secrets: str) -> Command | None:
    """Return the command as lessons may see it, or None if they may not. The cost is bounded."""
    if len(text) > LONGEST_COMMAND:
        text = without_documents(text[: 10 * LONGEST_COMMAND])
    if len(text) > LONGEST_COMMAND:
        return None
    text = without_documents(_screened(text, root, secrets))
    if not 0 < len(steps_of(text)) <= MOST_STEPS:
        return None
    if error is None:
        return Command(text, worked=True)
    error = "\n".join(map(inert, edges_of(error).splitlines()))
    obstacle = obstacle_in(_screened(error, root, secrets))
    return Command(text, worked=False, failure=Failure(text, obstacle) if obstacle else None)


def edges_of(text: str) -> str:
    """Return the start and the end of a long text, without the words that were cut, which may be secrets."""
    if len(text) <= 2 * ERROR_EDGE:
        return text
    head, tail = text[:ERROR_EDGE].rpartition(" ")[0], text[-ERROR_EDGE:].partition("\n")[2]
    return f"{head}\n{tail}"


def _screened(text: str, root: Path | None, secrets: str) -> str:
    text = screen(text, role="assistant", secrets=secrets).text
    if root and len(root.parts) > 1 and root != Path.home():
        text = re.sub(rf"(?<![\w./-]){re.escape(str(root))}(?![\w.-])", lambda _: PROJECT, text)
    return text
