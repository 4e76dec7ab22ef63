"""Noticing that a prompt denies what an injected memory says."""

import re
from collections.abc import Iterable

from harkback.learning.english import wording
from harkback.learning.english.changes import CORRECTION, OBJECTION, OUT_OF_DATE, RIGHT_VALUE
from harkback.learning.english.words import Word, words_in
from harkback.learning.truth.alternatives import are_alternatives
from harkback.learning.truth.statements import statements_in
from harkback.learning.truth.supersession import Change, change_between
from harkback.records.memory import Memory

OPENING = 400  # characters: a denial comes first


def sounds_like_denial(prompt: str) -> bool:
    opening = _opening(prompt)
    return bool(OBJECTION.search(opening) or CORRECTION.search(opening))


def denied(prompt: str, memories: Iterable[Memory]) -> list[str]:
    """The keys, among the memories just injected, that the prompt says are wrong.

    An objection may as well be to the assistant's own work, so it counts only if it singles one out.
    """
    opening, injected = _opening(prompt), list(memories)
    objects = bool(OBJECTION.search(opening))
    if not objects and not CORRECTION.search(opening):
        return []
    changes = {memory.key: _strongest_change(memory, opening) for memory in injected}
    strongest = max(changes.values(), default=Change.NONE)
    named = [key for key, change in changes.items() if change == strongest]
    if strongest == Change.CLEAR or (objects and strongest and len(named) == 1):
        return named
    if holders := _holders_of_denied(opening, injected):
        return holders
    if not objects:
        return []
    offered = [w for found in RIGHT_VALUE.findall(opening) for w in words_in("is " + "".join(found))]
    if offered := [word for word in offered if word.kind != "grammar"]:
        return _holders_of_another(offered, injected)
    return [injected[0].key] if len(injected) == 1 and OUT_OF_DATE.search(opening) else []


def _opening(prompt: str) -> str:
    return wording.unquoted(prompt[:OPENING].strip())


def _strongest_change(memory: Memory, prompt: str) -> Change:
    pairs = ((old, new) for old in statements_in(memory.content) for new in statements_in(prompt))
    return max((change_between(old, new) for old, new in pairs), default=Change.NONE)


def _holders_of_denied(prompt: str, memories: list[Memory]) -> list[str]:
    """For "it isn't 8443 any more": the memories that say what is denied."""
    if prompt.endswith("?"):
        return []
    denials = [
        new.terms
        for new in statements_in(prompt)
        if new.negated and new.values and not new.subject and new.announces_change
    ]
    affirmed = {m.key: [old.terms for old in statements_in(m.content) if not old.negated] for m in memories}
    return [key for key, said in affirmed.items() if any(terms <= old for old in said for terms in denials)]


def _holders_of_another(offered: list[Word], memories: list[Memory]) -> list[str]:
    """For "it is 9443": the memories with the value most like that one, if they agree on it."""
    likeness: dict[str, tuple[int, str]] = {}
    for memory in memories:
        held = [word for statement in statements_in(memory.content) for word in statement.says]
        if held and not {word.term for word in offered} <= {word.term for word in held}:
            likeness[memory.key] = max((_likeness(old, new), old.term) for old in held for new in offered)
    best = max((score for score, _ in likeness.values()), default=0)
    holders = {key: term for key, (score, term) in likeness.items() if score == best}
    one_word_for_the_only_memory = len(memories) == 1 == len(offered) and best == 1
    is_sure = best > 1 or one_word_for_the_only_memory
    return list(holders) if is_sure and len(set(holders.values())) == 1 else []


def _likeness(old: Word, new: Word) -> int:
    """0 if one cannot stand in the other's place, 1 if only perhaps, and more the more alike they are."""
    if are_alternatives(old, new):
        return 3 + (old.kind == new.kind) + (len(old.text) == len(new.text))
    if old.kind == new.kind == "name":
        return 2 + (_shape(old) == _shape(new))
    return int({old.kind, new.kind} <= {"plain", "name"} and not new.text.endswith(("ed", "ing")))


def _shape(word: Word) -> str:
    """Equal for "eu-west-1" and "us-east-2"."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", word.text))
