"""Reduces a client's account of a tool call to its command or path, and its error."""

import json
import re
import shlex
from dataclasses import dataclass

LONGEST_TEXT = 8_000  # characters of an input or an error, taken from both ends
FAILED = "Failed"  # the error of a call that gives no reason

_SUBJECTS = ("command", "cmd", "file_path", "filePath", "notebook_path", "absolute_path", "dir_path", "path")
_PATCHES = ("input", "patch", "patchText", "command")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+?)\r?$", re.MULTILINE)
_SHELL_FLAGS = ("-c", "-lc", "-command", "/c")


@dataclass(frozen=True, slots=True)
class Ending:
    """How a call ended. One that was cancelled or left running has none: it neither worked nor failed."""

    error: str | None = None
    output: str = ""  # of a command that exited with 0


def decoded(arguments: object) -> object:
    """Arguments that a history keeps as JSON text. Other text, such as a patch, stays as it is."""
    try:
        return json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        return arguments


def subject(arguments: object) -> str:
    """A call's command, or its paths. "" for a tool that has neither, whatever shape its arguments have."""
    named = arguments if isinstance(arguments, dict) else {"input": arguments}
    for patch in map(named.get, _PATCHES):
        if isinstance(patch, str) and patch.lstrip().startswith("*** Begin Patch"):
            return shortened(" ".join(_PATCHED_FILE.findall(patch)))
    for value in map(named.get, _SUBJECTS):
        if value and isinstance(value, str):
            return shortened(value)
        if value and isinstance(value, list) and all(isinstance(word, str) for word in value):
            in_shell = len(value) > 2 and value[-2].lower() in _SHELL_FLAGS
            return shortened(value[-1] if in_shell else shlex.join(value))
    return ""


def exited(code: object, output: str) -> Ending | None:
    """How a command with this exit code ended. Without a code it has not."""
    if not isinstance(code, int):
        return None
    return Ending(f"Exit code {code}\n{output}") if code else Ending(output=output)


def text_of(result: object) -> str:
    """The text in a tool's result, which is a string, a list of parts, or one part."""
    if isinstance(result, str):
        return result
    parts = result if isinstance(result, list) else [result]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))


def shortened(text: str) -> str:
    """At most LONGEST_TEXT characters that any store takes."""
    if len(text) > LONGEST_TEXT:
        half = LONGEST_TEXT // 2 - 2
        # Whole words only: part of a secret would not be recognised as one.
        head, tail = text[:half], text[-half:]
        text = head[: max(map(head.rfind, " \n")) + 1] + "\n…\n" + re.sub(r"^\S*", "", tail)
    return text.replace("\0", "").encode(errors="replace").decode()
