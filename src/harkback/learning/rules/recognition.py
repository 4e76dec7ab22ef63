"""Recognising a user's standing instructions, in English."""

import re
from functools import lru_cache

from harkback.learning.english import wording
from harkback.learning.english.grammar import IMPERATIVES
from harkback.learning.english.software import RIVALS, stem
from harkback.learning.english.wording import phrases
from harkback.learning.rules.topics import is_about_work

LONGEST_RULE = 400  # characters
LONGEST_SUBJECT = 6  # words

# Every rule has one of these words, and most other sentences have none.
_HINT = phrases("""
    always|never|ever|not|don['’]t|no|only|must|should(?:n['’]t)?|shall|all|every\\w*|each|any\\w*|when\\w*|before|after
    on|forwards?|future|next|henceforth|rule|convention|policy|standard|default|prefer\\w*|avoid|stop|keep|use|stick
    sure|ensure|remember|habit|needs?|want|like|forbidden|banned|prohibited|off-limits|unless|starting|for|with|be
    if|rather|nothing|call|write|name|put|treat|prefix|limit|format|indent|store|answer|reply|respond
""")
_SPEAKER = re.compile(r"^(?:[-*•]\s+|\d\d?[.)]\s+|[^\W\d][\w-]{0,20}(?: [A-Z][\w-]{0,20})?:\s+)?[\"“]?")
_LEAD_IN = re.compile(
    r"(?:(?:also|and|but|so|now|oh|ok|okay|well|yes|hey|btw|just|then|plus|additionally|first(?:ly)?|second(?:ly)?"
    r"|third(?:ly)?|lastly|finally|next(?! time)|similarly|likewise|specifically|actually|again|by the way"
    r"|for the record|one more thing|note that|remember(?=[,:]))\b[,:]?\s+){0,4}",
    re.IGNORECASE,
)
_CLAUSE_START = re.compile(r"[,;:]\s+|\s+[-–—]+\s+|—")
_FURTHER_ORDER = re.compile(r" (?:and|but) (?=(?:always|never|don't)\b)")
_ADDRESSED = phrases("""
    (?:i|we)(?:'d| would)? (?:now |also |really )?(?:want|need|like|expect) you to|please|(?<=that )we(?= always| never)
    it(?:'s| is) (?:important|essential|crucial|mandatory|vital) (?:to|that)
""")
_LABEL = phrases("""
    ^(?:\\w+ ){0,2}(?:rule|convention|policy|guideline)s?(?: of thumb)?(?: (?:here|for [\\w ]{1,30}))?:|as a (?:general )?rule
    (?:our|my|team|house|project|the team's) (?:[\\w-]+ )?(?:rule|convention|policy|standard|style|preference) (?:here )?is
    the (?:rule|convention|policy) (?:here |in this \\w+ )?is|no exceptions|without exception|at all times
    it(?:'s| is) (?:our|my|team|company) (?:policy|convention|rule)|(?<=, )always$|^call me
    under no circumstances?|on no account|by convention|as a matter of policy
""")
_ALWAYS = re.compile(
    r"(?P<who>(?:we|you|i)(?: should| must| shall| need to| have to| are to)? )?(?:(?:always|never),? ?){1,3}"
    r"(?:ever |to )?(?P<verb>[\w'-]+)",
    re.IGNORECASE,
)
_NOT_AN_ORDER = phrases("""
    mind|get|got|have|had|has|see|seen|saw|seem|forget|feel|felt|know|knew|think|thought|find|found|love|hate|end up
    been|was|were|did|done|heard|made|went|said|ran|took|came|gave|wrote|understood|lose|hit|struggle|wonder|worry
    happy|good|glad|nice|great|fun|here|there|a|an|the|in|on|at|so|too|again|before|once|really|quite|more|better
    hesitate|stop learning|give up|underestimate|\\w+[^e]ed|being|\\w{3,}ing|\\w+[^su]s|and|or|is|it|i|you|we|this|that
""")
_PROHIBITION = re.compile(
    r"(?:(?:we|you) )?(?:do not|don't|dont|must not|mustn't|should not|shouldn't|may not) (?:ever )?(?=\w)"
    r"|i (?:don't|do not|never) (?:ever )?want (?:you to|to see|any)\b|avoid |refrain from |(?:stop|quit) (?=\w+ing\b)"
    r"|no (?:more )?(?!(?:errors?|idea|problems?|luck|changes?|output|need|issues?|results?|one|longer|tests?)\b)"
    r"(?=[\w`.@-]+(?: [\w`.-]+){0,2}(?: in | on | without | allowed|, ever|, please|$))",
    re.IGNORECASE,
)
_NO_PROHIBITION = phrases("""
    (?:don't|dont|do not) (?:worry|know|think|see|understand|care|mind|bother|hesitate|have|need|get|remember|like|be)
""")
_PREFERENCE = re.compile(
    r"(?:(?:i|we)(?:'d| would)? (?:strongly |generally |much )?)?(?:prefer|favou?r)\b(?! is)|stick (?:to|with)\b"
    r"|default to\b|(?:we )?only (?:ever )?(?:use|commit|push|deploy|merge|run|write|edit)\b|use only\b"
    r"|i (?:always )?(?:like|want) (?:my|all|every|our)\b|i(?:'d| would) rather you|nothing .{1,60} without ",
    re.IGNORECASE,
)
_OBLIGATION = phrases("""
    (?:must|should|shall)(?:n't)?(?! (?:now|already|have been|be \\w+ing|work|pass now|be (?:a|an|the|fine|ok|enough|good)\\b))
    (?:needs?|ha(?:s|ve)) to|needs?|requires?|(?:is|are) (?:not allowed|forbidden|banned|prohibited|off.limits|mandatory)
""")
_ABSOLUTE = phrases(
    "(?:must|should|shall) (?:always|never)|not allowed|forbidden|banned|prohibited|off.limits"
)
_GENERAL_SUBJECT = re.compile(
    r"(?:all|every|each|any|no|new)\b|(?!the |my |th\w+ )(?:[\w-]+ ){0,2}\w+[^s\W]s\b", re.I
)
_NO_SUBJECT = re.compile(r",|\b(?:i|it|they|when|that|not|may|might)\b", re.IGNORECASE)
_OCCASION = phrases("""
    whenever|(?:every|each|any) ?time|when (?:you(?:'re| are)?(?! (?:are |'re )?(?:done|finish))|i ask|\\w+ing)
    (?:before|after) (?:you|every|each|any|\\w+ing)|by default|unless i|in general|when in doubt
    if you (?:ever|add|change|touch|edit|modify|create|write|introduce|rename|remove|need|are unsure)|in this (?:repo|project|codebase)
""")
_GENERAL_OBJECT = phrases("""
    (?:for|in|to|on|with) (?:all|every|each|any)(?! (?:the|of|these|those))|(?<=\\w )(?:every|any)(?= (?!other|of))|(?:all )?your (?:\\w+ ){0,2}\\w+s
""")
_HABIT = re.compile(
    r"use (?!the ).{1,60}\b(?:not|never|instead of|rather than|everywhere|(?:for|in) (?:[\w-]+ ){0,2}\w+(?:s|ion|ing))\b"
    r"|(?:keep|write|name|put|prefix|limit|format|indent|store|treat) (?!the |it |a |an |me |some )"
    r"(?:(?!for |to )[\w-]+ ){0,2}\w+[^s\W]s (?!for |that |to (?:check|cover))"
    r"|(?:answer|reply|respond) (?:in|with)\b|be (?:concise|brief|terse)\b",
    re.IGNORECASE,
)
_THIS_CASE = phrases("""
    (?:this|these|those)(?! (?:repo|project|codebase|team|repository))|that (?:file|one|function|line|part)|here
    (?:do|touch|change|run|fix|commit|push|merge|delete) (?:it|that|anything)|today|now|so you can|above|below
    (?:which|but i|but it|but they|myself)
""")
# It says that a rule is coming, but not which.
_ANNOUNCEMENT = re.compile(
    r"\b(?:a|few|some|couple|one|two|this|that|these|update your) (?:[\w-]+ ){0,3}"
    r"(?:convention|practice|instruction|standard|guideline|thing)s?\b(?!.*(?:[:`]|\s'|\balways\b|\bnever\b))(?=$| i'd| i want| that| we| for| from| going| into| to follow)",
    re.IGNORECASE,
)
_PLACE = phrases("in this (?:repo|repository|project|codebase|team)|around here")
_ASKED_ABOUT = re.compile(r"\b(?:when|whenever|if) i ask (?:you )?(?:about|for|to) ([^,.]+)", re.IGNORECASE)
_POLITE_QUESTION = re.compile(r"(?:can|could|would|will) you (?:please )?(?=always|never|stop \w+ing)", re.I)


