"""Noticing a revised figure in rambling prose, where no clause can be matched with another."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from harkback.learning.english import wording
from harkback.learning.english.lists import stems
from harkback.learning.english.software import SCOPES
from harkback.learning.english.words import QUANTITIES, Word, words_in

REACH = 14  # words on each side of a figure that may say what it measures
NEWS_REACH = 11  # words before a figure in which something must call it new
SHARED = 3  # words of content that two figures must have in common; a unit counts as one

_DIGIT = re.compile(r"\d")
_NEWS = wording.phrases("""
    now|currently|recently|already|just|so far|lately|latest|reached|grown|improved|increased|decreased|raised
    lowered|reduced|extended|updated|adjusted|revised|rescheduled|moved|changed|expanded|postponed|up to|new
""")
_CHATTER = stems("try help want need make sure kinda like think know consider look work get use wonder worry")


class Figure(NamedTuple):
    value: Word
    unit: str  # or what is counted
    context: frozenset[str]
    names: frozenset[str]  # those of the context that count twice
    is_news: bool


def new_figures(sentence: str) -> list[Figure]:
    """Those that it gives as the latest state of something."""
    if not (_DIGIT.search(sentence) and (news := _NEWS.search(sentence))):
        return []
    opening = sentence[: news.end()]
    yes_or_no = wording.QUESTION_WORD.match(sentence) and not sentence.lower().startswith(("wh", "how"))
    if yes_or_no or any(
        sign.search(opening) for sign in (wording.CONDITION, wording.HEARSAY, wording.ADDITION)
    ):
        return []
    return [figure for figure in _figures_in(sentence) if figure.is_news]


def revises_figure(text: str, news: Sequence[Figure]) -> bool:
    """Whether the text has another figure of the same kind as one of these, amid the same words."""
    olds = [old for sentence in wording.own_sentences(text) for old in _figures_in(sentence)] if news else []
    known = {old.value.term for old in olds}
    return any(_revises(old, new) for new in news if new.value.term not in known for old in olds)


@lru_cache(maxsize=4096)
def _figures_in(sentence: str) -> tuple[Figure, ...]:
    words = words_in(wording.unquoted(sentence)) if _DIGIT.search(sentence) else []
    return tuple(_figure(words, at) for at in range(len(words)) if _is_figure(words, at))


def _is_figure(words: list[Word], at: int) -> bool:
    """A version is part of a name, and "on May 3" only dates the news."""
    word, before = words[at], words[at - 1]
    if word.kind == "date":
        return before.text in ("to", "for", "until", "by", "is")
    is_version = word.kind == "number" and (word.term.count(".") > 1 or before.kind == "name")
    return word.kind in QUANTITIES and word.text != "one" and not is_version


def _figure(words: list[Word], at: int) -> Figure:
    value, near = words[at], words[max(0, at - REACH) : at + REACH + 1]
    counted = next((word.term for word in words[at + 1 : at + 2] if word.kind == "plain"), "")
    return Figure(
        value,
        counted
        if value.kind == "number"
        else value.term.partition(" ")[2]
        if value.kind == "duration"
        else "",
        frozenset(word.term for word in near if word.kind in ("plain", "name")) - _CHATTER,
        frozenset(word.term for word in near if word.kind == "name"),
        bool(_NEWS.search(" ".join(word.text for word in words[max(0, at - NEWS_REACH) : at + 4]))),
    )


def _revises(old: Figure, new: Figure) -> bool:
    other_scope = (old.context - new.context) & SCOPES and (new.context - old.context) & SCOPES
    if old.value.kind != new.value.kind or other_scope or (old.unit and new.unit and old.unit != new.unit):
        return False
    measured = old.value.kind not in ("number", "date")
    return len(old.context & new.context) + bool(old.names & new.names) + measured >= SHARED
