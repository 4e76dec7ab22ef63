"""Whether a later statement changes an earlier one.

The words that two statements share are what they are both about. A change is clear when the words
that differ are two values of one kind, or when the later statement names the earlier value as outdated.
"""

from collections.abc import Collection
from enum import IntEnum

from harkback.learning.english import grammar
from harkback.learning.english.software import LANGUAGES, RIVALS, SCOPES, with_purposes
from harkback.learning.english.words import QUANTITIES
from harkback.learning.rules.naming import conventions_in
from harkback.learning.truth.alternatives import has_one_value, swap_between
from harkback.learning.truth.slots import BE, LIVE, MOVE, USE
from harkback.learning.truth.statements import Statement


class Change(IntEnum):
    NONE = 0
    POSSIBLE = 1
    ELLIPTIC = 2  # clear, if there is nothing else that the later statement could be about
    CLEAR = 3


def change_between(earlier: Statement, later: Statement) -> Change:
    if {earlier.mood, later.mood} & {"idle", "reason"}:
        return Change.NONE
    if earlier.mood == "rule" == later.mood and all(conventions_in(s.sentence) for s in (earlier, later)):
        return new_convention(earlier.sentence, later.sentence)
    change = max(_denial(earlier, later), _named_as_outdated(earlier, later), _new_value(earlier, later))
    outranked = earlier.mood == "rule" and later.mood != "rule"  # to break a rule is not to lift it
    if later.mood == "tentative" or (outranked and not later.announces_change):
        return min(change, Change.POSSIBLE)
    return change


def new_convention(earlier_rule: str, later_rule: str) -> Change:
    """One for every language overrides one for a single language, but not the other way round."""
    old, new = conventions_in(earlier_rule), conventions_in(later_rule)
    changed = [
        new.get(convention, new.get(convention._replace(language=frozenset()), value)) != value
        for convention, value in old.items()
    ]
    return Change.NONE if not any(changed) else Change.CLEAR if all(changed) else Change.POSSIBLE


def _denial(earlier: Statement, later: Statement) -> Change:
    """One says what the other denies."""
    if later.withdraws:
        named = later.terms & with_purposes(earlier.terms)
        return Change.CLEAR if earlier.mood == "rule" and len(named) > len(later.terms) / 2 else Change.NONE
    if earlier.negated == later.negated:
        return Change.NONE
    denied, affirmed = (later, earlier) if later.negated else (earlier, later)
    if denied.terms.isdisjoint(affirmed.terms) or not denied.terms <= with_purposes(affirmed.terms):
        return Change.NONE
    if len(denied.terms) < 2 and not (denied.values or affirmed.verb == USE or earlier.mood == "rule"):
        return Change.NONE  # "I agree", "I don't agree"
    is_settled = later.mood == "rule" or later.announces_change or later.verb in grammar.STATIVE_VERBS
    if later.negated and not is_settled:
        return Change.POSSIBLE
    if affirmed.terms <= with_purposes(denied.terms):
        return Change.CLEAR
    if earlier.negated:  # the later one may only make an exception
        narrower = earlier.mood == "rule" or later.permits or later.about & SCOPES - earlier.terms
        return Change.CLEAR if later.announces_change and not narrower else Change.POSSIBLE
    return Change.POSSIBLE if _holds_more(earlier, later.terms, later.terms) else Change.CLEAR


def _named_as_outdated(earlier: Statement, later: Statement) -> Change:
    """The later one says "instead of X" or "from X", and the earlier one has X."""
    named = later.outdated & earlier.terms
    in_full = later.outdated <= with_purposes(earlier.terms | later.terms)
    if earlier.negated or not named or not (in_full or named & earlier.values):
        return Change.NONE
    lost, gained = _unshared_subjects(earlier, later)
    narrower = gained & (later.subject | SCOPES)
    if lost and gained and (narrower or lost & SCOPES):
        return Change.NONE
    if narrower or (lost and gained):
        return Change.POSSIBLE
    if earlier.verb == BE and not earlier.values and (earlier.terms - named).isdisjoint(later.terms):
        return Change.NONE  # "it is fine", "done, not fine"
    a_figure = named <= {word.term for word in earlier.says if word.kind in QUANTITIES}
    if a_figure and (earlier.terms - named).isdisjoint(later.terms):
        return Change.NONE  # the same figure for something else
    if _holds_more(earlier, later.terms | later.outdated, named):
        return Change.POSSIBLE
    return Change.ELLIPTIC if lost & SCOPES or (a_figure and lost) else Change.CLEAR


