"""Tells from a command's output that it failed, where no exit code does."""

import re

from harkback.lessons.commands import HANDLES_FILES, Step, steps_of, without_documents
from harkback.lessons.obstacles import LONGEST_LINE

EDGE = 2  # lines that are read from each end

_ONLY_SHOWS = frozenset({"log", "logs", "--log", "--log-failed", "journalctl", "dmesg", "help", "--help"})

# How shells and most programs word a refusal.
_COMPLAINT = re.compile(
    r"^\s*(?:npm )?(?:error|fatal|usage|err!|err_\w+|unknown|invalid)\b|^[\w.]+Error: "
    r"|^(?:command not found|could not|cannot|unable to|failed to)\b|\*\*\* .*Error \d|is not an? \S+ command"
    r"|environment variable is not|^exit(?: code)?[:= ]+[1-9]"
    r"|: .{0,200}(?:not found|no such |not recognized|permission denied|not permitted|no module named"
    r"|(?:unknown|invalid|illegal|unrecognized) (?:option|flag|command|argument)|no rule to make)",
    re.IGNORECASE,
)


def has_failed(command: str, output: str) -> bool:
    """For a command whose exit code is not known."""
    return _is_about(_complaints(output), _steps(command))


def hides_failure(command: str, output: str) -> bool:
    """Whether a step failed although the command exited with 0, as in `make test | tail`."""
    if not (lines := _complaints(output)):
        return False
    return _is_about(lines, [step for step in _steps(command)[:-1] if step.joint in ("|", ";", "\n")])


def _steps(command: str) -> list[Step]:
    return steps_of(without_documents(command))


def _complaints(output: str) -> list[str]:
    lines = [line[:LONGEST_LINE] for line in output.splitlines() if line.strip()]
    return list(filter(_COMPLAINT.search, lines[:EDGE] + lines[-EDGE:]))


def _is_about(lines: list[str], steps: list[Step]) -> bool:
    working = [step for step in steps if not (step.is_idle or step.prepares)]
    if any(step.program not in HANDLES_FILES and _ONLY_SHOWS.isdisjoint(step.call) for step in working):
        return bool(lines)
    # A file or a log may only be showing an old error, so the line must be about the program itself.
    names = {step.program for step in steps}
    names |= {"fatal", "error"} if "git" in names else set()
    return any(not names.isdisjoint(line.split(": ")) for line in lines)
