"""Picking out the few sentences that could change a memory, or be changed, before any is read closely."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from harkback.learning.english import changes, wording
from harkback.learning.english.lists import stem
from harkback.learning.english.software import RIVALS
from harkback.learning.rules import gist, is_rule
from harkback.learning.rules.topics import names_in
from harkback.learning.truth.figures import Figure, new_figures
from harkback.learning.truth.slots import LIVE, MOVE
from harkback.learning.truth.statements import Statement, statements_in, statements_of
from harkback.records.memory import Memory, Role

MOST_NEWS = 16  # statements, figures or rules of one passage, so that comparing two takes linear time
MOST_SEARCHES = 3  # for figures, and again for rules
SHORT_PASSAGE = 200  # characters; of a longer one, only sentences that look like news are read
WORDS_PER_SHARED = 8  # a sentence must share a word with a statement for every so many of its own

_WORD = re.compile(r"[\w/.#+-]*[\w#+]")


class News(NamedTuple):
    statements: tuple[Statement, ...] = ()
    figures: tuple[Figure, ...] = ()


class Searches(NamedTuple):
    """The words by which to find the memories that a passage could conflict with."""

    for_facts: list[str]
    for_rules: list[str]


@lru_cache(maxsize=1024)
def news_in(text: str, role: Role) -> News:
    short = len(text) <= SHORT_PASSAGE
    if role == "assistant" and not short and not changes.WORK_DONE.search(text):
        return News()
    sentences = wording.own_sentences(text)
    worth_reading = (sentence for sentence in sentences if short or _looks_like_news(sentence, role))
    read = (statement for sentence in worth_reading for statement in statements_of(sentence))
    statements = (statement for statement in read if _can_change(statement, short=short))
    figures = (figure for sentence in sentences if role == "user" for figure in new_figures(sentence))
    return News(tuple(islice(statements, MOST_NEWS)), tuple(islice(figures, MOST_NEWS)))


def searches_for(memory: Memory) -> Searches:
    news = news_in(memory.content, memory.role)
    statements: Sequence[Statement] = news.statements
    if not statements and memory.role == "assistant" and len(memory.content) <= SHORT_PASSAGE:
        # It changes nothing, but may be repeating a value that has changed.
        statements = [statement for statement in statements_in(memory.content) if statement.values]
    figures = [" ".join(sorted(figure.context)) for figure in news.figures[:MOST_SEARCHES]]
    return Searches(
        for_facts=list(filter(None, [_search_words(statements), *figures])),
        for_rules=[_without_values(rule) for rule in memory.rules[:MOST_SEARCHES]],
    )


def touched_by(statements: Sequence[Statement], text: str) -> Iterator[tuple[str, Statement]]:
    """The text's sentences that have enough in common with one of these statements, each with that one."""
    for statement in statements:
        reach = _reach(statement)
        for sentence, terms in _stems_by_sentence(text):
            needed = min(1 + len(terms) // WORDS_PER_SHARED, 3, max((len(statement.terms) + 1) // 2, 1))
            if len(terms & reach) >= needed or not terms.isdisjoint(statement.outdated):
                yield sentence, statement


def _search_words(statements: Sequence[Statement]) -> str:
    values = [word.text for statement in statements for word in statement.says]
    return " ".join([*values, *sorted(term for statement in statements for term in _reach(statement))])


def _without_values(rule: str) -> str:
    """The rules that it replaces have other ones."""
    return " ".join(word for word in gist(rule).split() if not names_in(word))


def _looks_like_news(sentence: str, role: Role) -> bool:
    if role == "assistant":
        return bool(changes.WORK_DONE.search(sentence))
    signs = (changes.USERS_NEWS, changes.STATED_LITERAL)
    return is_rule(sentence) or any(sign.search(sentence) for sign in signs)


def _can_change(statement: Statement, *, short: bool) -> bool:
    if statement.mood == "tentative":
        return bool(statement.values) and short
    if statement.mood != "fact":
        return statement.mood == "rule"
    pointed = statement.values or statement.announces_change or statement.negated
    return bool(pointed or (short and statement.subject))


def _reach(statement: Statement) -> frozenset[str]:
    terms = statement.terms | statement.outdated
    if statement.verb == MOVE and not statement.about:
        terms |= {LIVE}
    return terms.union(*(RIVALS[term] for term in terms if term in RIVALS))


@lru_cache(maxsize=1024)
def _stems_by_sentence(text: str) -> tuple[tuple[str, frozenset[str]], ...]:
    told = (each for each in wording.own_sentences(text) if not wording.QUESTION_WORD.match(each))
    return tuple((each, frozenset(map(stem, _WORD.findall(each)))) for each in told)
