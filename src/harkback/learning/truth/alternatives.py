"""Whether two statements give values that exclude each other."""

from collections.abc import Iterable
from typing import NamedTuple

from harkback.learning.english import grammar
from harkback.learning.english.lists import stem
from harkback.learning.english.software import RIVALS, SCOPES
from harkback.learning.english.words import QUANTITIES, Word
from harkback.learning.truth.slots import BE, USE
from harkback.learning.truth.statements import Statement

LONGEST_NAME = 3  # words
WORK = stem("work")


class Swap(NamedTuple):
    old: list[Word]  # the earlier words that later ones take the place of
    new: list[Word]  # those later ones
    left: list[Word]  # the other words that only the earlier statement has
    added: list[Word]  # and those that only the later one has


def swap_between(earlier: Statement, later: Statement) -> Swap | None:
    """The words of the later statement that stand in the place of earlier ones, if any do."""
    old = [word for word in earlier.says if word.term not in later.terms]
    new = [word for word in later.says if word.term not in earlier.terms]
    if not old or not new or _accumulates(earlier) or _accumulates(later):
        return None
    swap = _paired_by_kind(old, new)
    if swap.old:  # "34" and "2 hours late" are not two values of one thing
        return None if swap.old[0].kind != swap.new[0].kind and (swap.left or swap.added) else swap
    if not _could_be_names(old, new):
        return None
    are_values = (_any_value(old) and _any_value(new)) or _takes_plain_words(earlier, later, [*old, *new])
    if (are_values and _same_slot(earlier, later)) or _is_other_setting(earlier, later):
        return Swap(sorted(old, key=lambda word: not word.is_value), new, [], [])
    return None


def are_alternatives(old: Word, new: Word) -> bool:
    if old.kind in QUANTITIES and new.kind in QUANTITIES:
        kinds = {old.kind, new.kind}
        return len(kinds) == 1 or ("number" in kinds and "date" not in kinds)
    return new.term in RIVALS.get(old.term, ()) or old.kind == new.kind == "address"


def has_one_value(earlier: Statement, later: Statement, swap: Swap) -> bool:
    """Whether the two cannot both hold, though nothing says that one replaces the other."""
    value = swap.old[0]
    if earlier.mood == "rule" == later.mood:
        return value.is_value and (earlier.verb == later.verb or value.term in RIVALS)
    differs_twice = len(swap.old) > 1 and len(swap.new) > 1
    if earlier.mood != later.mood or earlier.noun in grammar.PASSING_THINGS or differs_twice:
        return False
    are_rivals = swap.new[0].term in RIVALS.get(value.term, ())
    if are_rivals and earlier.subject and earlier.link and earlier.link == later.link:
        return True  # "CI runs on Jenkins"
    if earlier.verb != later.verb:
        return False
    if not earlier.subject:  # "we use Postgres 14"
        return value.kind == "number" and any(word.kind == "name" for word in earlier.says)
    if earlier.verb == BE:
        is_exact = value.kind in QUANTITIES or value.kind == "address"
        return is_exact or (value.is_value and earlier.noun in grammar.ATTRIBUTES)
    if value.kind == "address":
        return earlier.verb in grammar.LINKING_VERBS - grammar.LOOSE_VERBS
    return value.kind in QUANTITIES - {"date", "clock"}  # a job can run at several times


def _paired_by_kind(old: list[Word], new: list[Word]) -> Swap:
    swap = Swap([], [], [], list(new))
    for word in old:
        if match := next((other for other in swap.added if are_alternatives(word, other)), None):
            swap.added.remove(match)
            swap.new.append(match)
        (swap.old if match else swap.left).append(word)
    return swap


def _could_be_names(old: list[Word], new: list[Word]) -> bool:
    """Of two things of one kind, though the kind is unknown."""
    if any(word.kind in QUANTITIES for word in (*old, *new)) or max(len(old), len(new)) > LONGEST_NAME:
        return False
    only_one_is_a_flag = old[0].text.startswith("-") != new[0].text.startswith("-")
    return not only_one_is_a_flag and all(word.is_value or word.term not in grammar.QUALITIES for word in new)


def _accumulates(statement: Statement) -> bool:
    """It can both support X and support Y, but not both allow 3 users and allow 5."""
    counts = bool(statement.says) and statement.says[0].kind in QUANTITIES
    limit = counts and "." not in statement.says[0].text and statement.verb in grammar.LIMITING_VERBS
    if statement.verb == "have":  # it has one number of cores, but any number of indexes
        return not counts
    if statement.verb in grammar.REACTING_VERBS and statement.link == "on":
        return True
    workplace = statement.verb == WORK and statement.link in ("at", "from")
    return statement.verb in grammar.ADDITIVE_VERBS and not (limit or workplace)


def _same_slot(earlier: Statement, later: Statement) -> bool:
    """Whether both fill in one blank, so that even values of unknown kinds exclude each other."""
    verbs, links = {earlier.verb, later.verb}, {earlier.link, later.link}
    same_link = len(links) == 1 or (links <= {"in", "on", "at"} and verbs.isdisjoint(grammar.LOOSE_VERBS))
    unlike = all(any(word.term in RIVALS for word in statement.says) for statement in (earlier, later))
    if verbs == {BE} and not grammar.ATTRIBUTES.isdisjoint(earlier.about & later.terms):
        return same_link
    if later.verb in grammar.CHANGE_VERBS | grammar.SWAP_VERBS:
        leads_to_it = later.link in ("to", "into", "onto") or (same_link and bool(later.link))
        return leads_to_it and not (unlike and earlier.verb in grammar.LOOSE_VERBS)
    if verbs == {USE}:  # only for a purpose that both name
        return bool((earlier.about - earlier.subject) & later.about - SCOPES)
    if not verbs.isdisjoint(grammar.LOOSE_VERBS):
        alike = len(verbs - {BE}) < 2 and bool(earlier.link or verbs == {BE})
        return same_link and alike and not unlike and _any_value(later.says)
    if not earlier.subject and earlier.verb not in grammar.STATE_VERBS | grammar.IMPERATIVES:
        return False  # "I am interested in X"
    return earlier.verb in grammar.ROLE_VERBS or (
        same_link and bool(earlier.link or verbs <= grammar.STATE_VERBS)
    )


def _is_other_setting(earlier: Statement, later: Statement) -> bool:
    """As in "dark mode" and "light mode"."""
    if (earlier.verb, earlier.link) != (later.verb, later.link) or {len(earlier.says), len(later.says)} != {
        2
    }:
        return False
    return earlier.says[1].term == later.says[1].term and later.says[1].term in grammar.SETTINGS


def _takes_plain_words(earlier: Statement, later: Statement, words: list[Word]) -> bool:
    """The "main" of "the branch is main" is a value. The "slow" of "the API is slow" only describes."""
    if any(grammar.is_past(word.text) or word.kind == "address" for word in words):
        return False
    if earlier.link != later.link and later.verb not in grammar.CHANGE_VERBS | grammar.SWAP_VERBS:
        return False
    if later.verb == BE:
        are_alike = all(word.text.endswith("s") for word in words) or all(map(_is_compound, words))
        return are_alike or earlier.noun in grammar.ATTRIBUTES
    return later.verb in grammar.STATE_VERBS | grammar.CHANGE_VERBS | grammar.SWAP_VERBS


def _is_compound(word: Word) -> bool:
    return "-" in word.text and not word.text.endswith(("only", "ing"))


def _any_value(words: Iterable[Word]) -> bool:
    return any(word.is_value for word in words)
