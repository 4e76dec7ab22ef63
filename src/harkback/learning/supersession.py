"""Whether a later statement changes an earlier one.

The words that two statements share are what they are both about. A change is clear when the words
that differ are two values of one kind, or when the later statement names the earlier value as outdated.
"""

from collections.abc import Collection, Iterable
from enum import IntEnum

from harkback.learning import english_words as english
from harkback.learning.software_words import LANGUAGES, PURPOSES, RIVALS, SCOPES, stem
from harkback.learning.statement_words import QUANTITIES, Word
from harkback.learning.statements import Statement

_BE, _USE = stem("be"), stem("use")


class Change(IntEnum):
    NONE = 0
    POSSIBLE = 1
    ELLIPTIC = 2  # clear, if there is nothing else that the later statement could be about
    CLEAR = 3


def change_between(earlier: Statement, later: Statement) -> Change:
    if later.mood in ("idle", "reason") or earlier.mood == "reason":
        return Change.NONE
    change = max(_denial(earlier, later), _named_as_outdated(earlier, later), _new_value(earlier, later))
    binding = earlier.mood != "rule" or later.mood == "rule" or later.announces_change
    if later.mood == "tentative" or not binding or (earlier.mood == "idle" and not later.announces_change):
        return min(change, Change.POSSIBLE)
    return change


def _denial(earlier: Statement, later: Statement) -> Change:
    """One says what the other denies."""
    if later.withdraws:
        named = later.terms & earlier.terms
        return Change.CLEAR if earlier.mood == "rule" and len(named) > len(later.terms) / 2 else Change.NONE
    if earlier.negated == later.negated:
        return Change.NONE
    denied, affirmed = (later, earlier) if later.negated else (earlier, later)
    if not denied.terms or not denied.terms <= _with_purposes(affirmed.terms):
        return Change.NONE
    beyond = affirmed.terms - _with_purposes(denied.terms)
    if not beyond:
        return Change.CLEAR
    if earlier.negated:  # the later one may only make an exception
        return Change.CLEAR if later.announces_change and earlier.mood != "rule" else Change.POSSIBLE
    return Change.POSSIBLE if _holds_more(earlier, later.terms, denied.terms) else Change.CLEAR


def _named_as_outdated(earlier: Statement, later: Statement) -> Change:
    named = later.outdated & earlier.terms
    if earlier.negated or not named or not later.outdated <= _with_purposes(earlier.terms | later.terms):
        values = {word.term for word in earlier.says if word.is_value}
        if earlier.negated or not named & values:
            return Change.NONE
    lost, gained = _unshared_subjects(earlier, later)
    if gained:
        narrower = gained & (later.subject | SCOPES)
        if lost and (narrower or lost & SCOPES):
            return Change.NONE
        if narrower or lost or earlier.mood == "rule":
            return Change.POSSIBLE
    only_a_quantity = all(word.kind in QUANTITIES for word in earlier.says if word.term in named)
    if only_a_quantity and named.isdisjoint(earlier.about) and not (earlier.terms - named) & later.terms:
        return Change.POSSIBLE if earlier.terms == named else Change.NONE
    return Change.POSSIBLE if _holds_more(earlier, later.terms | later.outdated, named) else Change.CLEAR


def _holds_more(earlier: Statement, mentioned: Collection[str], ended: Collection[str]) -> bool:
    """Whether it says more than that the ended thing is in use."""
    rest = [word for word in earlier.says if word.term not in mentioned and word.term not in SCOPES]
    if any(word.is_value for word in rest):
        return True
    if not earlier.subject.isdisjoint(ended):
        return bool(rest) or len(earlier.about.difference(mentioned)) > 1
    return len(rest) > 2


def _new_value(earlier: Statement, later: Statement) -> Change:
    if earlier.negated or later.negated or later.permits:
        return Change.NONE
    old = [word for word in earlier.says if word.term not in later.terms]
    new = [word for word in later.says if word.term not in earlier.terms]
    lost, gained = _unshared_subjects(earlier, later)
    if (
        not old
        or not new
        or (lost and gained and (earlier.mood != "rule" or (lost | gained) & SCOPES - LANGUAGES))
    ):
        return Change.NONE
    if not {earlier.verb, later.verb}.isdisjoint(english.ADDITIVE_VERBS - english.ROLE_VERBS):
        return Change.NONE
    shared = (earlier.terms & _with_purposes(later.terms)) | (later.terms & _with_purposes(earlier.terms))
    replaced = _replaced(old, new, earlier, later)
    rivals = any(word.term in RIVALS.get(other.term, ()) for word in replaced for other in new)
    if not replaced or not (shared or rivals):
        return Change.NONE
    left = [word for word in old if word not in replaced and word.term not in shared]
    added = [word for word in new if not word.is_value and word.term not in shared and replaced[0].is_value]
    if left and (added or gained):
        return Change.NONE
    if gained or len(left) > 1 or any(word.is_value for word in left) or (lost and added):
        return Change.POSSIBLE
    if not later.announces_change and (
        lost or left or added or not _has_one_value(earlier, later, replaced[0])
    ):
        return Change.POSSIBLE
    if earlier.mood == "rule" == later.mood:
        return Change.POSSIBLE if lost & SCOPES - LANGUAGES else Change.CLEAR
    if lost & SCOPES or (lost and not shared and later.verb not in english.CHANGE_VERBS):
        return Change.POSSIBLE
    return Change.ELLIPTIC if lost else Change.CLEAR


