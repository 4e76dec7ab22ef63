"""Turns a cure into a lesson: one short, inert line, and the hashes by which it is known again."""

import re
from itertools import pairwise
from pathlib import Path

from harkback.lessons.commands import PROJECT, Step, steps_of
from harkback.lessons.cures import Cure
from harkback.lessons.obstacles import TELLING
from harkback.records.lesson import Lesson
from harkback.records.memory import digest
from harkback.text.frame import inert

FAILED, WORKED, DIFFERENCE = 70, 130, 60  # the most characters of each that are shown

_OUTSIDE = re.compile(
    r"(?<![\w.$)}/*-])(?:~/|\$HOME\b|/(?:Users|home|root|opt|usr|var|private|mnt|nix|Library|Applications)/)"
    r"|\b[A-Za-z]:\\"
)
# These find a program through the project's own files, so they work for everyone.
_RUNNERS = frozenset(
    {"uv", "poetry", "pdm", "hatch", "pipenv", "npx", "npm", "pnpm", "yarn", "bun", "bunx", "bundle"}
    | {"mise", "make", "just", "docker", "go", "cargo", "sh", "bash"}
)
_OF_ONE_SYSTEM = re.compile(r" option -- |invalid command code|localhost|\bsocket\b")  # its tools or servers
_CHOOSES_A_SET_UP = re.compile(
    r"(?!\w*(?:PATH|_ENV)=|CI=)[A-Za-z_]\w*=|--(?:context|profile|host|port|user|kubeconfig)\b"
    r"|(?:conda|nvm|eval|-[uU])$|.*(?:localhost|127\.0\.0\.1)"
)


def lesson_of(cure: Cure, command: str) -> Lesson:
    obstacle, before = cure.failure.obstacle, steps_of(cure.failure.command)
    # Any later use of a missing program shows that it has been installed.
    is_missing = obstacle.kind == "program" and cure.failed.words[0] == obstacle.subject
    failed = Step(cure.failed.words[:1], cure.failed.start) if is_missing else cure.failed
    texts = (
        _failed(cure),
        _cut(_line(obstacle.line), TELLING),
        _worked(cure, command),
    )
    return Lesson(
        *texts,
        obstacle=cure.failure.identity,
        change=cure.change,
        failed_step=signature(before, failed),
        worked_step=signature(steps_of(command), cure.worked),
        needs_set_up=bool(cure.prepared) or obstacle.kind == "folder",
        lacks_program=obstacle.kind in ("program", "module"),
        is_local=_is_about_the_machine(cure) or any(map(_OUTSIDE.search, texts)),
    )


def signature(steps: list[Step], step: Step) -> str:
    """Return a hash of a step with those before it that set its folder and environment."""
    setting = [earlier for earlier in steps if earlier.start < step.start and earlier.prepares]
    words = (word for part in (*setting, step) for word in part.words)
    return digest(*("#" if word.isdigit() else _relative(word) for word in words))


def _is_about_the_machine(cure: Cure) -> bool:
    """When in doubt it is: a teammate who is not told learns it in turn, and one who is told is misled."""
    obstacle, failed, worked = cure.failure.obstacle, cure.failed.program, cure.worked.program
    new_words = (*cure.added, *(word for step in cure.prepared for word in step.words))
    if any(map(_CHOOSES_A_SET_UP.match, new_words)):
        return True
    if obstacle.kind == "program" or failed != worked:
        # `docker compose` for `docker-compose` is the same program, installed in another way.
        is_the_projects = worked in _RUNNERS and worked not in failed.split("-")
        paths = (word for step in (*cure.prepared, cure.worked) for word in step.words[:2] if "/" in word)
        return not (is_the_projects or any(word not in cure.failed.words for word in paths))
    return obstacle.kind == "shell" or bool(_OF_ONE_SYSTEM.search(obstacle.line))


def _failed(cure: Cure) -> str:
    """Return the failed step. If it is long, the middle goes before the word at fault does."""
    words = [_line(word) for word in cure.failed.words]
    text = _cut(" ".join(words), FAILED)
    at_fault = next((word for word in words if cure.failure.faults(word) and " " not in word), "")
    if at_fault in text or len(at_fault) > FAILED // 2:
        return text
    return f"{_cut(text, FAILED - len(at_fault) - 1)} {at_fault}"


def _worked(cure: Cure, command: str) -> str:
    """Return the command up to the step that changed, from its start if that still shows the change."""
    first = min(step.start for step in (*cure.prepared, cure.worked))
    text = _line(command[0 if first < WORKED // 2 else first : _end_of(cure.worked, command)])
    step, failed = (_line(" ".join(step.words)) for step in (cure.worked, cure.failed))
    same = next((place for place, (a, b) in enumerate(zip(step, failed, strict=False)) if a != b), 0)
    if same > WORKED - DIFFERENCE // 2:
        start = step.rfind(" ", 0, same) + 1
        return f"{_cut(text, WORKED - DIFFERENCE // 2)} {_cut(step[start:], DIFFERENCE)}"
    return _cut(text, WORKED)


def _end_of(step: Step, command: str) -> int:
    """Return where its work ends: with its pipeline, or with the one that it prepares for."""
    for before, after in pairwise(steps_of(command)):
        if before.start >= step.start and before.joint != "|" and not before.prepares:
            return command.rindex(before.joint, 0, after.start)
    return len(command)


def _line(text: str) -> str:
    text = re.sub(rf"\bcd \"?{re.escape(PROJECT)}/?\"?(?=[\s;&]|$)", "cd <project root>", text)
    text = _relative(text).replace(f"{Path.home()}/", "~/").replace("\\\n", " ").replace("`", "'")
    return " ".join(inert(text).split())


def _relative(text: str) -> str:
    return re.sub(rf"{re.escape(PROJECT)}(/(?=[\w.]))?", lambda found: "" if found[1] else ".", text)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most].rstrip()}…"
