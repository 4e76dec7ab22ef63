"""Noticing a revised figure in rambling prose, where no clause can be matched with another."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from harkback.learning.english import changes, wording
from harkback.learning.english.software import SCOPES
from harkback.learning.english.words import QUANTITIES, Word, words_in

REACH = 14  # words on each side of a figure that may say what it measures
NEWS_BEFORE, NEWS_AFTER = 11, 3  # words among which something must call it new
SHARED = 3  # words of content that two figures must have in common; a unit counts as one
LARGEST_STEP = 20  # figures further apart than this factor measure different things

_DIGIT = re.compile(r"\d")
_AMOUNT = re.compile(r"\d+(?:\.\d+)?(?= |$)")
_DOUBTS = (wording.CONDITION, wording.HEARSAY, wording.ADDITION)


class Figure(NamedTuple):
    value: Word
    counted: str  # the "pages" of "200 pages"
    context: frozenset[str]
    names: frozenset[str]  # those of the context that count twice
    is_news: bool


def new_figures(sentence: str) -> list[Figure]:
    """Those that it gives as the latest state of something."""
    if not (_DIGIT.search(sentence) and (news := changes.LATEST.search(sentence))):
        return []
    asks_whether = wording.QUESTION_WORD.match(sentence) and not changes.ASKS_A_FAVOUR.match(sentence)
    if asks_whether or any(doubt.search(sentence, 0, news.end()) for doubt in _DOUBTS):
        return []
    return [figure for figure in _figures_in(sentence) if figure.is_news]


def revision_in(text: str, news: Sequence[Figure]) -> int:
    """If the text has another figure of the kind of one of these, amid the same words: how many. Else 0."""
    olds = [old for sentence in wording.own_sentences(text) for old in _figures_in(sentence)] if news else []
    known = {old.value.term for old in olds}
    shared = (_shared_words(old, new) for new in news if new.value.term not in known for old in olds)
    return max((count for count in shared if count >= SHARED), default=0)


@lru_cache(maxsize=1024)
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
    following = [word.term for word in words[at + 1 : at + 2] if word.kind == "plain"]
    lead_up = " ".join(word.text for word in words[max(0, at - NEWS_BEFORE) : at + NEWS_AFTER + 1])
    return Figure(
        value=value,
        counted=following[0] if following and value.kind == "number" else "",
        context=frozenset(word.term for word in near if word.kind in ("plain", "name")) - changes.CHATTER,
        names=frozenset(word.term for word in near if word.kind == "name"),
        is_news=bool(changes.LATEST.search(lead_up)),
    )


def _shared_words(old: Figure, new: Figure) -> int:
    if old.value.kind != new.value.kind or len({old.counted, new.counted} - {""}) > 1:
        return 0
    if (old.context - new.context) & SCOPES and (new.context - old.context) & SCOPES:
        return 0
    amounts = [float(amount[0]) for figure in (old, new) if (amount := _AMOUNT.match(figure.value.term))]
    if amounts and max(amounts) > LARGEST_STEP * max(min(amounts), 1):
        return 0
    has_unit = old.value.kind not in ("number", "date")
    return len(old.context & new.context) + bool(old.names & new.names) + has_unit
