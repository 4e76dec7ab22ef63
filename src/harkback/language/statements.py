"""The plain statements in a text: "the API port is now 9443", "we moved the docs to Netlify", or a rule.

A clause of any other form is no statement, and so neither changes a memory nor is changed.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from harkback.language.values import Word, terms_of, words_in
from harkback.language.wording import (
    FROM_NOW_ON,
    IN_THIS_PROJECT,
    QUESTION,
    SECOND_HAND,
    TEMPORARY,
    WITHDRAWAL,
    plain,
)
from harkback.text.wordlists import phrases, stem

BE, CHANGE, USE = "be", "change", "use"  # verbs
LONGEST_SUBJECT = 8  # words
LONGEST_CLAUSE = 20

_CLAUSE_END = re.compile(r";\s|:\s(?=\S+ \S)|\s[-–—]+\s|—|,\s(?!not |never )|\s(?=(?:but|so) )")
_SETTING = re.compile(r"^((?:in|on|for|with|at) [^,]+), (.+)", re.IGNORECASE)  # it belongs to what follows
_REASON = phrases(r"(?:because|since|after (?:the|a|our) \w+$).*")
_OPENING = phrases("and|but|so|ok|okay|actually|btw|fyi|please|note that|turns out|now|remember that")
_NEWS = phrases("""
    (?<!right )(?<!for )now|these days|no longer|any (?:more|longer)|anymore|instead|as of|back to
    scratch that|(?:took|taken) over|stop(?:ped)?(?= \\w+ing)|changed my mind|^no(?=,)|^actually|again
    correction|turns out|typo|i was wrong|update(?=: )
""")
_TIME = phrases(r"now|these days|as of (?:the |this |last )?\w+|instead|btw|again|back|today|any longer")
_UNSURE = phrases("""
    if|once|unless|whether|might|may|maybe|perhaps|probably|would|could|wish|hope|almost|seems?|not true
    wants?(?! you)|consider\\w*|think\\w*|used to|still|my machine