def _holds_more(earlier: Statement, mentioned: Collection[str], ended: Collection[str]) -> bool:
    """Whether it says more than that the ended thing is in use."""
    rest = [word for word in earlier.says if word.term not in mentioned]
    if any(word.is_value for word in rest):
        return True
    if not earlier.subject.isdisjoint(ended):
        return bool(rest) or len(earlier.about.difference(mentioned)) > 1
    return len(rest) > 2


def _new_value(earlier: Statement, later: Statement) -> Change:
    """Both say something else of the same thing."""
    if earlier.negated or later.negated or later.permits or earlier.mood == "tentative" == later.mood:
        return Change.NONE
    lost, gained = _unshared_subjects(earlier, later)
    between_rules = earlier.mood == "rule" == later.mood
    # Rules are worded freely, so there only some words tell two subjects apart.
    other_scope = (lost | gained) & SCOPES or (lost & LANGUAGES and gained & LANGUAGES)
    if (lost and gained and (other_scope or not between_rules)) or not (swap := swap_between(earlier, later)):
        return Change.NONE
    shared = earlier.terms & with_purposes(later.terms) | later.terms & with_purposes(earlier.terms)
    if not shared and (earlier.verb, later.verb) == (LIVE, MOVE):
        return Change.POSSIBLE  # "I live in Berlin", "I moved to Lisbon"
    if not shared - {earlier.verb} and not (swap.old[0].is_value and (shared or swap.old[0].term in RIVALS)):
        return Change.NONE
    if later.announces_change and not (lost and gained):
        lost, gained = lost - grammar.MEASURES, gained - grammar.MEASURES

    left = [word for word in swap.left if word.term not in shared]
    added = [word for word in swap.added if word.term not in shared]
    differs_too_much = len(lost | gained) + len(left + added) > 2 * len(shared) + 2
    if differs_too_much or (left and (added or gained)):
        return Change.NONE
    leaves_a_fact = len(left) > 1 or any(word.is_value for word in left)
    if gained or leaves_a_fact or (lost and added):
        return Change.POSSIBLE
    if not later.announces_change and (lost or left or added or not has_one_value(earlier, later, swap)):
        return Change.POSSIBLE
    if between_rules:  # one for all languages overrides one for a single language
        return Change.POSSIBLE if lost & SCOPES else Change.CLEAR
    return _with_subject_left_out(earlier, lost, shared) if lost else Change.CLEAR


def _with_subject_left_out(earlier: Statement, lost: frozenset[str], shared: frozenset[str]) -> Change:
    """A bare "port" may be the API port, but not the staging port, and "retry" is not the retry delay."""
    names_the_value = any(word.term in shared or word.term in RIVALS for word in earlier.says)
    unsure = lost & SCOPES or (earlier.noun in lost and not names_the_value)
    return Change.POSSIBLE if unsure else Change.ELLIPTIC


def _unshared_subjects(earlier: Statement, later: Statement) -> tuple[frozenset[str], frozenset[str]]:
    """What only the earlier one is about, and what only the later one is."""
    lost = earlier.about - with_purposes(later.terms | later.outdated) - {later.verb}
    gained = later.about - with_purposes(earlier.terms | earlier.outdated) - {earlier.verb}
    if later.verb in grammar.CHANGE_VERBS | grammar.SWAP_VERBS:
        lost -= {earlier.verb}
    return lost, gained
