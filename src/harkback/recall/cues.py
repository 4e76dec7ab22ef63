"""The words, paths, commands and error texts that bring up a note or a rule.

A cue is kept as the hashes of its words, so a list of them holds no text. A tool hook uses this, so it
must not import numpy.
"""

import re
import zlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeVar

from harkback.records.memory import Memory
from harkback.text.terms import UNSPACED
from harkback.text.wordlists import phrases, stem

Cue = tuple[int, ...]
Name = TypeVar("Name")

LOOKED_AT = 4_000  # characters of a prompt or a tool call
TELLING_SHARE = 0.1  # of the conversations: a cue that more of them hold tells nothing
TELLING_ANYWAY = 2  # so many may hold it in any case

# What a rule names outright: `quoted code`, a path or a file.
_NAMED = re.compile(r"`([^`\n]{3,80})`|(?<![\w/:.@-])([\w./-]*[\w-]{2}(?:\.[a-z]{2,4}\b|/(?!\w)))")
_GIT_OPTIONS = re.compile(r"\bgit(?: -[Cc] \S+| --no-pager)+")  # they stand before its subcommand
# The commands that come before the deed that a rule is about.
_LEADING_UP = (
    (phrases(r"commit\w*(?! (?:sha|hash|object)\w*)|co-?author\w*"), ("git status", "git add", "git commit")),
    (phrases(r"push(?:es|ed|ing)?|force-push\w*"), ("git commit", "git push")),
    (phrases(r"prs?|pull requests?"), ("git push", "gh pr")),
    (phrases(r"branch\w*"), ("git branch", "git checkout", "git switch")),
)


def cues_of(memory: Memory) -> tuple[Cue, ...]:
    """Return a note's own cues. A rule also has what it names, and the commands that lead up to its deed."""
    texts = list(memory.note.cues) if memory.note else []
    is_rule = memory.note and memory.note.kind == "rule"
    for rule in (memory.content,) if is_rule else memory.rules:
        if not (memory.note and memory.note.cues):
            texts += [quoted or path for quoted, path in _NAMED.findall(rule)]
        texts += [command for deed, commands in _LEADING_UP if deed.search(rule) for command in commands]
    return tuple(dict.fromkeys(filter(None, map(cue_of, texts))))


def is_deed(cue: Cue) -> bool:
    """Return whether it is one of the commands that lead up to a deed."""
    return any(cue == _hashed(command) for _, commands in _LEADING_UP for command in commands)


def cued(watched: Mapping[Name, Iterable[Cue]], text: str) -> dict[Name, list[Cue]]:
    """Return those whose cues the text holds, each with these cues. Case and inflection do not matter."""
    words = _hashed(_GIT_OPTIONS.sub("git", text[:LOOKED_AT]))
    places: dict[int, list[int]] = {}
    for place, word in enumerate(words):
        places.setdefault(word, []).append(place)

    held: dict[Name, list[Cue]] = {}
    for name, cues in watched.items():
        for cue in cues:
            if cue[0] in places and any(words[place : place + len(cue)] == cue for place in places[cue[0]]):
                held.setdefault(name, []).append(cue)
    return held


def is_telling(holders: int, conversations: int) -> bool:
    """Return whether a cue that so many of the conversations held is rare enough to mean something."""
    return holders <= max(TELLING_ANYWAY, 1 + TELLING_SHARE * conversations)


@lru_cache(maxsize=1 << 13)
def cue_of(text: str) -> Cue:
    return _hashed(text)


def _hashed(text: str) -> Cue:
    return tuple(map(_hash, _word(text.isascii()).findall(text.casefold())))


@lru_cache(maxsize=1 << 14)
def _hash(word: str) -> int:
    return zlib.crc32(stem(word).encode(errors="surrogatepass"))


@lru_cache
def _word(is_ascii: bool) -> re.Pattern[str]:
    """The wide character classes take milliseconds to compile."""
    return re.compile(r"[a-z0-9]+" if is_ascii else rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