""")
_PLAN = phrases(r"will|\w+'ll|going to|next (?:week|month|quarter|sprint)|tomorrow")
_ADDITION = phrases("also|too$|as well|in addition|another|additionally")
_NEGATION = phrases(r"\w+n't|(?:do|does) not|not|never|no longer|no|cannot|stop(?:ped)?(?= \w+ing)|avoid")
_OUTDATED = phrases(r"(?:instead of|rather than|(?<=, )not|(?<=, )never) (?P<old>.+?)(?= for | in |$)")
_FROM = re.compile(r"\bfrom (?P<old>.+?) (?=to )")
_LEAVE = phrases(r"""
    (?:you|we) (?:can|may|are allowed to)|it(?:'?s| is) (?:fine|ok|okay) to|feel free to
    (?P<need>(?:you |we )?(?:don't|do not|no longer) (?:need|have) to|no need to)
""")
# Leave for the thing at hand is an exception, and ends no rule.
_AT_HAND = phrases("this(?! (?:repo|repository|project|codebase))|these|those|it|them|that one")
_ABOUT_A_RULE = phrases(r"(?:the|that|my) (?:rule|instruction)|rule|instruction")

_CHANGED = (
    "changed|moved|switched|migrated|renamed|bumped|raised|increased|lowered|reduced|upgraded|downgraded"
    "|converted|reverted"
)
_HOLDS = "use|run|live|listen|own|maintain|review|handle|expire|take|require|need|allow|go|happen"
_HAVE = r"(?:(?:has|have|had|was|were|got|been|just|finally) )*"
_TO_A_FIGURE = r"(?:up |down )?to (?P<rest>(?:[$€£]?\d|\w+day\b|\w+ \d\d?$).*)"
# Tried in order, on a clause without its negation and its words of time.
_FORMS = (
    (CHANGE, rf"(?:(?:i|we) )?{_HAVE}(?:{_CHANGED}) (?P<subject>.*?) ?(?:over )?\bto (?P<rest>.+)"),
    (CHANGE, rf"(?P<subject>.+?) {_HAVE}(?:{_CHANGED}) to (?P<rest>.+)"),
    (CHANGE, rf"(?:i|we) {_HAVE}(?:\w+ed|cut) (?P<subject>the .+?) {_TO_A_FIGURE}"),
    (CHANGE, rf"(?P<subject>.+?) {_HAVE}(?:pushed|slipped|postponed|cut|went|gone) {_TO_A_FIGURE}"),
    (CHANGE, rf"(?:i|we) {_HAVE}(?:replaced|swapped|dropped) (?P<old>.+?) (?:with|for) (?P<rest>.+)"),
    (CHANGE, rf"(?P<old>.+?) {_HAVE}replaced (?:with|by) (?P<rest>.+)"),
    ("own", rf"(?P<subject>.+?) {_HAVE}(?:took|taken) over (?P<rest>.+)"),
    (USE, r"(?P<subject>we|i) (?:are |am )?using (?P<rest>.+)"),
    (BE, r"(?P<subject>.+?)(?: is (?!\w{3,}ing\b)| are (?!\w{3,}ing\b)|=)(?P<rest>.+)"),
    ("", rf"(?P<subject>.+?) (?P<verb>has|have|(?:{_HOLDS})(?:e?s)?) (?P<rest>.+)"),
    ("", r"(?P<subject>(?:the|our|my) .+?) (?P<verb>[a-z]+[^s\W]s)(?<!was) (?P<rest>.+)"),
    ("", r"(?P<subject>we) (?!can|should|must|are|were|did|had)(?P<verb>[a-z]+)(?<!ed) (?P<rest>.+)"),
)
# A subject is one noun phrase. "make sure the port" and "when it" are not.
_NO_SUBJECT = phrases(r"""
    it|this|that|there|here|these|those|they|he|she|you|wh\w+|how|sure|let'?s|to|can|should|must|is|are|was
    please|^/\S+|(?:the|an?)$
    (?<=\w )(?<!of )(?<!for )(?<!in )(?<!on )(?:the|an?(?= )|we|i)
""")
_CONTRACTIONS = {"'re ": " are ", "'ve ": " have ", "'m ": " am "}


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    sentence: str
    subject: tuple[Word, ...] = ()
    verb: str = ""  # none for an instruction
    rest: tuple[Word, ...]
    outdated: frozenset[str] = frozenset()  # the X of "instead of X"
    negated: bool = False
    is_news: bool = False  # it says that something has changed
    is_rule: bool = False
    lifts: bool = False  # it takes a rule back
    said: frozenset[str]  # every term of its clause and of the reason that it gives

    @property
    def terms(self) -> frozenset[str]:
        return terms_of((*self.subject, *self.rest))


@lru_cache(maxsize=4096)
def statements_of(sentence: str, *, is_rule: bool = False) -> tuple[Statement, ...]:
    """Return those that its speaker vouches for: none in a question, a plan or hearsay."""
    text = plain(sentence.lower() if sentence.isupper() else sentence).rstrip(".! ")
    for short, long in _CONTRACTIONS.items():
        text = text.replace(short, long)
    if not is_rule and _is_idle(text):
        return ()
    text = IN_THIS_PROJECT.sub("", text).strip()  # it narrows nothing: memory is by project
    text = _SETTING.sub(r"\2 \1", text)
    is_news = bool(_NEWS.search(text) or FROM_NOW_ON.search(text))
    clauses = (clause for clause in _CLAUSE_END.split(text) if 0 < clause.count(" ") < LONGEST_CLAUSE)
    return tuple(filter(None, (_read(clause, sentence, is_news, is_rule) for clause in clauses)))


def _is_idle(text: str) -> bool:
    told = WITHDRAWAL.sub("", text)
    doubts = (_UNSURE, _ADDITION, TEMPORARY, SECOND_HAND)
    is_plan = _PLAN.search(text) and not FROM_NOW_ON.search(text)
    return bool("?" in text or QUESTION.match(text) or is_plan or any(sign.search(told) for sign in doubts))


def _read(clause: str, sentence: str, is_news: bool, is_rule: bool) -> Statement | None:
    said = terms_of(words_in(clause))
    text = FROM_NOW_ON.sub("", _REASON.sub("", clause)).strip(" ,")
    while opening := _OPENING.match(text):
        text = text[opening.end() :].lstrip(" ,")
    if WITHDRAWAL.search(text):
        topic = words_in(_ABOUT_A_RULE.sub("", WITHDRAWAL.sub("", text)))
        return Statement(sentence=sentence, rest=topic, lifts=True, is_news=True, said=said)
    text, outdated = _without(_OUTDATED, text)
    if re.search(rf"\b(?:{_CHANGED})\b", text, re.IGNORECASE):
        text, former = _without(_FROM, text)
        outdated |= former
    leave = _LEAVE.match(text)
    text = text[leave.end() :] if leave else text
    if leave and _AT_HAND.search(text):
        return None
    negated = bool(_NEGATION.search(text) or (leave and leave["need"]))
    is_order = bool(is_rule or leave or re.match(r"(?i)(?:use|keep|stop|don'?t|do not) ", text))
    text = " ".join(_TIME.sub("", _NEGATION.sub(_verb_of_negation, text)).strip(" ,").split())
    subject, verb, rest, former = ("", "", text, frozenset[str]()) if is_order else _parts(text)
    if not (words := words_in(rest, opens_sentence=is_order)):
        return None
    return Statement(
        sentence=sentence,
        subject=words_in(subject, opens_sentence=verb != CHANGE),
        verb=verb,
        rest=words,
        outdated=outdated | former,
        negated=negated,
        is_news=is_news or verb == CHANGE,
        is_rule=is_rule,
        said=said,
    )


def _parts(text: str) -> tuple[str, str, str, frozenset[str]]:
    """Return the subject, the verb, the rest and what it calls outdated. All are empty if no form fits."""
    for verb, form in _FORMS:
        parts = found.groupdict() if (found := re.fullmatch(form, text, re.IGNORECASE)) else {}
        subject = parts.get("subject", "")
        if parts and subject.count(" ") < LONGEST_SUBJECT and not _NO_SUBJECT.search(subject):
            verb_term = verb or stem(parts["verb"].lower().replace("has", "have"))
            return subject, verb_term, parts["rest"], terms_of(words_in(parts.get("old", "")))
    return "", "", "", frozenset()


def _without(naming: re.Pattern[str], text: str) -> tuple[str, frozenset[str]]:
    """Return the text without the phrase that names an outdated value, and the terms of that value."""
    found = naming.search(text)
    return (naming.sub("", text, 1), terms_of(words_in(found["old"]))) if found else (text, frozenset())


def _verb_of_negation(negation: re.Match[str]) -> str:
    return {"isn't": "is", "aren't": "are"}.get(negation[0].lower(), "")
