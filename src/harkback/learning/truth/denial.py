"""Noticing that a prompt denies what an injected memory says."""

import re
from collections.abc import Iterable, Mapping

from harkback.learning.english import changes, wording
from harkback.learning.english.software import RIVALS
from harkback.learning.english.words import Word, content, terms_of, words_in
from harkback.learning.truth.alternatives import are_alternatives
from harkback.learning.truth.rewording import plainly
from harkback.learning.truth.statements import Statement, statements_in
from harkback.learning.truth.supersession import Change, change_between
from harkback.records.memory import Memory

OPENING = 400  # characters: a denial comes first

_Said = Mapping[str, list[Statement]]  # by key


def sounds_like_denial(prompt: str) -> bool:
    opening = _opening(prompt)
    return bool(changes.OBJECTION.search(opening) or changes.CORRECTION.search(opening))


def denied(prompt: str, memories: Iterable[Memory]) -> list[str]:
    """The keys, among the memories just injected, that the prompt says are wrong.

    An objection may as well be to the assistant's own work, so it counts only if it singles one out.
    """
    if not sounds_like_denial(prompt):
        return []
    opening = _opening(prompt)
    said = {memory.key: statements_in(memory.content) for memory in memories}
    objects = bool(changes.OBJECTION.search(opening))
    if keys := _changed(opening, said, objects=objects) or _holders_of_denied(opening, said, objects=objects):
        return keys
    if not objects:
        return []
    values = (plainly("".join(groups)) for groups in changes.RIGHT_VALUE.findall(opening))
    if offered := [word for value in values for word in content(words_in(f"is {value}"))]:
        return _holders_of_another(offered, said)
    return list(said) if len(said) == 1 and changes.OUT_OF_DATE.search(opening) else []


def _opening(prompt: str) -> str:
    return wording.unquoted(prompt[:OPENING].strip())


def _changed(prompt: str, said: _Said, *, objects: bool) -> list[str]:
    """For "no, the port is 9443"."""
    news = statements_in(prompt)
    change_of = {
        key: max((change_between(old, new) for old in olds for new in news), default=Change.NONE)
        for key, olds in said.items()
    }
    strongest = max(change_of.values(), default=Change.NONE)
    keys = [key for key, change in change_of.items() if change == strongest]
    return keys if strongest == Change.CLEAR or (objects and strongest and len(keys) == 1) else []


def _holders_of_denied(prompt: str, said: _Said, *, objects: bool) -> list[str]:
    """For "it isn't 8443 any more" and "you're wrong about the port"."""
    if prompt.endswith("?"):
        return []
    denials = [terms_of(words_in(f"is {''.join(groups)}")) for groups in changes.WRONG_PART.findall(prompt)]
    if objects:
        values = (content(words_in(f"is {plainly(value)}")) for value in changes.WRONG_VALUE.findall(prompt))
        # One plain word, as in "no, it isn't working", is about the work at hand.
        denials += [terms_of(words) for words in values if len(words) > 1 or any(w.is_value for w in words)]
    denials += [
        new.terms
        for new in statements_in(prompt)
        if new.negated and new.values and not new.subject and new.announces_change
    ]
    affirmed = ((key, old.terms) for key, olds in said.items() for old in olds if not old.negated)
    keys = {key for key, terms in affirmed for denial in denials if denial and denial <= terms}
    return list(keys) if len(keys) == 1 else []


def _holders_of_another(offered: list[Word], said: _Said) -> list[str]:
    """For "it is 9443": the memories with the value most like that one, if they agree on it."""
    # The "line" of "it is on line 40" says what the value is of.
    described = terms_of(word for word in offered if not word.is_value) if len(offered) > 1 else frozenset()
    likeness: dict[str, tuple[int, str]] = {}
    for key, olds in said.items():
        held = [word for old in olds if described <= old.terms for word in old.says]
        if held and not terms_of(offered) <= terms_of(held):
            likeness[key] = max((_likeness(old, new), old.term) for old in held for new in offered)
    best = max((score for score, _ in likeness.values()), default=0)
    holders = {key: term for key, (score, term) in likeness.items() if score == best}
    one_word_for_the_only_memory = len(said) == 1 == len(offered) and best == 1
    is_sure = best > 1 or one_word_for_the_only_memory
    return list(holders) if is_sure and len(set(holders.values())) == 1 else []


def _likeness(old: Word, new: Word) -> int:
    """0 if one cannot stand in the other's place, 1 if only perhaps, and more the more alike they are."""
    if old.kind == new.kind == "address" and old.text.startswith("/") != new.text.startswith("/"):
        return 0
    if are_alternatives(old, new):
        return 5 + (old.kind == new.kind) + (len(old.text) == len(new.text))
    if old.kind == new.kind == "name":
        return 2 + (_shape(old) == _shape(new)) + (old.term not in RIVALS)
    return int({old.kind, new.kind} <= {"plain", "name"} and not new.text.endswith(("ed", "ing")))


def _shape(word: Word) -> str:
    """Equal for "eu-west-1" and "us-east-2"."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", word.text))
