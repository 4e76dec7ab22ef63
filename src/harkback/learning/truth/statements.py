"""Reading a passage as statements: what each is about, what it says of that, and what it calls outdated."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from harkback.learning.english import grammar, wording
from harkback.learning.english.words import Word, terms_of, words_in
from harkback.learning.rules import gist, is_rule
from harkback.learning.truth.clauses import Clause, clauses
from harkback.learning.truth.rewording import plainly, take_outdated, with_verb
from harkback.learning.truth.slots import Slots, slots_of

Mood = Literal[
    "fact",  # says how things are
    "rule",
    "tentative",  # may change a fact, but never clearly: an order to do so, a past event, a stopgap
    "idle",  # changes nothing: a question, a plan, hearsay, an addition
    "reason",  # why another statement holds
]

_ADDS = re.compile(r"also|additionally|and |plus", re.IGNORECASE)
_ADRIFT = re.compile(r"(?:\w+, )?(?:it|that|this|there|they|he|she)\b", re.IGNORECASE)
_REFERS_BACK = re.compile(r"(?:now )?(?:it|they)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    sentence: str
    mood: Mood
    noun: str  # the last word of the subject
    subject: frozenset[str]
    about: frozenset[str]  # the subject, and whatever narrows it
    says: tuple[Word, ...]
    terms: frozenset[str]  # of `about` and `says`
    outdated: frozenset[str]  # the X of "instead of X"
    verb: str
    link: str  # the preposition between the verb and the value
    negated: bool
    announces_change: bool
    permits: bool
    withdraws: bool

    @property
    def values(self) -> frozenset[str]:
        return frozenset(word.term for word in self.says if word.is_value)


def statements_in(text: str) -> list[Statement]:
    return [statement for sentence in wording.own_sentences(text) for statement in statements_of(sentence)]


@lru_cache(maxsize=2048)
def statements_of(sentence: str) -> tuple[Statement, ...]:
    text = with_verb(wording.decided(wording.unquoted(gist(sentence))))
    rule = is_rule(sentence)
    parts = clauses(text)
    change = bool(wording.CHANGE.search(sentence) or wording.FROM_NOW_ON.search(sentence))
    asserted = 0 if _ADDS.match(sentence) and not change else len(parts) if rule else _asserted(text, parts)
    found: list[Statement] = []
    for at, clause in enumerate(parts):
        statement = _read(sentence, clause.text, change=change, rule=rule)
        if found and not statement.subject and _REFERS_BACK.match(clause.text):
            last = found[-1]
            about, terms = statement.about | last.about, statement.terms | last.about
            statement = replace(statement, noun=last.noun, subject=last.subject, about=about, terms=terms)
        # Without its subject, "it is 9443" could be about anything.
        adrift = not (statement.about or statement.outdated or statement.permits) and _ADRIFT.match(
            clause.text
        )
        mood = _mood(statement.mood, clause, text) if at < asserted and not adrift else "idle"
        found.append(replace(statement, mood="reason" if _is_reason(clause) else mood))
    return tuple(found)


def _asserted(sentence: str, parts: list[Clause]) -> int:
    """How many of its clauses the speaker vouches for: those before a question begins."""
    if wording.CONDITION.search(sentence) or wording.HEARSAY.search(wording.WITHDRAWAL.sub("", sentence)):
        return 0
    questions = (at for at, clause in enumerate(parts) if wording.QUESTION_WORD.match(clause.text))
    return next(questions, 0 if sentence.rstrip("\"'”").endswith("?") else len(parts))


def _is_reason(clause: Clause) -> bool:
    return clause.gives_reason and not (wording.CHANGE.search(clause.text) or is_rule(clause.text))


def _mood(mood: Mood, clause: Clause, sentence: str) -> Mood:
    if wording.ADDITION.search(wording.REQUEST.sub("", clause.text)):
        return "idle"
    if mood in ("rule", "idle"):
        return mood
    if wording.UNREAL.search(clause.text) or wording.BYGONE.search(clause.text):
        return "idle"
    return "tentative" if wording.TEMPORARY.search(sentence) else mood


def _read(sentence: str, clause: str, *, change: bool, rule: bool) -> Statement:
    permits, withdraws = bool(wording.PERMISSION.search(clause)), bool(wording.WITHDRAWAL.search(clause))
    clause, outdated = take_outdated(clause)
    slots = slots_of(words_in(plainly(clause)), is_order=rule or permits or withdraws)
    announced = change or permits or withdraws or bool(outdated)
    about = terms_of([*slots.subject, *slots.scope])
    return Statement(
        sentence=sentence,
        mood="rule" if rule else _mood_of_verbs(slots, announced=announced),
        noun=slots.subject[-1].term if slots.subject else "",
        subject=terms_of(slots.subject),
        about=about,
        says=tuple(slots.value),
        terms=about | terms_of(slots.value),
        outdated=terms_of([*words_in(outdated), *slots.former]),
        verb=slots.verb,
        link=slots.link,
        negated=slots.negated,
        announces_change=announced or slots.changes,
        permits=permits,
        withdraws=withdraws,
    )


def _mood_of_verbs(slots: Slots, *, announced: bool) -> Mood:
    verbs = slots.verb_words
    if not verbs:
        return "fact" if announced else "tentative"
    if slots.changes and slots.denies_change:
        return "idle"
    if "should" in verbs or (slots.changes and verbs[-1].endswith("ing") and not announced):
        return "tentative"
    if grammar.is_past(verbs[0]):
        return "fact" if slots.changes or verbs[0] in ("disabled", "enabled") else "tentative"
    return "fact" if slots.has_subject or announced else "tentative"
