"""Decides whether a command that worked is the cure of one that failed.

It is, if it does the same work and differs in a way that answers the error. Most commands that follow a
failure are merely the next thing to do.
"""

import re
from dataclasses import dataclass

from harkback.lessons.commands import (
    HANDLES_FILES,
    PROJECT,
    Step,
    bare,
    is_assignment,
    is_name,
    name_of,
    steps_of,
    terms_of,
)
from harkback.lessons.names import TRUNKS, may_stand_in, resemble
from harkback.lessons.obstacles import Obstacle
from harkback.records.memory import digest

KEPT = 0.6  # the share of a step's blameless terms that a rewording keeps
CLOSE = 0.75  # and of a quoted query or script, or of a command that comes much later
LIKE = 0.5  # the share of all terms that two commands have in common, if nothing else relates them

_SEARCHES = frozenset({"rg", "ag", "ack", "fd", "bat", "tree"})  # whose stand-ins only read files
# With one of these added, a command asks about the work or prepares for it.
_NOT_THE_WORK = frozenset(
    {"--help", "-h", "help", "--version", "--dry-run", ".schema", "which", "type", "whereis", "man"}
    | {"-v", "-vv", "--verbose", "--debug", "install", "add", "show", "info", "search"}
)
_PLACE = re.compile(r"(?<![\w.])(?:/[^\s/:]+){4}(?=/)")  # the folder above a deep path
_EXPANDS = re.compile(r"[][*?(){}!=$~^]")
_VARIABLE = re.compile(r"\b(?:\d+|(?=\w*\d)[0-9a-f]{7,})\b")


@dataclass(frozen=True, slots=True)
class Failure:
    command: str
    obstacle: Obstacle

    @property
    def suspects(self) -> list[Step]:
        """The steps that the error may be about, the likeliest first."""
        steps = [step for step in steps_of(self.command) if not step.is_idle]
        named = [step for step in steps if self.names(step)]
        return named or [step for step in steps if not step.prepares] or steps

    @property
    def identity(self) -> str:
        """A hash that is equal whenever this obstacle is met, whatever else the command holds."""
        kind, subject = self.obstacle.kind, self.obstacle.subject
        if kind in ("program", "module") and subject:
            return digest(kind, subject)
        if kind == "shell":
            # A pattern that held brackets needs quotes, whichever path it was.
            line = self.obstacle.line
            return digest(kind, line if "*" in line else line.partition(":")[0])
        program = next((step.program for step in self.suspects), "")
        if kind == "name":  # a wrong owner or remote is guessed anew each time
            return digest(kind, program, *re.findall(r"[^\W_]", name_of(subject).lower()))
        if subject:
            return digest(kind, program, subject)
        if kind == "permission" and (place := _PLACE.search(self.obstacle.line)):
            return digest(kind, program, place[0])
        return digest(kind, program * (kind != "folder"), _VARIABLE.sub("#", self.obstacle.line))

    def names(self, step: Step) -> bool:
        """Whether the error names any word of this step."""
        return any(map(self.faults, step.words))

    def faults(self, word: str) -> bool:
        """Whether the error names this word of the command."""
        word = bare(word)
        if subject := self.obstacle.subject:
            if self.obstacle.kind == "usage" and len(subject) == 1:
                return bool(re.fullmatch(rf"-\w*{re.escape(subject)}\w*", word))
            if word == f"--{subject}":
                return True
            return _holds(word, subject) or all(_holds(word, part) for part in subject.split("/"))
        return len(word) > 2 and _holds(bare(self.obstacle.line), word.rstrip("/"))


