"""Finds the line of an error that says that a command could not start its work.

Failing tests, type errors and lint are the command's result and no obstacle: an edit cures them.
"""

import re
from dataclasses import dataclass
from typing import Literal

from harkback.lessons.names import TRUNKS

Kind = Literal["program", "module", "usage", "shell", "permission", "setting", "folder", "name"]

FIRST_LINES, LAST_LINES = 12, 12  # a program that cannot start says so at once, or last of all
LONGEST_LINE = 400
TELLING = 120  # characters of that line that a lesson shows

_TRUNK = rf"""['"]?(?P<subject>(?:\w+/)?(?:{"|".join(TRUNKS)}))(?:\.\.\S*?)?['"]?(?=[.:]?(?:\s|$))"""
_IT = r"""['"`‘]?(?P<subject>[^\s'"`’,]+?)['"`’]?(?=[.,:;?]?(?:\s|$))"""
# The first that matches decides, so the more exact stand first.
_WORDINGS: tuple[tuple[Kind, str], ...] = (
    ("folder", r"\bcd:(?:\d+:)? (?:no such file or directory|.*: no such file|can't cd)"),
    ("program", rf"command not found: {_IT}"),
    ("program", r"(?P<subject>[^\s:]+): command not found"),
    ("program", r"sh: (?:line )?\d+: (?P<subject>[^\s:]+): not found"),
    ("program", r"^env: ['‘]?(?P<subject>[^\s:'’]+)['’]?: no such file"),
    ("program", rf"{_IT} is not recognized as"),
    ("program", rf"\b(?:command|executable|binary|program) {_IT} (?:was )?not found"),
    ("program", rf"(?:failed to spawn|executable not found in \$PATH):? {_IT}"),
    ("program", r"executable file not found|could not determine executable|bad interpreter"),
    ("module", rf"(?:no module named|cannot find (?:module|package)|cannot load such file --) {_IT}"),
    ("shell", r"no matches found:|bad substitution|read-only variable|event not found"),
    ("shell", r"^(?:zsh|\(eval\)):\d+: (?:no such file or directory: \S+ -|=+ not found|bad pattern)"),
    ("usage", rf"(?:illegal|invalid|unknown|unrecognized) option -- {_IT}"),
    (
        "usage",
        r"\b(?:unknown|unrecogni[sz]ed|invalid|unexpected|unsupported|no such|bad) (?:\w+ )?"
        rf"(?:flag|option|switch|argument|(?:sub)?command|choice|field|task|script|column|table)s?:? {_IT}",
    ),
    (
        "usage",
        rf"(?:missing script|script not found|no rule to make target|provided but not defined):? {_IT}",
    ),
    ("usage", rf"{_IT} is not an? \S+ command"),
    (
        "usage",
        rf"\b(?:option|flag|argument|task|script|recipe|column|relation) {_IT} (?:must|does not|not)\b",
    ),
    ("usage", r"accepts (?:at most )?\d+ arg|arguments are required|required (?:flag|option|argument)"),
    ("usage", r"(?:flag|option) (?:needs|requires) an? |cannot be used (?:with|together)|mutually exclusive"),
    ("usage", r"has no upstream branch|no (?:projects?|packages?) (?:matched|found)|invalid command code"),
    (
        "name",
        rf"(?:ambiguous argument|pathspec|src refspec|remote ref|invalid upstream|^merge:) {_TRUNK}",
    ),
    ("permission", r"permission denied|not permitted|\bEACCES\b|\bEPERM\b|read-only file system"),
    ("permission", r"access (?:is )?denied|externally.managed.environment"),
    (
        "setting",
        r"(?:environment variable|env var)s?\b.*\b(?:not set|missing|required|not found|not defined)",
    ),
    ("setting", r"(?:missing|invalid|required) (?:required )?(?:environment variable|env var)"),
    (
        "setting",
        r"\b(?-i:[A-Z]+_[A-Z_]+)\b\W* (?:is |must be )?(?:not set|not defined|required|missing|unset)",
    ),
    ("setting", r"unsupported (?:engine|environment)|requires (?:python|node|go|ruby|java)\b|not a tty"),
    ("setting", r"EUNSUPPORTEDPROTOCOL|unsupported url type|project is configured to use"),
    ("folder", r"not a git repository|no configuration file|no makefile found|(?:find|contain) main module"),
    (
        "folder",
        r"(?:\bno|not find|n't find|not locate|not read|ENOENT)\b.*"
        r"(?:package\.json|\.toml|\.ya?ml|go\.mod|pom\.xml|Gemfile|\bconfig(?:uration)? file)",
    ),
    ("folder", r"no such file or directory|pathspec .* did not match|file or directory not found"),
    (
        "folder",
        r"can't open file|ambiguous argument|cannot find (?:the )?path",
    ),
    ("folder", r"no test files found|go\.mod file not found"),
    ("name", rf"(?:could not resolve to an? \w+ with the \w+(?: of)?|invalid reference:) {_IT}"),
    ("name", rf"no such (?:service|container|remote):? {_IT}"),
)
# Any other wording, which needs a second conversation to show that it matters.
_COMPLAINT = re.compile(
    r"not found|denied|no such|unknown|unrecogni[sz]ed|invalid|cannot|can't|could ?n[o']t|unable|missing"
    r"|not support|unsupported|does not exist|not installed|not allowed|refused",
    re.IGNORECASE,
)
_VERDICT = re.compile(
    r"^\W*(?:FAIL(?:ED)?\b(?!:)|PASS\b|\(fail\)|\(pass\)|not ok \d|AssertionError|=== RUN|test result:)"
    r"|\b[1-9]\d* (?:tests? )?(?:failed|failing|passed|passing|problems?)\b"
    r"|^\S+\.\w+(?::\d+:\d+\b|\(\d+,\d+\)|:\d+: error)|^error\[E\d+\]|^\s+\d+:\d+\s+(?:error|warning)\b",
    re.MULTILINE,
)
# The client, a hook or the user said no. A way round that is nothing to pass on.
_REFUSAL = re.compile(
    r"<tool_use_error>|\bhook\b.*\b(?:denied|blocked)|user (?:doesn't want|rejected|denied)"
    r"|permission (?:to use|for this)|\b(?:blocked|rejected|denied) by\b",
    re.IGNORECASE,
)
_CHOICES = re.compile(r"^\W*(?:available|valid) \w+:|\bchoose from\b", re.IGNORECASE | re.MULTILINE)
_ASIDE = re.compile(r"\W*(?:\w+\W+)?(?:warn(?:ing)?|hint|note|info|debug)\b|\s+(?:at|File) ", re.IGNORECASE)
_WRAPPING = re.compile(r'^.*?\b(?:stderr: StreamOutput \{ text|SandboxDenied \{ message): \\?"')
_SHELL_PREFIX = re.compile(r"^(?:\(eval\)|\S*\b(?:ba|z|da)?sh):(?: ?(?:eval:|line \d+:|\d+:))* ?")


