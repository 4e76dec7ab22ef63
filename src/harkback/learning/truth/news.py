"""Picking out the few sentences that could change a memory, or be changed, before any is read closely."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from harkback.learning.english import wording
from harkback.learning.english.lists import stem
from harkback.learning.english.software import RIVALS
from harkback.learning.rules import gist, is_rule
from harkback.learning.rules.topics import names_in
from harkback.learning.truth.figures import Figure, new_figures
from harkback.learning.truth.statements import Statement, statements_in, statements_of
from harkback.records.memory import Role

MOST_NEWS = 16  # statements, figures or rules of one passage, so that comparing two takes linear time
SHORT_PASSAGE = 200  # characters; of a longer one, only sentences that look like news are read
WORDS_PER_SHARED = 12  # a sentence must share a word with a statement for every so many of its own

_WORD = re.compile(r"[\w/.#+-]*[\w#+]")
_LITERAL = re.compile(r"\b(?:is|are|on|at|in|to) \S{0,40}[\d/_]")
_CHANGE = wording.phrases("""
    (?<=\\w )now(?!,)|no longer|any ?more|instead|correction|switched|moved|migrated|changed|bumped|raised
    lowered|upgraded|renamed|replaced|dropped|stopped|increased|reduced|actually(?=,)
""")
_WORK_DONE = re.compile(
    r" (?:(?:is|are) now|now [a-z]+s|no longer) |\b(?:I|[Ww]e)(?:'ve| have)? [a-z]+ed .{0,80}\b(?:to|with) "
    r"|^\W{0,4}(?:Switched|Moved|Migrated|Changed|Bumped|Raised|Lowered|Upgraded|Renamed|Replaced) ",
    re.MULTILINE,
)


class News(NamedTuple):
    statements: tuple[Statement, ...] = ()
    figures: tuple[Figure, ...] = ()


@lru_cache(maxsize=1024)
def news_in(text: str, role: Role) -> News:
    short = len(text) <= SHORT_PASSAGE
    if role == "assistant" and not short and not _WORK_DONE.search(text):
        return News()
    sentences = wording.own_sentences(text)
    read = (
        s
        for sentence in sentences
        if short or _looks_like_news(sentence, role)
        for s in statements_of(sentence)
    )
    statements = (statement for statement in read if _can_change(statement, short=short))
    figures = (figure for sentence in sentences if role == "user" for figure in new_figures(sentence))
    return News(tuple(islice(statements, MOST_NEWS)), tuple(islice(figures, MOST_NEWS)))


def repeatable_in(reply: str) -> list[Statement]:
    """The statements of a short reply that could be repeating an outdated value."""
    return (
        [statement for statement in statements_in(reply) if statement.values]
        if len(reply) <= SHORT_PASSAGE
        else []
    )


def search_words(statements: Sequence[Statement]) -> str:
    """What to look for in order to find the memories that these could conflict with."""
    values = [word.text for statement in statements for word in statement.says]
    return " ".join([*values, *sorted(term for statement in statements for term in _reach(statement))])


def rule_words(rule: str) -> str:
    """What to look for in order to find the rules that this one could replace: not its new value."""
    return " ".join(word for word in gist(rule).split() if not names_in(word))


def touched_by(statements: Sequence[Statement], text: str) -> Iterator[tuple[str, Statement]]:
    """The sentences of the text that have enough in common with one of these statements, each with that one."""
    for statement in statements:
        reach = _reach(statement)
        for sentence, terms in _stems_by_sentence(text):
            needed = min(1 + len(terms) // WORDS_PER_SHARED, 3, max(len(statement.terms) // 2, 1))
            if len(terms & reach) >= needed or not terms.isdisjoint(statement.outdated):
                yield sentence, statement


def _looks_like_news(sentence: str, role: Role) -> bool:
    if role == "assistant":
        return bool(_WORK_DONE.search(sentence))
    return bool(is_rule(sentence) or _CHANGE.search(sentence) or _LITERAL.search(sentence))


def _can_change(statement: Statement, *, short: bool) -> bool:
    if statement.mood == "tentative":
        return bool(statement.values) and short
    if statement.mood != "fact":
        return statement.mood == "rule"
    pointed = statement.values or statement.announces_change or statement.negated
    return bool(pointed or (short and statement.subject))


def _reach(statement: Statement) -> frozenset[str]:
    terms = statement.terms | statement.outdated
    return terms.union(*(RIVALS[term] for term in terms if term in RIVALS))


@lru_cache(maxsize=4096)
def _stems_by_sentence(text: str) -> tuple[tuple[str, frozenset[str]], ...]:
    return tuple((each, frozenset(map(stem, _WORD.findall(each)))) for each in wording.own_sentences(text))