@dataclass(frozen=True, slots=True)
class Cure:
    """How a step that worked differs from the one that failed."""

    failure: Failure
    failed: Step
    worked: Step
    prepared: tuple[Step, ...]  # changes of folder or environment that the failed command lacked

    @property
    def removed(self) -> list[str]:
        return [word for word in self.failed.words if word not in self.worked.words]

    @property
    def added(self) -> list[str]:
        return [word for word in self.worked.words if word not in self.failed.words]

    @property
    def likeness(self) -> float:
        return _overlap(self.failed.terms, self.worked.terms)

    @property
    def is_close(self) -> bool:
        """Whether the two belong together however much came between them."""
        return self.likeness >= CLOSE or (self.likeness > 0 and len(self.removed + self.added) <= 2)

    @property
    def change(self) -> str:
        """A hash that is equal for the same remedy on other arguments."""
        means = {word.partition("=")[0] for word in self.added if is_assignment(word) or word[0] == "-"}
        if self.failure.obstacle.kind == "name":  # the right name, wherever it stands
            means = set()
        return digest(self.worked.program, *sorted(means | {step.program for step in self.prepared}))

    @property
    def is_attempt(self) -> bool:
        """Whether it sets out to do the same work."""
        failed, worked = self.failed, self.worked
        if worked.is_idle or worked.joint == "||" or _NOT_THE_WORK.intersection(self.added):
            return False
        if worked.program == "make" and "-n" in self.added:  # a dry run
            return False
        if failed.program in " ".join(worked.call):
            return True
        only_asks = bool(_NOT_THE_WORK.intersection(failed.call[1:2])) and len(failed.call) == 2
        is_variant = resemble(failed.program, worked.program)
        return is_variant or (not only_asks and may_stand_in(failed.program, " ".join(worked.call[:3])))

    @property
    def is_plain(self) -> bool:
        """Whether the difference is of the sort that the error asks for. Any other may be a one-off slip."""
        match self.failure.obstacle.kind:
            case "program":
                return (
                    self._launches_otherwise or self._swaps_program or (self._rewords and bool(self._blamed))
                )
            case "module" | "permission" | "setting":
                return self._launches_otherwise or self._adds_flags or self._runs_it_elsewhere
            case "usage" if self.failed.program == "git":  # every model knows git, and has only mistyped
                return self._launches_otherwise or self._adds_flags
            case "usage":
                return self._launches_otherwise or self._adds_flags or self._swaps_program or self._rewords
            case "name":
                return self._rewords and len(self.added) >= len(self.removed) > 0
            case "shell":
                expanded = {bare(word) for word in self._blamed if _EXPANDS.search(word)}
                is_quoted = not expanded.isdisjoint(map(bare, self.added))
                return is_quoted and self.failed.program == self.worked.program
            case "folder" if self.failed.program == "cd":
                is_elsewhere = bool(self.added) and not self.added[-1].startswith((PROJECT, "/"))
                return self.worked.program == "cd" and is_elsewhere and not self.prepared
            case "folder":
                corrected = bool(self._blamed) and {*map(name_of, self.removed)} <= {
                    *map(name_of, self.added)
                }
                return self.failed.program not in HANDLES_FILES and (
                    corrected or self._launches_otherwise or self._adds_flags
                )
        is_given_more = self._adds_flags or (not self.removed and any(map(is_assignment, self.added)))
        return is_given_more or self._swaps_flag

    @property
    def is_evident(self) -> bool:
        """Whether the error alone leads to it, so that it saves nothing unless agents keep stumbling."""
        obstacle = self.failure.obstacle
        only_regroups = obstacle.kind == "usage" and not (obstacle.subject or self.added)
        return obstacle.kind == "shell" or obstacle.lists_choices or only_regroups

    @property
    def is_for_one_job(self) -> bool:
        """Whether it mends a quoted query or script, or a guessed name, which may never be needed again."""
        is_trunk = all(terms_of(" ".join(words)) & {*TRUNKS} for words in (self._blamed, self.added))
        is_guess = self.failure.obstacle.kind == "name" and not is_trunk
        return is_guess or any(" " in word for word in self._blamed)

    @property
    def mends_drift(self) -> bool:
        """Whether it only goes back to the project's root. The next shell starts there anyway."""
        obstacle = self.failure.obstacle
        is_kept = obstacle.kind == "usage" and self.failure.names(self.worked)
        is_lost = is_kept or (obstacle.kind == "folder" and self.failed.program != "cd")
        return is_lost and bool(self.prepared) and not self._is_set_up

    @property
    def is_doubtful(self) -> bool:
        """Whether the error is in unknown words, or the call is both reworded and run in another way."""
        if not self.failure.obstacle.kind:
            return not self._swaps_flag
        is_moved = bool(self.prepared) or self.failed.program in self.worked.call[1:]
        return is_moved and bool(self._blamed) and self.failure.obstacle.kind in ("usage", "name")

    @property
    def is_conceivable(self) -> bool:
        """Whether it could be the cure, if the obstacle should turn out to be met again."""
        kind = self.failure.obstacle.kind
        if kind == "folder" and self.failed.program in HANDLES_FILES:
            return bool(self.prepared)
        return bool(kind or self.likeness) and not self._runs_another_script

    @property
    def _blamed(self) -> list[str]:
        return list(filter(self.failure.faults, self.removed))

    @property
    def _runs_another_script(self) -> bool:
        ours, theirs = self.failed.task, self.worked.task
        is_same_runner = len(ours) > 1 and ours[:-1] == theirs[:-1]
        return is_same_runner and ours[-1] in self._blamed and not resemble(ours[-1], theirs[-1])

    @property
    def _kept(self) -> float:
        """The share of the failed step's terms, those at fault aside, that the other has too."""
        blameless = self.failed.terms - terms_of(self.failure.obstacle.subject or " ".join(self._blamed))
        return _share(blameless, self.worked.terms)

    @property
    def _loses_subject(self) -> bool:
        return bool(self._blamed) and not self.failure.names(self.worked)

    @property
    def _is_set_up(self) -> bool:
        """Going back to the project's root does not count: the shell had only drifted."""
        set_up = any(step.words[1:] not in ((PROJECT,), (".",), ("..",)) for step in self.prepared)
        return set_up or any(map(is_assignment, self.added))

    @property
    def _launches_otherwise(self) -> bool:
        """The same work in another folder or environment, by another path, or with or without a launcher."""
        ours, theirs = self.failed.call, self.worked.call
        if not (ours and theirs):
            return False
        if self._blamed and self.failed.words[-len(self.worked.words) :] == self.worked.words:
            return len(theirs) > 1
        if ours[0] == theirs[0] and self.failed.task == self.worked.task:
            return self._is_set_up and self._kept >= KEPT and not self._loses_subject
        if len(theirs) > 1 and ours[-len(theirs) :] == theirs:
            return True
        names = [name_of(word) for word in theirs]
        is_launched = self.failed.program in names[1:] or (
            names[0] == self.failed.program and ours[0] != theirs[0]
        )
        return (
            is_launched
            and (len(ours) == 1 or self._kept >= KEPT)
            and self.worked.program not in HANDLES_FILES
        )

    @property
    def _runs_it_elsewhere(self) -> bool:
        """The same arguments, given to another interpreter."""
        arguments = self.failed.call[1:]
        return bool(arguments) and self.worked.call[-len(arguments) :] == arguments and bool(self.added)

    @property
    def _swaps_program(self) -> bool:
        ours, theirs = self.failed.program, self.worked.program
        if ours == theirs or not self.failure.faults(ours):
            return False
        if resemble(ours, theirs):
            return True
        arguments = self.failed.terms - terms_of(ours)
        is_same_work = _overlap(arguments, self.worked.terms - terms_of(theirs)) >= LIKE
        return is_same_work and (ours in _SEARCHES) >= (theirs in HANDLES_FILES)

    @property
    def _adds_flags(self) -> bool:
        flags = [word for word in self.added if word.startswith("-")]
        return bool(flags) and self.failed.program == self.worked.program and not self.removed

    @property
    def _rewords(self) -> bool:
        """The same task, without what the error finds fault with."""
        if self.failed.program != self.worked.program:
            return False
        if not self._blamed:  # it may be about the order or the number of the arguments
            is_about_it = not self.failure.obstacle.subject or self.failure.names(self.failed)
            return is_about_it and self.failed.task == self.worked.task and set(self.added) <= {"--"}
        for word in self.removed:
            is_task = word in self.failed.task or (word in self._blamed and is_name(word))
            if is_task and not (word in self._blamed and any(resemble(word, new) for new in self.added)):
                return False
            if word in self._blamed and " " in word and _share(terms_of(word), self.worked.terms) < CLOSE:
                return False  # a quoted query or script, written anew
        return self._kept >= KEPT or (not self.added and len(self.worked.words) > 1)

    @property
    def _swaps_flag(self) -> bool:
        """Another flag for one that the error mentions, as in "Squash merges are not allowed"."""
        flags = all(word.startswith("--") for word in self.removed + self.added)
        mentioned = terms_of(" ".join(self.removed)) <= terms_of(self.failure.obstacle.line)
        return bool(self.removed) and flags and mentioned


