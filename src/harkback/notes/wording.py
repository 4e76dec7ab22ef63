"""What the words of a note or a prompt tell, with no model."""

import re
from collections.abc import Iterator
from itertools import pairwise

from harkback.language import moves
from harkback.language.rules import CONSTRAINT, rule_likeness
from harkback.language.wording import SECOND_HAND, plain, prose_sentences
from harkback.text.terms import terms

REWORDED = 0.6  # of two notes' terms that they share

_PLACE = r"(?:repo|repository|repositories|project|codebase|code base)"
_EVERYWHERE = re.compile(
    rf"\b(?:in|for|across|on|to) (?:(?:any|every)(?: other)? {_PLACE}"
    rf"|(?:all|any|every one)(?: of)?(?: my| our)?(?: other)? {_PLACE}s?)\b"
    r"(?![-/]| (?:in|of|under|inside|within|that|which|with|where|files?|folders?|pages?"
    r"|class\w*|methods?|layers?|until)\b)"
    rf"|\b(?:whatever|whichever|no matter|regardless of)(?: the| what| which)? {_PLACE}\b"
    rf"|\bnot (?:just|only) (?:in |for )?this {_PLACE}\b",
    re.IGNORECASE,
)
_HERE = re.compile(rf"\b(?:here|this (?:{_PLACE}|one))\b", re.IGNORECASE)
_HERE_TOO = re.compile(
    r"\b(?:not just|not only|too|also|as well|includ\w+)\b"
    rf"|{_HERE.pattern},? (?:and|or) (?:in|for|any|all)|\b(?:and|or) (?:in |for )?{_HERE.pattern}",
    re.IGNORECASE,
)
# "Not in any repo" only stresses a ban.
_EXCLUDING = re.compile(
    rf"\b(?:not(?! \w+ any\b)|unlike|than|except|as opposed to) (?:{_EVERYWHERE.pattern})", re.IGNORECASE
)
# It says what the product must do, or where the agent must keep out.
_OF_SOMETHING_ELSE = re.compile(
    r"(?<!\byou)(?<!\bwe)(?<!\bi) (?:works?|runs?|(?:must|should)\b[^,]*)"
    r" (?:in|for|across|on) (?:any|every)\b"
    r"|\b(?:chang|touch|edit|modif)\w* (?:anything|files|code) in any other\b",
    re.IGNORECASE,
)
_REFERRING = frozenset(
    terms("goes applies holds counts same true rule mean want remember way always ever just")
)
_NEGATION = re.compile(r"\b(?:no|not|never|stop|avoid|without|omit|dont)\b|n['’]t\b", re.IGNORECASE)


def says_everywhere(text: str) -> bool:
    """Whether it is for all of someone's projects: "in any repo", but not "here, unlike in all my repos"."""
    if not _EVERYWHERE.search(text) or _EXCLUDING.search(text) or _OF_SOMETHING_ELSE.search(text):
        return False
    return not _HERE.search(text) or bool(_HERE_TOO.search(text))


def says_it_holds_everywhere(prompt: str, note: str) -> bool:
    """Whether a prompt says so of this note."""
    about = _subject(note)
    return any(not about.isdisjoint(_subject(sentence)) for sentence in _said_of_everywhere(prompt))


def rules_for_everywhere(prompt: str) -> list[str]:
    """The sentences that say how to work in every project. A deed to be done in each of them is no rule."""
    return [
        sentence
        for sentence in _said_of_everywhere(prompt)
        if max(rule_likeness(sentence), rule_likeness(sentence.replace(",", ""))) >= CONSTRAINT
    ]


def rests_on_leave(note: str, prompt: str) -> bool:
    """Whether the prompt's sentence that is most like the note only allows something for the job at hand."""
    its = set(terms(note))
    said = map(plain, prose_sentences(prompt))
    closest = max(said, key=lambda sentence: len(its.intersection(terms(sentence))), default="")
    is_leave = moves.permits_once(closest) or moves.grants_leave(closest)
    return is_leave and not SECOND_HAND.search(closest)


def is_rewording(one: str, other: str) -> bool:
    """Whether two notes say much the same. Two that give different numbers do not."""
    first, second = set(terms(one)), set(terms(other))
    if _numbers(first - second) and _numbers(second - first):
        return False
    return bool(first and second) and 2 * len(first & second) >= REWORDED * (len(first) + len(second))


def is_negative(text: str) -> bool:
    return bool(_NEGATION.search(text))


def _numbers(among: set[str]) -> bool:
    return any(term[0].isdigit() for term in among)


def _said_of_everywhere(prompt: str) -> Iterator[str]:
    """Each sentence that says so itself, or is followed by one that says no more than that."""
    said = prose_sentences(prompt) if _EVERYWHERE.search(prompt) else ()
    for before, sentence in pairwise(("", *said)):
        if says_everywhere(plain(sentence)):
            refers_back = _subject(sentence) <= _REFERRING and not sentence.endswith("?")
            yield before if refers_back else sentence


def _subject(text: str) -> set[str]:
    return set(terms(_EVERYWHERE.sub(" ", text)))
