"""Reading a passage as statements: what each is about, what it says of that, and what it calls outdated."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from harkback.learning import english_words as english
from harkback.learning import wording
from harkback.learning.clauses import Clause, clauses, verb_at
from harkback.learning.rules import gist, is_rule
from harkback.learning.software_words import SCOPES, stem
from harkback.learning.statement_words import Word, words_in
from harkback.learning.wording import phrases

Mood = Literal[
    "fact",  # says how things are
    "rule",
    "tentative",  # may change a fact, but never clearly: an order to do so, a past event, a stopgap
    "idle",  # changes nothing: a question, a plan, hearsay, an addition
    "reason",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    sentence: str
    mood: Mood
    subject: frozenset[str]
    about: frozenset[str]  # the subject, and whatever narrows it
    says: tuple[Word, ...]
    outdated: frozenset[str] = frozenset()  # the X of "instead of X"
    verb: str = ""
    link: str = ""  # the preposition between the verb and the value
    negated: bool = False
    announces_change: bool = False
    permits: bool = False
    withdraws: bool = False

    @property
    def terms(self) -> frozenset[str]:
        return self.about | {word.term for word in self.says}


_OUTDATED = re.compile(
    r"(?:\b(?:instead of|rather than|in place of|no longer on|(?:up|down) from)|(?:,| and| but) (?:not|never)"
    r"|\((?:was|not|previously)) (?P<old>[^,;()]{1,60}?)(?=[,;()]|\.?$| (?:for|in|when|now|from|as|on|to) )",
    re.IGNORECASE,
)
_REWORDINGS = (
    (phrases("no longer|no more|no need to|(?:do not|don't) (?:need|have) to|not need to"), "not"),
    (phrases("(?:is|are) (?:gone|dead|history|out(?=\\W*$))"), "is not used"),
    (
        phrases("got rid of|(?:moved|migrated|switched) (?:off(?: of)?|away from)|phased out|ripped out"),
        "dropped",
    ),
    (phrases("out of"), "from"),
    (phrases("in favou?r of"), "to"),
    (phrases("(?:took|taken|taking|takes) over as"), "is the"),
    (phrases("(?:took|taken|taking|takes) over|is (?:now )?(?:in charge of|responsible for)"), "owns"),
    (phrases("turned off|switched off"), "disabled"),
    (phrases("turned on|switched on"), "enabled"),
    (
        phrases("""
            scratch that|change of plans?|(?:it )?turns out|these days|nowadays|any more|after all|my (?:mistake|bad)
            (?:as of|since|last|this) (?:last |this )?(?:today|yesterday|morning|week|month|sprint|night|\\w+day)
            that(?:'s| is) (?:wrong|outdated|incorrect|not right)|i was wrong|i meant?|by the way|for the record
            (?:quick|small) (?:update|correction|note)|(?:the|that|my) (?:earlier )?(?:rule|instruction)|^no(?=,)
        """),
        "",
    ),
)
_CHANGE_OF_STATE = english.CHANGE_VERBS | english.SWAP_VERBS | english.END_VERBS
_BE, _USE = stem("be"), stem("use")


def statements_in(text: str) -> list[Statement]:
    return [statement for sentence in wording.own_sentences(text) for statement in statements_of(sentence)]


@lru_cache(maxsize=8192)
def statements_of(sentence: str) -> tuple[Statement, ...]:
    text = wording.unquoted(gist(sentence))
    rule = is_rule(sentence)
    parts = clauses(text)
    asked = [bool(wording.QUESTION_WORD.match(clause.text)) for clause in parts]
    first_question = (
        asked.index(True) if any(asked) else 0 if text.rstrip("\"'”").endswith("?") else len(parts)
    )
    idle = not rule and (wording.CONDITION.search(text) or wording.HEARSAY.search(text))
    change = bool(wording.CHANGE.search(sentence) or wording.FROM_NOW_ON.search(sentence))
    addition = not change and sentence.lower().startswith(("also", "additionally", "and ", "plus"))
    found: list[Statement] = []
    for at, clause in enumerate(parts):
        statement = _read(sentence, clause.text, change=change)
        mood = "idle" if idle or addition or (at >= first_question and not rule) else statement.mood
        if (
            not statement.subject
            and found
            and re.match(r"(?:now )?(?:it|they)\b", clause.text, re.IGNORECASE)
        ):
            statement = replace(statement, subject=found[-1].subject, about=statement.about | found[-1].about)
        found.append(replace(statement, mood=_mood(mood, clause, text, rule=rule)))
    return tuple(found)


def _mood(mood: Mood, clause: Clause, sentence: str, *, rule: bool) -> Mood:
    if clause.is_reason and not (wording.CHANGE.search(clause.text) or rule):
        return "reason"
    if mood == "idle" or wording.ADDITION.search(wording.REQUEST.sub("", clause.text)):
        return "idle"
    if rule:
        return "rule"
    if wording.UNREAL.search(clause.text) or wording.BYGONE.search(clause.text):
        return "idle"
    return "tentative" if wording.TEMPORARY.search(sentence) else mood


def _read(sentence: str, clause: str, *, change: bool) -> Statement:
    permits, withdraws = bool(wording.PERMISSION.search(clause)), bool(wording.WITHDRAWAL.search(clause))
    outdated = [word for match in _OUTDATED.finditer(clause) for word in words_in(match["old"])]
    clause = _OUTDATED.sub(" ", clause)
    for pattern in (wording.WITHDRAWAL, wording.PERMISSION, wording.REQUEST, wording.FROM_NOW_ON):
        clause = pattern.sub("", clause)
    for pattern, plainer in _REWORDINGS:
        clause = pattern.sub(plainer, clause)
    head, verbs, tail = _split_at_verb(words_in(clause))
    verb = _main_verb(verbs)
    changes = verb in _CHANGE_OF_STATE and not withdraws
    negated = sum(
        word.text in english.NEGATIONS or word.text in english.OPPOSITES for word in head + verbs + tail
    )
    mood = _mood_of_verbs(
        head, verbs, changes=changes, replaces=bool(outdated) or change or permits or withdraws
    )
    about, says, left = _sort_out(verb, tail, changes=changes)
    if verb in english.SWAP_VERBS and _content(head):  # "X was replaced by Y", or "Y replaces X"
        head, says, left = ([], says, head) if says else ([], head, left)
    ends = (verb in english.END_VERBS and not says) or verb == stem("avoid")
    if ends and left:
        says, left = left, []
    if _names_a_holder(head, verb, tail):
        head, about, says = [*about, *says], [], [word._replace(kind="name") for word in _content(head)]
    if verb and not changes and not ends and verb not in english.LINKING_VERBS | {_BE, "have", "do"}:
        about.append(_positive(verbs[-1]))
    return Statement(
        sentence=sentence,
        mood="idle" if changes and negated else mood,
        subject=_terms(head),
        about=_terms([*head, *about]),
        says=tuple(map(_positive, _content(says))),
        outdated=_terms([*outdated, *left]),
        verb=verb,
        link=next((word.text for word in tail if word.text in english.PREPOSITIONS - english.SCOPING), ""),
        negated=ends or negated % 2 == 1,
        announces_change=change or changes or permits or withdraws or bool(outdated),
        permits=permits,
        withdraws=withdraws,
    )


def _split_at_verb(words: list[Word]) -> tuple[list[Word], list[Word], list[Word]]:
    """What comes before the verbs, the verbs with their adverbs, and what comes after."""
    if (start := verb_at(words)) is None:
        value = next((at for at, word in enumerate(words) if at and word.is_value), len(words))
        return words[:value], [], words[value:]
    end = start + 1
    for at in range(start + 1, len(words)):
        word, last = words[at], words[end - 1]
        if last.text not in english.AUXILIARIES or word.text in english.DETERMINERS | english.PREPOSITIONS:
            break
        if word.text in english.AUXILIARIES or _can_follow(last, word):
            end = at + 1
        elif word.kind != "grammar":
            break
    return words[:start], words[start:end], words[end:]


def _can_follow(auxiliary: Word, word: Word) -> bool:
    if word.kind != "plain":
        return word.text == "using"
    known = word.term in english.STATE_VERBS | _CHANGE_OF_STATE
    if auxiliary.text in english.COPULAS or auxiliary.text in ("has", "have", "had"):
        return word.text.endswith("ed") or (known and (word.text != word.term or word.text in ("set", "run")))
    return True


def _main_verb(verbs: Sequence[Word]) -> str:
    if not verbs:
        return ""
    last = verbs[-1].text
    if last in english.AUXILIARIES:
        return _BE if last in english.COPULAS else "have" if last.startswith("ha") else "do"
    return _USE if last == "using" else _positive(verbs[-1]).term


def _mood_of_verbs(head: Sequence[Word], verbs: Sequence[Word], *, changes: bool, replaces: bool) -> Mood:
    texts = [word.text for word in verbs]
    if not verbs:
        return "fact" if replaces else "tentative"
    if "should" in texts or (changes and texts[-1].endswith("ing") and not replaces):
        return "tentative"
    has_subject = any(word.kind != "grammar" or word.text in english.PRONOUNS for word in head)
    past = texts[0] in ("was", "were", "had", "did", "took", "ran", "got", "went") or texts[0].endswith("ed")
    if past:
        return "fact" if changes or texts[0] in ("disabled", "enabled") else "tentative"
    return "fact" if has_subject or replaces else "tentative"


def _sort_out(verb: str, tail: list[Word], *, changes: bool) -> tuple[list[Word], list[Word], list[Word]]:
    """The words after the verb that narrow the subject, that give its value, and that give its former value."""
    about: list[Word] = []
    says: list[Word] = []
    former: list[Word] = []
    phrases_ = list(_phrases(tail))
    has_place = any(link and link not in english.SCOPING for link, _ in phrases_)
    for link, words in phrases_:
        if changes and (link == "from" or (not link and verb not in english.CHANGE_VERBS)):
            former += words
        elif link == "for" and former and verb not in english.CHANGE_VERBS and not says and _is_named(words):
            says += words  # "swapped X for Y"
        elif not link and has_place and (changes or (verb not in (_BE, _USE) and not _is_named(words))):
            about += words
        else:
            for word in words:
                narrows = word.term in SCOPES or (link in english.SCOPING and not _is_quantity(word))
                (about if narrows else says).append(word)
    return about, says, former


def _phrases(words: Sequence[Word]) -> Iterator[tuple[str, list[Word]]]:
    """Each preposition with the words that follow it. The first has none."""
    link, phrase = "", list[Word]()
    for word in words:
        if word.text in english.PREPOSITIONS:
            yield link, phrase
            link, phrase = word.text, []
        else:
            phrase.append(word)
    yield link, phrase


def _names_a_holder(head: Sequence[Word], verb: str, tail: Sequence[Word]) -> bool:
    """In "Ana owns billing" and "Ana is the lead", the fact is about the role and Ana is its value."""
    named = _content(head)
    if not 0 < len(named) <= 2 or any(
        word.text in english.DETERMINERS or word.term in SCOPES for word in head
    ):
        return False
    opening = next((word.text for word in tail if word.text not in english.FILLERS), "")
    if verb == _BE:
        return opening in ("the", "our", "on-call") and not any(word.is_value for word in tail)
    return verb in english.ROLE_VERBS and opening != "by"


def _is_named(words: Sequence[Word]) -> bool:
    return any(word.is_value for word in words)


def _is_quantity(word: Word) -> bool:
    return word.is_value and word.kind not in ("name", "address")


def _positive(word: Word) -> Word:
    opposite = english.OPPOSITES.get(word.text)
    return word._replace(term=stem(opposite)) if opposite else word


def _content(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if word.kind != "grammar"]


def _terms(words: Sequence[Word]) -> frozenset[str]:
    return frozenset(word.term for word in _content(words))