def cure_of(failure: Failure, command: str) -> Cure | None:
    """Return how this command, which worked, may have cured the failure, or None if it did not."""
    before, after = steps_of(failure.command), steps_of(command)
    had = {step.words for step in before}
    work = {step.words for step in before if not (step.prepares or step.is_idle)}
    cures = []
    for failed in failure.suspects:
        if failed.program == "cd" and work and not any(step.words in work for step in after):
            continue  # a change of folder is judged by the work that follows it
        for place, worked in enumerate(after):
            prepared = tuple(step for step in after[:place] if step.prepares and step.words not in had)
            cure = Cure(failure, failed, worked, prepared)
            is_new = prepared or worked.words not in had or failed.program == "cd"
            is_other = prepared or failed.words != worked.words
            if is_new and cure.is_attempt and is_other and not cure.mends_drift:
                cures.append(cure)
    if plain := [cure for cure in cures if cure.is_plain]:
        cures = plain
    elif _overlap(terms_of(failure.command), terms_of(command)) <= LIKE:
        cures = [cure for cure in cures if cure.prepared and not cure.removed]
    else:
        cures = [cure for cure in cures if cure.is_conceivable]
    return max(cures, key=lambda cure: cure.likeness, default=None)


def _share(ours: frozenset[str], theirs: frozenset[str]) -> float:
    return len(ours & theirs) / max(len(ours), 1)


def _overlap(ours: frozenset[str], theirs: frozenset[str]) -> float:
    return len(ours & theirs) / max(len(ours | theirs), 1)


def _holds(text: str, part: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(part)}(?![\w-])", text))
