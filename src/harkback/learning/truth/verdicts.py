"""What a later passage does to an earlier one, statement by statement."""

from dataclasses import dataclass

from harkback.learning.english import wording
from harkback.learning.english.software import SCOPES
from harkback.learning.truth.figures import revision_in
from harkback.learning.truth.news import MOST_NEWS, SHORT_PASSAGE, news_in, touched_by
from harkback.learning.truth.statements import Statement, statements_in, statements_of
from harkback.learning.truth.supersession import Change, change_between, new_convention
from harkback.records.memory import Memory

SMALL_TALK = 1  # a statement with at most this many words of content holds no fact


@dataclass(frozen=True, slots=True)
class Verdict:
    change: Change = Change.NONE  # at most POSSIBLE, unless nothing true would be lost with the passage
    retired_rules: tuple[str, ...] = ()
    outdated: frozenset[str] = frozenset()  # the values that clearly no longer hold
    doubt: float = 0.0  # of two guesses, the one with less is the better

    @property
    def is_guess(self) -> bool:
        return self.change == Change.POSSIBLE and not (self.retired_rules or self.outdated)


def judge(earlier: Memory, later: Memory) -> Verdict:
    overruling = later.role == "assistant" and earlier.role == "user"
    labels = {wording.label_of(earlier.content), wording.label_of(later.content)} - {None}
    if (overruling and earlier.rules) or len(labels) > 1:
        return Verdict()
    news = news_in(later.content, later.role)
    # Unless it reports a change, the assistant may only be repeating what it was told long ago. And a
    # long reply of its own is too full of examples to be changed by anything less.
    cue_needed = overruling or (earlier.role == "assistant" and len(earlier.content) > SHORT_PASSAGE)
    statements = [new for new in news.statements if new.announces_change or not cue_needed]
    revived = len(later.occurrences) > 1 and later.created_at <= earlier.said_at
    changes: dict[Statement, Change] = {}
    for sentence, new in touched_by(statements, earlier.content):
        for old in statements_of(sentence):
            if earlier.author == later.author or not _is_personal(old):
                changes[old] = max(changes.get(old, Change.NONE), _change(old, new, revived=revived))
    changes |= _changed_conventions(earlier, later)
    if clear := {old: change for old, change in changes.items() if change >= Change.ELLIPTIC}:
        return _clear_verdict(earlier, clear, statements)
    if any(changes.values()):
        return Verdict(Change.POSSIBLE)
    shared = revision_in(earlier.content, news.figures) if earlier.role == "user" else 0
    return Verdict(Change.POSSIBLE, doubt=1 / shared) if shared else Verdict()


def defies(reply: Memory, memory: Memory) -> bool:
    """Whether the assistant's passage goes against one of the memory's rules."""
    news = news_in(reply.content, reply.role).statements
    return any(
        change_between(old, new) for rule in memory.rules for old in statements_of(rule) for new in news
    )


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


def _change(old: Statement, new: Statement, *, revived: bool) -> Change:
    """To say again what a statement had replaced is to take that statement back."""
    change = change_between(old, new)
    return max(change, change_between(new, old)) if revived else change


def _is_personal(statement: Statement) -> bool:
    """A teammate cannot change "my editor is Vim", but can "I moved the API to port 80"."""
    return wording.is_of_oneself(statement.sentence) and not statement.announces_change


def _changed_conventions(earlier: Memory, later: Memory) -> dict[Statement, Change]:
    """These are read by the sentence, so what is said of the sentence goes for each of its clauses."""
    return {
        statement: change
        for old in earlier.rules
        if (change := max((new_convention(old, new) for new in later.rules[:MOST_NEWS]), default=Change.NONE))
        for statement in statements_of(old)
    }


def _clear_verdict(earlier: Memory, clear: dict[Statement, Change], news: list[Statement]) -> Verdict:
    said = frozenset().union(*(new.terms for new in news))
    others = (old for old in statements_in(earlier.content) if old not in clear)
    standing = {old.sentence for old in others if _holds_a_fact(old) and not old.terms <= said}
    retired = {old.sentence for old in clear} - standing
    # Code and quoted lines are not read, so they may hold anything.
    read = "".join(wording.own_sentences(earlier.content))
    unread = len("".join(earlier.content.split())) > len("".join(read.split()))
    affirmed = frozenset().union(*(new.terms for new in news if not new.negated))
    values = [word for old in clear if not old.negated for word in old.says if word.is_value]
    # An echo of "30 seconds" may have the bare 30.
    outdated = frozenset(
        form for word in values if word.term not in affirmed for form in (word.term, word.text)
    )
    return Verdict(
        Change.POSSIBLE if standing or unread else min(clear.values()),
        tuple(rule for rule in earlier.rules if rule in retired),
        outdated - affirmed,
    )


def _holds_a_fact(statement: Statement) -> bool:
    if statement.mood == "reason":  # it goes with what it explains
        return bool(statement.values)
    return bool(statement.values) or len(statement.terms) > SMALL_TALK


def _terms(memory: Memory) -> frozenset[str]:
    return frozenset().union(*(statement.terms for statement in statements_in(memory.content)))