def _replaced(old: list[Word], new: list[Word], earlier: Statement, later: Statement) -> list[Word]:
    """The earlier words that the later ones take the place of."""
    replaced, unused = [], list(new)
    for word in old:
        if match := next((other for other in unused if are_alternatives(word, other)), None):
            replaced.append(word)
            unused.remove(match)
    if replaced:
        return replaced
    if any(word.kind in QUANTITIES for word in (*old, *new)) or max(len(old), len(new)) > 3:
        return []
    if not _same_slot(earlier, later):
        return []
    if _is_named(old) and _is_named(new):
        return sorted(old, key=lambda word: not word.is_value) if len(old) < 3 or _all_named(old) else old[:1]
    plain_value = later.verb != _BE or not earlier.subject.isdisjoint(english.ATTRIBUTES)
    return old if plain_value and not any(word.text.endswith("ed") for word in (*old, *new)) else []


def are_alternatives(old: Word, new: Word) -> bool:
    if old.kind in QUANTITIES and new.kind in QUANTITIES:
        return old.kind == new.kind or (
            "number" in (old.kind, new.kind) and "date" not in (old.kind, new.kind)
        )
    return new.term in RIVALS.get(old.term, ()) or old.kind == new.kind == "address"


def _same_slot(earlier: Statement, later: Statement) -> bool:
    """Whether both fill in one blank, so that even values of unknown kinds exclude each other."""
    known = [any(word.term in RIVALS for word in statement.says) for statement in (earlier, later)]
    if not english.ATTRIBUTES.isdisjoint(earlier.about & later.terms) and {earlier.verb, later.verb} == {_BE}:
        return earlier.link == later.link
    if later.verb in english.CHANGE_VERBS:
        return later.link in ("to", "into", "onto") and not (
            all(known) and earlier.verb in english.LOOSE_VERBS
        )
    if earlier.verb == later.verb == _USE:  # only for a purpose that both name
        return bool((earlier.about - earlier.subject) & later.about - SCOPES)
    if earlier.verb in english.LOOSE_VERBS or later.verb in english.LOOSE_VERBS:
        same = (earlier.verb, earlier.link) == (later.verb, later.link)
        return same and not all(known) and bool(earlier.link or earlier.verb == _BE) and _is_named(later.says)
    return earlier.link == later.link or earlier.verb in english.ROLE_VERBS


def _has_one_value(earlier: Statement, later: Statement, value: Word) -> bool:
    """Whether two values cannot both hold, though nothing says that one replaces the other."""
    if earlier.mood == "rule" == later.mood:
        return value.is_value and (earlier.verb == later.verb or value.term in RIVALS)
    if earlier.mood != later.mood or not earlier.subject.isdisjoint(english.PASSING_THINGS):
        return False
    if earlier.verb == _BE == later.verb and not earlier.subject.isdisjoint(english.ATTRIBUTES):
        return value.is_value
    measured = value.kind in QUANTITIES - {"date", "clock"} or value.kind == "address"
    return (measured and bool(earlier.subject or value.kind == "number") and earlier.verb == later.verb) or (
        value.kind in QUANTITIES and earlier.verb == _BE == later.verb and bool(earlier.subject)
    )


def _unshared_subjects(earlier: Statement, later: Statement) -> tuple[frozenset[str], frozenset[str]]:
    """What only the earlier one is about, and what only the later one is."""
    lost = earlier.about - _with_purposes(later.terms | later.outdated)
    gained = later.about - _with_purposes(earlier.terms)
    if later.verb in english.CHANGE_VERBS | english.SWAP_VERBS:
        lost -= {earlier.verb}
    return lost, gained


def _with_purposes(terms: frozenset[str]) -> frozenset[str]:
    """To speak of Jest is to speak of tests."""
    return terms.union(*(PURPOSES[term] for term in terms if term in PURPOSES))


def _is_named(words: Iterable[Word]) -> bool:
    return any(word.is_value for word in words)


def _all_named(words: Iterable[Word]) -> bool:
    return all(word.is_value for word in words)
