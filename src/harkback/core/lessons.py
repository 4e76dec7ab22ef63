"""Learning lessons from commands, and retiring them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from harkback.budget import UNLIMITED, Budget
from harkback.core import forgetting, watching
from harkback.core.capture import store_turns
from harkback.core.project import Project
from harkback.core.watching import Pages
from harkback.errors import StoreError
from harkback.lessons.commands import is_shell
from harkback.lessons.known import MOST_ANSWERS, Known, KnownLessons, Sighting
from harkback.lessons.trail import Command, Trail, read_command
from harkback.project.repository import find_repository
from harkback.records.memory import Memory, digest, key_of
from harkback.records.turns import ToolCall, Turn

RETIRED = "retired"  # the reason on a lesson's tombstone


@dataclass(slots=True)
class Findings:
    """What a command has shown, and the store has yet to be told."""

    learnt: Sighting | None = None
    key: str = ""  # of that lesson
    ended: list[str] = field(default_factory=list)  # keys

    def __bool__(self) -> bool:
        return bool(self.learnt or self.ended)


def command_of(project: Project, call: ToolCall) -> Command | None:
    """Return the call as a screened shell command, if it is one."""
    if not is_shell(call.tool):
        return None
    return read_command(call.input, call.error, root=root_of(call), secrets=project.config.secrets)


def root_of(call: ToolCall) -> Path | None:
    if not call.folder:
        return None
    repository = find_repository(Path(call.folder))
    return repository.worktree if repository else Path(call.folder)


def take_in(
    pages: Pages,
    known: KnownLessons,
    trail: Trail,
    command: Command,
    session_id: str,
    at: float,
    *,
    is_imported: bool = False,
) -> Findings:
    """Follow one command. `known` is changed at once, so that no other process finds the same again."""
    findings = Findings(ended=known.ended_by(command, at, is_set_up=trail.is_set_up))
    for key in findings.ended:
        del known.by_key[key]
    sighting = None
    if learnt := trail.follow(command, at):
        lesson = learnt.lesson
        if learnt.only_omits and (others := known.about(lesson.obstacle)):
            lesson = replace(lesson, change=known.by_key[others[0]].marks.change)
        sighting = Sighting(lesson, session_id, at, is_imported)
        earlier = _slip_of_another(pages, lesson.obstacle, session_id, at)
        is_proven = known.same_as(lesson) or (earlier and earlier.lesson.change == lesson.change)
        if learnt.is_slip and not is_proven:
            pages.put_slip(sighting)
            sighting = None
    elif command.failure and not answers(known, command):
        sighting = _slip_of_another(pages, command.failure.identity, session_id, at)
    if sighting and not (sighting.is_imported and sighting.lesson.obstacle in known.forgotten):
        pages.drop_slip(sighting.lesson.obstacle)
        key = known.same_as(sighting.lesson) or key_of("assistant", sighting.lesson.text)
        known.by_key.setdefault(key, Known.of(sighting.lesson, 1, sighting.at))
        findings.learnt, findings.key = sighting, key
    return findings


def answers(known: KnownLessons, command: Command | None) -> list[str]:
    """Return the keys of the lessons about the obstacle that stopped this command."""
    return known.about(command.failure.identity)[:MOST_ANSWERS] if command and command.failure else []


def store(project: Project, findings: Findings) -> bool:
    """Tell the store. Returns whether it has gained a lesson."""
    is_new = False
    try:
        if findings.learnt:
            held = project.ledger.memories([findings.key]).get(findings.key)
            [stored] = store_turns(project, [_turn_of(project, findings.learnt, held)])
            is_new = bool(stored.changed) and not held
    except StoreError:
        park(project, findings)
        raise
    for key in findings.ended:
        forgetting.forget(project, key, RETIRED)
    return is_new


def park(project: Project, findings: Findings) -> None:
    """Keep a lesson in the spool until the store is back."""
    if findings.learnt:
        project.spool.park(_turn_of(project, findings.learnt, None))


def learn_from_history(project: Project, calls: Sequence[tuple[float, ToolCall]]) -> int:
    """Learn from one conversation's past calls, each with its time. Returns the number of new lessons."""
    if not (project.config.tools and calls):
        return 0
    known = watching.current(project, UNLIMITED).lessons
    if not (known.by_key or any(call.error for _, call in calls)):
        return 0
    commands = [
        (at, call.session_id, command) for at, call in calls if (command := command_of(project, call))
    ]
    with watching.pages_of(project) as pages:
        watch_list, trail = pages.watch_list(), Trail()
        found = [
            take_in(pages, watch_list.lessons, trail, command, session_id, at, is_imported=True)
            for at, session_id, command in commands
        ]
        pages.put_watch_list(watch_list)
    return sum(store(project, findings) for findings in found)


def brief_lessons(project: Project, budget: Budget = UNLIMITED) -> list[Memory]:
    """Return the lessons that more than one conversation had to learn, the most often learnt first."""
    if not project.config.tools or budget.is_overdue:
        return []
    live = {entry.key: entry.live for entry in project.ledger.of_kind("lesson") if entry.live}
    known = KnownLessons()
    for memory in filter(watching.is_in_force, live.values()):
        known.put(memory, project.config.author)
    return [live[key] for key in known.repeated()]


def _slip_of_another(pages: Pages, obstacle: str, session_id: str, at: float) -> Sighting | None:
    slip = pages.slip(obstacle)
    return slip if slip and slip.session_id != session_id and slip.at <= at else None


def _turn_of(project: Project, sighting: Sighting, held: Memory | None) -> Turn:
    """A lesson that is learnt again keeps its wording, and counts each conversation once."""
    return Turn(
        role="assistant",
        source="import" if sighting.is_imported else "tool",
        at=sighting.at,
        receipt=digest(sighting.session_id, sighting.lesson.obstacle, length=10),
        passages=(held.content if held else sighting.lesson.text,),
        author=project.config.author,
        session_id=sighting.session_id,
        position=0,
        lesson=replace(sighting.lesson, learnt_by=(project.config.author,)),
    )
