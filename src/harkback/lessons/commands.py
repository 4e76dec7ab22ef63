"""Reads a shell command as steps, well enough to compare two of them. Nothing is run or expanded."""

import re
from dataclasses import dataclass
from itertools import dropwhile, takewhile

SHELLS = frozenset(
    {"bash", "powershell", "shell", "shell_command", "local_shell", "run_shell_command"}
    | {"exec", "exec_command", "terminal"}
)
PROJECT = "$PROJECT"  # stands for the project's root, so that checkouts in different places agree
# What one of these prints is mostly data, and that it misses a file says only where the shell stood.
HANDLES_FILES = frozenset(
    {"ls", "cat", "head", "tail", "sed", "awk", "wc", "grep", "rg", "find", "nl", "stat", "file", "diff"}
    | {"tree", "du", "cp", "mv", "scp", "mkdir", "touch", "cd", "git", "jq", "open", "tar", "chmod"}
)

_PREPARES = frozenset({"", "cd", "pushd", "source", ".", "export", "unset", "eval", "nvm", "conda", "chmod"})
# Programs that run another, whose name then says what the step is about.
_LAUNCHERS = frozenset({"env", "time", "timeout", "nohup", "command", "exec", "sudo", "xargs"})
_KEYWORDS = frozenset({"if", "then", "else", "elif", "while", "until", "do", "!", "{"})
_IDLE = frozenset({"", "echo", "printf", "pwd", "sleep", "true", ":", "set", "done", "fi", "for", "}"})

_HERE_DOCUMENT = re.compile(r"(<<-? ?['\"]?(\w++)['\"]?[^\n]*+)\n.*?(?:\n[ \t]*\2\b|\Z)", re.DOTALL)
# A quote may be left open, since a long command is cut.
_TOKEN = re.compile(
    r"""(?P<noise>\#[^\n]*|\\\n|[\d&]?(?:>>?|<<?-?)&?[ ]?[^\s;&|()]*)
    |(?P<joint>&&|\|\||[;|&\n])
    |(?P<word>(?:"(?:\\.|[^"\\])*+"?|'[^']*+'?|\$\([^)]*+\)?|\\.|[^\s;&|<>"'\\])++)""",
    re.VERBOSE | re.DOTALL,
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_WORD = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class Step:
    """One program and its arguments as they were typed, without redirections."""

    words: tuple[str, ...]
    start: int = 0  # in the command
    joint: str = ""  # what follows it: "&&", "|", ";" and so on

    @property
    def call(self) -> tuple[str, ...]:
        """The words from the program on."""
        return tuple(dropwhile(_is_preamble, self.words))

    @property
    def program(self) -> str:
        return name_of(self.call[0]) if self.call else ""

    @property
    def task(self) -> tuple[str, ...]:
        """The program and its subcommands, such as `gh pr diff`."""
        return self.program, *takewhile(is_name, self.call[1:3])

    @property
    def is_idle(self) -> bool:
        """Whether it only prints, waits or structures the command."""
        return self.program in _IDLE and not any(map(is_assignment, self.words))

    @property
    def terms(self) -> frozenset[str]:
        return terms_of(" ".join(self.call))

    @property
    def prepares(self) -> bool:
        """Whether it sets the folder or the environment for the steps that follow."""
        return self.program in _PREPARES


def is_shell(tool: str) -> bool:
    return tool.lower() in SHELLS


def without_documents(command: str) -> str:
    """Return the command without the bodies of its here-documents, which are data."""
    return _HERE_DOCUMENT.sub(r"\1 …", command)


def steps_of(command: str) -> list[Step]:
    steps: list[Step] = []
    words: list[str] = []
    start = 0
    for token in _TOKEN.finditer(command):
        if token["word"] and (word := token["word"] if words else token["word"].lstrip("()")):
            start = start if words else token.start()
            words.append(word if "(" in word else word.removesuffix(")") or word)
        elif token["joint"] and words:
            steps.append(Step(tuple(words), start, token["joint"]))
            words = []
    return [*steps, Step(tuple(words), start)] if words else steps


def terms_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


def is_assignment(word: str) -> bool:
    return bool(_ASSIGNMENT.match(word))


def is_name(word: str) -> bool:
    """Whether the word could be a subcommand or a script's name, and not a flag, a path or a value."""
    return bool(re.fullmatch(r"[a-z][a-z0-9:_-]*", word))


def name_of(word: str) -> str:
    """Return the last part of a path."""
    return bare(word).rstrip("/").rpartition("/")[2]


def bare(word: str) -> str:
    """Return the word without quotes and escapes."""
    return re.sub(r"""["'\\]""", "", word)


def _is_preamble(word: str) -> bool:
    return word in _LAUNCHERS or word in _KEYWORDS or is_assignment(word) or word.isdigit()
