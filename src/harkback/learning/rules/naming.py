"""Naming conventions, read exactly: their sentences differ by a word, so likeness says nothing of them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from harkback.learning.english import instructions
from harkback.learning.english.grammar import IMPERATIVES
from harkback.learning.english.lists import stem, stems
from harkback.learning.english.software import LANGUAGES, NAMED_THINGS
from harkback.text.english import STOP_WORDS
from harkback.text.terms import words

_NEXT_CONVENTION = re.compile(r"(?<=['`\"]),? and ")
_NO_QUALIFIER = IMPERATIVES | stems("always never name new like want need")
_FUNCTION_ARGUMENT = frozenset({stem("function"), stem("argument")})


class Convention(NamedTuple):
    thing: frozenset[str]  # what is named: "private method"
    aspect: str  # "start", "end" or "case"
    language: frozenset[str]


@lru_cache(maxsize=1024)
def conventions_in(rule: str) -> dict[Convention, str]:
    """What each convention that the rule sets asks for. Empty if the rule forbids one, or is unclear."""
    if instructions.AGAINST.search(rule):
        return {}
    language = frozenset(map(stem, words(rule))) & LANGUAGES
    found: dict[Convention, str] = {}
    aspect = ""
    for part in _NEXT_CONVENTION.split(rule):
        affix, value = instructions.AFFIX.search(part), instructions.LITERAL.search(part)
        if case := instructions.LETTER_CASE.search(part):
            aspect, value = "case", case
        elif affix:
            aspect = affix.lastgroup or ""
        if aspect and value:
            spelling = value[0].strip("'`\"") if aspect != "case" else re.sub(r"\W|_", "", value[0].lower())
            found |= {Convention(thing, aspect, language): spelling for thing in _things(part, value[0])}
    return found


def _things(text: str, value: str) -> Iterator[frozenset[str]]:
    """Each run of nouns that ends in a thing with a name."""
    for piece in text.replace(value, ",").split(","):
        run: list[str] = []
        for word in [*words(piece), "and"]:
            term = stem(word)
            is_noun = word.lower() not in STOP_WORDS and term not in LANGUAGES
            if term in NAMED_THINGS or (is_noun and term not in _NO_QUALIFIER):
                run.append(term)
                continue
            if run and run[-1] in NAMED_THINGS:
                yield frozenset(run[1:] if set(run) == _FUNCTION_ARGUMENT else run)
            run = []