def rules_in(text: str) -> tuple[str, ...]:
    """The sentences of a user's passage that are standing instructions, verbatim."""
    return tuple(dict.fromkeys(filter(is_rule, wording.own_sentences(text))))


def gist(sentence: str) -> str:
    """The instruction without the words that only lead up to it."""
    return _without_lead_in(sentence.strip()) or sentence


def occasion_of(rule: str) -> str | None:
    """The X of "when I ask about X", which says more about when the rule applies than the rest does."""
    match = _ASKED_ABOUT.search(rule)
    return match[1] if match else None


@lru_cache(maxsize=4096)
def is_rule(sentence: str) -> bool:
    if len(sentence) > LONGEST_RULE or not _HINT.search(sentence):
        return False
    text = _without_lead_in(sentence.replace("’", "'"))
    labelled = bool(_LABEL.match(sentence) or _LABEL.search(wording.unquoted(text).rstrip(".!")))
    text = wording.decided(wording.unquoted(text)).rstrip(' ."”!')
    if polite := _POLITE_QUESTION.search(text):
        text = text[polite.end() :].rstrip("?")
    if (
        text.endswith("?")
        or wording.QUESTION_WORD.match(text)
        or wording.TEMPORARY.search(text)
        or wording.WITHDRAWAL.search(text)
    ):
        return False
    if (hearsay := wording.HEARSAY.search(text)) and not _ALWAYS.search(text, 0, hearsay.start()):
        return False
    if _ANNOUNCEMENT.search(text):
        return False
    if labelled:
        return len(text.split()) > 2 and not text.endswith(":")
    return any(_instructs(clause, text) for clause in _clauses(text))