@dataclass(frozen=True, slots=True)
class Obstacle:
    line: str  # the telling one
    kind: Kind | None = None  # None for a complaint in words that are not known
    subject: str = ""  # the program, flag or name that the line finds fault with
    lists_choices: bool = False  # the error goes on to say what would be right

    @property
    def is_raised(self) -> bool:
        """Whether it is an exception, so that the program had at least started."""
        return bool(re.search(r"Error: (?:Cannot find module|ENOENT)|\wError: ", self.line))


def obstacle_in(error: str) -> Obstacle | None:
    """Return what stopped the command, or None if it ran and merely reported a bad result."""
    if _VERDICT.search(error):
        return None
    lines = _lines(error)
    if any(map(_REFUSAL.search, lines[:2])):
        return None
    lines = [line for line in lines if not _ASIDE.match(line)]
    for line in lines:
        for kind, wording in _WORDINGS:
            if found := re.search(wording, line, re.IGNORECASE):  # compiled only once a command fails
                subject = found.groupdict().get("subject", "")
                return Obstacle(_tidy(line, found), kind, subject, bool(_CHOICES.search(error)))
    complaints = filter(None, map(_COMPLAINT.search, lines))
    return next((Obstacle(_tidy(found.string, found)) for found in complaints), None)


def _lines(error: str) -> list[str]:
    if _WRAPPING.match(error):  # Codex quotes what its sandbox stopped
        error = re.sub(r'\\+[nt"]', "\n", _WRAPPING.sub("", error))
    lines = [line[:LONGEST_LINE] for line in error.splitlines() if line.strip()]
    return lines[:FIRST_LINES] + lines[FIRST_LINES:][-LAST_LINES:]


def _tidy(line: str, found: re.Match[str]) -> str:
    """Return the line without the shell's name, and from near the wording that was found if it is long."""
    if found.end() > TELLING:
        line = "…" + line[min(found.start(), found.end() - TELLING // 2) :]
    return _SHELL_PREFIX.sub("", " ".join(line.split()))
