"""What a later passage does to an earlier one, statement by statement."""

from collections.abc import Iterable
from dataclasses import dataclass

from harkback.learning import wording
from harkback.learning.software_words import RIVALS, SCOPES
from harkback.learning.statements import Statement, statements_in, statements_of
from harkback.learning.supersession import Change, change_between
from harkback.records.memory import Memory

SMALL_TALK = 1  # a statement with at most this many words of content holds no fact
SHORT_REQUEST = 5  # nor does a question or an order with this many, if none is a value
SHORT_REPLY = 300  # characters; in a longer one, only reports of a change are read


@dataclass(frozen=True, slots=True)
class Verdict:
    change: Change = Change.NONE  # at most POSSIBLE unless nothing true would be lost with the passage
    retired_rules: tuple[str, ...] = ()
    outdated: frozenset[str] = frozenset()  # the values that clearly no longer hold


def judge(earlier: Memory, later: Memory) -> Verdict:
    if later.role == "assistant" and earlier.role == "user" and earlier.rules:
        return Verdict()
    news = statements_in(later.content)
    if later.role == "assistant" and earlier.role == "user":
        # Unless it reports a change, the assistant may only be repeating what it was told long ago.
        news = [statement for statement in news if statement.announces_change]
    revived = len(later.occurrences) > 1 and later.created_at <= earlier.said_at
    olds = statements_in(earlier.content)
    changes = [max((_change(old, new, revived) for new in news), default=Change.NONE) for old in olds]
    if not any(changes):
        return Verdict()
    said = frozenset().union(*(new.terms for new in news))
    clear = [old for old, change in zip(olds, changes, strict=True) if change >= Change.ELLIPTIC]
    standing = [old for old in olds if old not in clear and _holds_a_fact(old) and not old.terms <= said]
    retired = {old.sentence for old in clear} - {old.sentence for old in standing}
    whole = clear and not standing and "```" not in earlier.content
    return Verdict(
        min(change for change in changes if change >= Change.ELLIPTIC) if whole else Change.POSSIBLE,
        tuple(rule for rule in earlier.rules if rule in retired),
        frozenset(word.term for old in clear if not old.negated for word in old.says if word.is_value)
        - frozenset().union(*(new.terms for new in news if not new.negated)),
    )


def _change(old: Statement, new: Statement, revived: bool) -> Change:
    """To say again what a statement had replaced is to take that statement back."""
    change = change_between(old, new)
    return max(change, change_between(new, old)) if revived else change


def _holds_a_fact(statement: Statement) -> bool:
    has_value = any(word.is_value for word in statement.says)
    if statement.mood in ("fact", "rule"):
        return has_value or len(statement.terms) > SMALL_TALK
    return has_value or len(statement.terms) > SHORT_REQUEST


def judge_echo(memory: Memory, original: Memory, correction: Memory, outdated: frozenset[str]) -> Verdict:
    """What the correction of `original` does to an assistant's passage that repeats its outdated value."""
    if memory.role != "assistant" or not outdated or memory.key == correction.key:
        return Verdict()
    statements = statements_in(memory.content)
    echoes = [statement for statement in statements if statement.terms & outdated and not statement.negated]
    said, before, now = (_terms(each) for each in (memory, original, correction))
    values = {word.term for new in statements_in(correction.content) for word in new.says if word.is_value}
    answers_it = memory.session_id == original.session_id and memory.position == original.position + 1
    if not echoes or said & (values - before) or (said - before - now) & SCOPES:
        return Verdict()
    if memory.said_at > correction.said_at and any(echo.announces_change for echo in echoes):
        return Verdict()
    if not answers_it and not (said & before) - outdated:
        return Verdict()
    more = any(_holds_a_fact(statement) for statement in statements if statement not in echoes) or any(
        word.is_value and word.term not in before for echo in echoes for word in echo.says
    )
    other_subject = not answers_it and any(echo.subject - before for echo in echoes)
    return Verdict(Change.POSSIBLE if more or other_subject or "```" in memory.content else Change.CLEAR)


def search_words(memory: Memory) -> str:
    """What to look for in order to find the statements that this memory could conflict with."""
    sentences: Iterable[str] = wording.own_sentences(memory.content)
    if memory.role == "assistant" and len(memory.content) > SHORT_REPLY:
        sentences = filter(wording.REPORTED_CHANGE.search, sentences)
    words: list[str] = []
    for statement in (statement for sentence in sentences for statement in statements_of(sentence)):
        valued = any(word.is_value for word in statement.says)
        plain_fact = statement.mood in ("fact", "rule") and (
            statement.subject or len(memory.content) < SHORT_REPLY
        )
        if statement.mood not in ("idle", "reason") and (valued or statement.announces_change or plain_fact):
            terms = statement.terms | statement.outdated
            words += [
                statement.sentence,
                *terms,
                *(rival for term in terms for rival in RIVALS.get(term, ())),
            ]
    return " ".join(dict.fromkeys(words))


def _terms(memory: Memory) -> frozenset[str]:
    return frozenset().union(*(statement.terms for statement in statements_in(memory.content)))
