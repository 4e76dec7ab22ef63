"""Noticing a revised figure in rambling prose, where no clause can be matched with another."""

from functools import lru_cache
from typing import NamedTuple

from harkback.learning import wording
from harkback.learning.software_words import SCOPES
from harkback.learning.statement_words import QUANTITIES, Word, content, words_in

REACH = 6  # words of content on each side of a figure that say what it measures
SHARED = 3  # of them that two figures must have in common

_NEWS = wording.phrases("""
    now|currently|recently|already|just|so far|lately|new|latest|reached|grown|improved|increased|decreased
    raised|lowered|reduced|extended|updated|adjusted|revised|rescheduled|moved|changed|expanded|postponed
""")


class Figure(NamedTuple):
    value: Word
    counted: str  # the word after it
    context: frozenset[str]


def reports_figure(sentence: str) -> bool:
    """Whether it gives the latest state of some number."""
    if not (any(map(str.isdigit, sentence)) and (news := _NEWS.search(sentence))):
        return False
    opening = sentence[: news.end()]
    polar_question = wording.QUESTION_WORD.match(sentence) and not sentence.lower().startswith(("wh", "how"))
    return not (polar_question or wording.CONDITION.search(opening) or wording.HEARSAY.search(opening))


def revises_figure(earlier: str, later: str) -> bool:
    """Whether the later sentence has another figure of the same kind amid the same words."""
    olds, news = figures_in(earlier), figures_in(later)
    return any(_revises(old, new) for new in news if _is_absent(new, olds) for old in olds)


@lru_cache(maxsize=4096)
def figures_in(sentence: str) -> tuple[Figure, ...]:
    words = content(words_in(wording.unquoted(sentence))) if any(map(str.isdigit, sentence)) else []
    return tuple(
        Figure(
            word,
            next((following.term for following in words[at + 1 : at + 2]), ""),
            frozenset(near.term for near in words[max(0, at - REACH) : at + REACH + 1] if near.kind not in QUANTITIES),
        )
        for at, word in enumerate(words)
        if word.kind in QUANTITIES and word.term.count(".") < 2  # a version is a name
    )


def _is_absent(figure: Figure, others: tuple[Figure, ...]) -> bool:
    return all(figure.value.term != other.value.term for other in others)


def _revises(old: Figure, new: Figure) -> bool:
    if old.value.kind != new.value.kind or (old.context - new.context) & SCOPES and (new.context - old.context) & SCOPES:
        return False
    alike = old.value.kind != "number" or old.counted == new.counted
    return len(old.context & new.context) >= SHARED - alike + (old.value.kind == "date")
