"""Recognising a user's standing instructions, in English."""

import re
from functools import lru_cache

from harkback.learning.english import instructions, wording
from harkback.learning.english.grammar import IMPERATIVES, ONE_OFF_VERBS, is_past
from harkback.learning.english.lists import stem
from harkback.learning.english.software import RIVALS
from harkback.learning.rules.scope import lasts
from harkback.learning.rules.topics import is_about_work

LONGEST_RULE = 400  # characters
WORDY = 60  # characters; a longer rule does without its "I would like you to"
LONGEST_SUBJECT = 6  # words

_WORD = re.compile(r"[a-z]+")


def rules_in(text: str) -> tuple[str, ...]:
    """The sentences of a user's passage that are standing instructions, verbatim."""
    own = wording.own_sentences(text)
    rules = dict.fromkeys(filter(is_rule, own))
    return tuple(rule for rule in rules if lasts(rule, own, rules))


def gist(sentence: str) -> str:
    """The instruction without the words that only lead up to it."""
    text = _without_lead_in(sentence.strip()) or sentence
    preamble = instructions.PREAMBLE.match(text) if len(text) > WORDY else None
    return text[preamble.end() :] if preamble else text


def occasion_of(rule: str) -> str | None:
    """The X of "when I ask about X", which says more about when the rule applies than the rest does."""
    match = instructions.ASKED_ABOUT.search(rule)
    return match[1] if match else None


@lru_cache(maxsize=1024)
def is_rule(sentence: str) -> bool:
    if len(sentence) > LONGEST_RULE or instructions.HINTS.isdisjoint(_WORD.findall(sentence.lower())):
        return False
    text = wording.decided(wording.unquoted(_without_lead_in(sentence))).rstrip(' ."”!')
    if text.endswith("?") and (polite := instructions.POLITE_QUESTION.search(text)):
        text = text[polite.end() :].strip(" ?")
    if text.endswith(("?", ":")):
        return False
    if instructions.LABEL.match(sentence) or instructions.LABEL.search(text):
        return len(text.split()) > 2 and not _is_ruled_out(text)
    return any(_instructs(clause, text) for clause in _clauses(text)) and not _is_ruled_out(text)


def _is_ruled_out(text: str) -> bool:
    if wording.QUESTION_WORD.match(text) or wording.SUPPOSITION.match(text):
        return True
    if instructions.BARE_INSISTENCE.match(text):
        return True
    error = instructions.ERROR_MESSAGE.search(text)
    if error and instructions.OBLIGATION.search(text, error.end()):
        return True
    if instructions.OWN_PLAN.match(text) and not wording.FROM_NOW_ON.search(text):
        return True
    if wording.TEMPORARY.search(text) or wording.WITHDRAWAL.search(text):
        return True
    if (hearsay := wording.HEARSAY.search(text)) and not instructions.ALWAYS.search(text, 0, hearsay.start()):
        return True
    if (empty := instructions.EMPTY_ORDER.search(text)) and not is_about_work(text[: empty.start()]):
        return True
    pointer = instructions.POINTER.search(text)
    if not pointer or instructions.SPELLED_OUT.search(text):
        return False
    return not is_about_work(text[pointer.end() :]) or len(text[pointer.end() :].split()) < LONGEST_SUBJECT


def _without_lead_in(sentence: str) -> str:
    speaker = instructions.SPEAKER.match(sentence)
    # The label of "Python: always use type hints" says where the rule holds.
    if speaker and not (":" in speaker[0] and is_about_work(speaker[0])):
        sentence = sentence[speaker.end() :]
    lead_in = instructions.LEAD_IN.match(sentence)
    return sentence[lead_in.end() :] if lead_in else sentence


def _clauses(text: str) -> list[str]:
    """The text from each place where an instruction could begin."""
    starts = {0, *(match.end() for match in instructions.BEFORE_AN_ORDER.finditer(text))}
    starts |= {match.end() for match in wording.FROM_NOW_ON.finditer(text)}
    starts |= {match.start() for match in instructions.ADDRESSED.finditer(text)}
    if _is_order(text) or instructions.ALWAYS.match(text) or instructions.ADDRESSED.match(text):
        starts |= {match.end() for match in instructions.FURTHER_ORDER.finditer(text)}
    return [_without_lead_in(text[start:].lstrip(", ")) for start in sorted(starts)]


