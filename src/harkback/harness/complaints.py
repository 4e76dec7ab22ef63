"""Tells from a command's output that it failed, where no exit code does."""

import re

from harkback.lessons.commands import HANDLES_FILES, steps_of, without_documents

LONGEST_LINE = 400  # characters that are read

# How shells and most programs word a refusal.
_COMPLAINT = re.compile(
    r"^\s*(?:npm )?(?:error|fatal|usage|err!|err_\w+|unknown|invalid)\b|^[\w.]+Error: "
    r"|: .{0,200}(?:not found|no such |not recognized|permission denied|not permitted|no module named"
    r"|(?:unknown|invalid|illegal|unrecognized) (?:option|flag|command|argument)|no rule to make)",
    re.IGNORECASE,
)


def complaints(output: str) -> list[str]:
    """Return the first and the last line, where they word a refusal."""
    lines = output.strip().splitlines()
    return [line for line in lines[:1] + lines[-1:] if _COMPLAINT.search(line[:LONGEST_LINE])]


def hides_failure(command: str, output: str) -> bool:
    """Whether a step failed although the command exited with 0, as in `make test | tail`."""
    if not (lines := complaints(output)):
        return False
    steps = steps_of(without_documents(command))[:-1]
    hidden = {step.program for step in steps if step.joint in ("|", ";", "\n") and not step.is_idle}
    if hidden - HANDLES_FILES:
        return True
    # `cat log | tail` may only be showing an old error, so the line must be about the program itself.
    names = hidden | {"fatal", "error"} if "git" in hidden else hidden
    return any(not names.isdisjoint(line.split(": ")) for line in lines)