def _without_lead_in(sentence: str) -> str:
    speaker = _SPEAKER.match(sentence)
    if speaker and not _is_scope(speaker[0]):
        sentence = sentence[speaker.end() :]
    lead_in = _LEAD_IN.match(sentence)
    return sentence[lead_in.end() :] if lead_in else sentence


def _is_scope(label: str) -> bool:
    """Whether the label of "Python: always use type hints" says where the rule holds."""
    return ":" in label and is_about_work(label)


def _clauses(text: str) -> list[str]:
    """The text from each place where an instruction could begin."""
    starts = {0, *(match.end() for match in _CLAUSE_START.finditer(text))}
    starts |= {match.end() + 1 for match in wording.FROM_NOW_ON.finditer(text)}
    starts |= {match.end() + 1 for match in _PLACE.finditer(text)}
    starts |= {match.start() for match in _ADDRESSED.finditer(text)}
    if _is_order(text) or _ALWAYS.match(text):
        starts |= {match.end() for match in _FURTHER_ORDER.finditer(text)}
    return [_without_lead_in(text[start:].lstrip()) for start in sorted(starts)]


def _instructs(clause: str, sentence: str) -> bool:
    asked = False
    preferred = _PREFERENCE.match(clause)
    while request := wording.REQUEST.match(clause):
        clause, asked = clause[request.end() :].lstrip(", "), True
    if always := _ALWAYS.match(clause):
        return _is_standing_order(always, clause, sentence)
    order = _is_order(clause)
    if wording.FROM_NOW_ON.search(sentence):
        stated = (
            _OBLIGATION.search(clause) or _PROHIBITION.match(clause) or _is_order(clause.removeprefix("we "))
        )
        liked = clause.lower().startswith(("i like", "i want", "i prefer"))
        return bool(order or stated or ((asked or liked) and is_about_work(clause)))
    if order and _OCCASION.search(sentence) and not _THIS_CASE.search(_OCCASION.sub("", sentence)):
        return is_about_work(sentence) or "ask" in sentence
    if _THIS_CASE.search(clause) or not is_about_work(sentence):
        return False
    if _PROHIBITION.match(clause):
        return not _NO_PROHIBITION.search(clause)
    if order and (_HABIT.match(clause) or _GENERAL_OBJECT.search(clause)):
        return True
    return bool(preferred or _PREFERENCE.match(clause)) or _is_obligation(clause, asked=asked)


def _is_standing_order(always: re.Match[str], clause: str, sentence: str) -> bool:
    """Tells "never commit to main" from "never got the email"."""
    who, verb = (always["who"] or "").strip().lower(), always["verb"].lower()
    if who in ("i", "we", "you"):  # a habit, a complaint or an anecdote
        habit = _is_order(verb) and not _THIS_CASE.search(clause) and who != "you"
        return (habit or verb == "want") and is_about_work(sentence)
    return len(clause.split()) > 2 and (
        verb == "have" or not _NOT_AN_ORDER.match(clause, always.start("verb"))
    )


def _is_order(clause: str) -> bool:
    """Whether it opens with a verb in the imperative."""
    first = clause.partition(" ")[0].lower()
    inflected = first.endswith(("ed", "ing")) or (first.endswith("s") and not first.endswith("ss"))
    if first == "keep" and re.match(r"keep \w+ing\b", clause, re.IGNORECASE):
        return False
    return first == "don't" or (stem(first) in IMPERATIVES and not inflected and first not in ("did", "was"))


def _is_obligation(clause: str, *, asked: bool) -> bool:
    """Whether it says what a whole class of things must be: "all timestamps must be in UTC"."""
    general = _GENERAL_SUBJECT.match(clause)
    if asked and general and general[0].lower() in ("all", "every", "each") and is_about_work(clause[:40]):
        return not re.search(r"\b(?:pass|the)\b", clause)
    if not (obligation := _OBLIGATION.search(clause)):
        return False
    subject = clause[: obligation.start()]
    if len(subject.split()) > LONGEST_SUBJECT or _NO_SUBJECT.search(subject):
        return False
    if obligation[0].lower().startswith(("need", "require")) and not is_about_work(subject):
        return False
    named = stem(clause.partition(" ")[0]) in RIVALS and obligation[0].lower().startswith(("must", "is"))
    return bool(_ABSOLUTE.search(clause) or named or (general and general.end() <= obligation.start()))