def _instructs(whole_clause: str, sentence: str) -> bool:
    clause = whole_clause
    while request := wording.REQUEST.match(clause):
        clause = clause[request.end() :].lstrip(", ")
    asked = clause != whole_clause
    if always := instructions.ALWAYS.match(clause):
        return _is_standing_order(always, sentence, asked=asked)
    order = _is_order(clause.removeprefix("consistently "))
    forbids = bool(instructions.PROHIBITION.match(clause)) and not instructions.FORBIDS_NOTHING.search(clause)
    prefers = bool(instructions.PREFERENCE.match(whole_clause) or instructions.PREFERENCE.match(clause))
    if wording.FROM_NOW_ON.search(sentence):
        wanted = asked or clause.lower().startswith(("i like", "i want", "let me"))
        stated = forbids or prefers or _is_order(clause.removeprefix("we ")) or _obligation_in(clause)
        return bool(order or stated or ((wanted or _is_quantified(clause)) and is_about_work(clause)))
    is_custom = _is_quantified(clause) and instructions.PLACE.match(sentence)
    if (order or asked or forbids or is_custom) and _recurs(sentence):
        return is_about_work(sentence)
    general = forbids or prefers or (order and _is_general(clause, sentence)) or _obliges(clause, asked=asked)
    return general and not instructions.THIS_CASE.search(clause) and is_about_work(sentence)


def _is_standing_order(always: re.Match[str], sentence: str, *, asked: bool) -> bool:
    """Tells "never commit to main" from "never got the email"."""
    clause, who, verb = always.string, (always["who"] or "").strip().lower(), always["verb"].lower()
    if who in ("i", "we", "you"):  # a habit, a complaint or an anecdote
        is_deed = (who == "we" or _is_order(verb)) and not instructions.EXPERIENCE.match(verb)
        habit = is_deed and not instructions.THIS_CASE.search(clause) and who != "you"
        return (habit and is_about_work(sentence)) or " want to see " in clause or " want you " in clause
    if asked and verb.endswith(("ing", "ed")):  # "get into the habit of always testing"
        return True
    return len(clause.split()) > 2 and not instructions.EXPERIENCE.match(clause, always.start("verb"))


def _is_order(clause: str) -> bool:
    """Whether it opens with a verb in the imperative."""
    first, _, rest = clause.lower().partition(" ")
    inflected = is_past(first) or first.endswith("ing") or (first.endswith("s") and not first.endswith("ss"))
    if first in ("keep", "do") and rest.partition(" ")[0].endswith(("ing", "not")):
        return False
    return stem(first) in IMPERATIVES and not inflected


def _recurs(sentence: str) -> bool:
    """Whether the order holds each time that something happens."""
    occasion = instructions.OCCASION.search(sentence) or instructions.HABITUALLY.search(sentence)
    return bool(occasion) and not instructions.THIS_CASE.search(instructions.OCCASION.sub("", sentence))


def _is_general(order: str, sentence: str) -> bool:
    """Whether the order is about a whole class of things."""
    if instructions.CONVENTION.match(order) or instructions.ARRANGING.match(order):
        return True
    scoped = sentence.lower().startswith(("for ", "as for ", "in ", "when it comes to "))
    one_job = stem(order.partition(" ")[0]) in ONE_OFF_VERBS and not instructions.YET_TO_COME.search(order)
    return bool(instructions.GENERAL_OBJECT.search(sentence if scoped else order)) and (scoped or not one_job)


def _obligation_in(clause: str) -> re.Match[str] | None:
    obligation = instructions.OBLIGATION.search(clause)
    return None if not obligation or instructions.GUESS.match(clause, obligation.start()) else obligation


def _is_quantified(clause: str) -> bool:
    return clause.lower().startswith(("all ", "every ", "each ", "any ", "new "))


def _obliges(clause: str, *, asked: bool) -> bool:
    """Whether it says what a whole class of things must be: "all timestamps must be in UTC"."""
    general = instructions.GENERAL_SUBJECT.match(clause)
    if asked and _is_quantified(clause):
        return not {"pass", "the"} & set(clause.split()[:4])
    if not (obligation := _obligation_in(clause)):
        return False
    subject, modal = clause[: obligation.start()], obligation[0].lower()
    if len(subject.split()) > LONGEST_SUBJECT or instructions.NO_SUBJECT.search(subject):
        return False
    # "Every table needs a key" is a rule, and "signups need an email" a fact.
    if modal.startswith(("need", "require", "get")) and not (
        _is_quantified(clause) and is_about_work(clause)
    ):
        return False
    named = stem(clause.partition(" ")[0]) in RIVALS and modal.startswith(("must", "is"))
    is_general = general and general.end() <= obligation.start()
    return bool(named or is_general or instructions.ABSOLUTE.search(clause))
