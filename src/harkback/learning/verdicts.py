"""What a later passage does to an earlier one, statement by statement."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from harkback.learning import wording
from harkback.learning.figures import figures_in, reports_figure, revises_figure
from harkback.learning.rules import is_rule
from harkback.learning.software_words import RIVALS, SCOPES, stem
from harkback.learning.statements import Statement, statements_in, statements_of
from harkback.learning.supersession import Change, change_between
from harkback.records.memory import Memory, Role

SHORT_PASSAGE = 200  # characters; of a longer one, only sentences that look like news are read
SMALL_TALK = 1  # a statement with at most this many words of content holds no fact

_WORD = re.compile(r"[\w.#+-]*[\w#+]")
_LITERAL = re.compile(r"\b(?:is|are|=|on|at|in|to) \S{0,40}[\d/_]")


@dataclass(frozen=True, slots=True)
class Verdict:
    change: Change = Change.NONE  # at most POSSIBLE, unless nothing true would be lost with the passage
    retired_rules: tuple[str, ...] = ()
    outdated: frozenset[str] = frozenset()  # the values that clearly no longer hold


class _News(NamedTuple):
    statements: tuple[Statement, ...]
    figures: tuple[str, ...]  # sentences
    terms: frozenset[str]  # a statement that has none of these is not affected


def judge(earlier: Memory, later: Memory) -> Verdict:
    overruling = later.role == "assistant" and earlier.role == "user"
    if overruling and earlier.rules:
        return Verdict()
    news = _news(later.content, later.role)
    # Unless it reports a change, the assistant may only be repeating what it was told long ago.
    statements = [new for new in news.statements if new.announces_change or not overruling]
    revived = len(later.occurrences) > 1 and later.created_at <= earlier.said_at
    touched = [sentence for sentence, terms in _sentences(earlier.content) if _may_conflict(terms, news)]
    changes = {
        old: max((_change(old, new, revived=revived) for new in statements), default=Change.NONE)
        for sentence in touched
        for old in statements_of(sentence)
    }
    if clear := {old: change for old, change in changes.items() if change >= Change.ELLIPTIC}:
        return _clear_verdict(earlier, clear, statements)
    figures = news.figures if earlier.role == later.role else ()
    revised = any(revises_figure(old, new) for new in figures for old in touched)
    return Verdict(Change.POSSIBLE if revised or any(changes.values()) else Change.NONE)


def judge_echo(memory: Memory, original: Memory, correction: Memory, outdated: frozenset[str]) -> Verdict:
    """What the correction of `original` does to an assistant's passage that repeats its outdated value."""
    if memory.role != "assistant" or not outdated or memory.key == correction.key:
        return Verdict()
    statements = statements_in(memory.content)
    echoes = [statement for statement in statements if statement.terms & outdated and not statement.negated]
    said, before, now = (_terms(each) for each in (memory, original, correction))
    values = {value for new in statements_in(correction.content) for value in new.values}
    if not echoes or said & (values - before) or (said - before - now) & SCOPES:
        return Verdict()
    if memory.said_at > correction.said_at and any(echo.announces_change for echo in echoes):
        return Verdict()
    answers_it = memory.session_id == original.session_id and memory.position == original.position + 1
    if not answers_it and not (said & before) - outdated:
        return Verdict()
    others = [statement for statement in statements if statement not in echoes]
    says_more = any(echo.values - before for echo in echoes) or any(
        other.values or (other.mood == "fact" and _holds_a_fact(other)) for other in others
    )
    other_subject = not answers_it and any(echo.subject - before and before - said for echo in echoes)
    return Verdict(Change.POSSIBLE if says_more or other_subject or "```" in memory.content else Change.CLEAR)


def search_words(memory: Memory) -> str:
    """What to look for in order to find the statements that this memory could conflict with."""
    news = _news(memory.content, memory.role)
    sentences = [*(statement.sentence for statement in news.statements), *news.figures]
    return " ".join([*dict.fromkeys(sentences), *sorted(news.terms)])


@lru_cache(maxsize=1024)
def _news(text: str, role: Role) -> _News:
    sentences = list(wording.own_sentences(text))
    short = len(text) <= SHORT_PASSAGE
    statements = tuple(
        statement
        for sentence in sentences
        if short or _looks_like_news(sentence, role)
        for statement in statements_of(sentence)
        if statement.mood in ("fact", "rule") or (statement.mood == "tentative" and statement.values)
    )
    figures = tuple(filter(reports_figure, sentences)) if role == "user" else ()
    terms = {term for statement in statements for term in statement.terms | statement.outdated}
    terms |= {rival for term in terms for rival in RIVALS.get(term, ())}
    terms |= {term for sentence in figures for figure in figures_in(sentence) for term in figure.context}
    return _News(statements, figures, frozenset(terms))


def _looks_like_news(sentence: str, role: Role) -> bool:
    if wording.REPORTED_CHANGE.search(sentence):
        return True
    return role == "user" and bool(is_rule(sentence) or _LITERAL.search(sentence))


@lru_cache(maxsize=4096)
def _sentences(text: str) -> tuple[tuple[str, frozenset[str]], ...]:
    """Each with its stems, which cost far less than reading it."""
    return tuple((each, frozenset(map(stem, _WORD.findall(each)))) for each in wording.own_sentences(text))


def _may_conflict(terms: frozenset[str], news: _News) -> bool:
    """The longer a sentence, the more it must share."""
    return len(terms & news.terms) >= (0 if len(terms) < 12 else 1 if len(terms) < 18 else 2)


def _change(old: Statement, new: Statement, *, revived: bool) -> Change:
    """To say again what a statement had replaced is to take that statement back."""
    change = change_between(old, new)
    return max(change, change_between(new, old)) if revived else change


def _clear_verdict(earlier: Memory, clear: dict[Statement, Change], news: list[Statement]) -> Verdict:
    said = frozenset().union(*(new.terms for new in news))
    others = (old for old in statements_in(earlier.content) if old not in clear)
    standing = {old.sentence for old in others if _holds_a_fact(old) and not old.terms <= said}
    retired = {old.sentence for old in clear} - standing
    # Code and quoted lines are not read, so they may hold anything.
    unread = len("".join(earlier.content.split())) > sum(len("".join(s.split())) for s, _ in _sentences(earlier.content))
    affirmed = frozenset().union(*(new.terms for new in news if not new.negated))
    return Verdict(
        Change.POSSIBLE if standing or unread else min(clear.values()),
        tuple(rule for rule in earlier.rules if rule in retired),
        frozenset(value for old in clear if not old.negated for value in old.values) - affirmed,
    )


def _holds_a_fact(statement: Statement) -> bool:
    if statement.mood == "reason":  # it goes with what it explains
        return bool(statement.values)
    return bool(statement.values) or len(statement.terms) > SMALL_TALK


def _terms(memory: Memory) -> frozenset[str]:
    return frozenset().union(*(statement.terms for statement in statements_in(memory.content)))
