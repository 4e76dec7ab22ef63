"""Which of a user's sentences are standing instructions, and how sure that is.

On real prompts, wording alone tells a rule from the details of one job only where it says that it lasts. Any
other constraint on the work has to be given again, in another conversation.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from harkback.language.wording import (
    FROM_NOW_ON,
    IN_THIS_PROJECT,
    QUESTION,
    SECOND_HAND,
    TEMPORARY,
    WITHDRAWAL,
    Find,
    plain,
    prose_sentences,
)
from harkback.text.english import BASE_FORMS, STOP_WORDS
from harkback.text.wordlists import phrases, stems, telling_terms

LASTING = 0.9  # it says of itself that it holds from now on: a rule at once
CONSTRAINT = 0.5  # it says how to work, perhaps for one job only: a rule if another conversation repeats it
OBJECTION = 0.3  # a correction or a dislike: never a rule, but worth more than other talk

SAME_CONSTRAINT = 0.6  # the share of the shorter one's terms that the other must have
SAME_IN_LONGER = 0.3  # and the share of the longer one's
MOST_CONSTRAINTS = 4  # of one passage, each of which costs a search

_CLAUSE_END = re.compile(
    rf"(?<!never)[,;:]\s+|\s[-–—]+\s|—|\.{{2,}}\s*|\s(?=(?:and|but|also|please|pls) )|{FROM_NOW_ON.pattern}",
    re.IGNORECASE,
)
_BULLET = re.compile(r"""(?:[-*•]\s+|\w\w?[.)/]\s+)?["“]?""")
_LEAD_IN = phrases(r"""
    and|but|also|so|just|then|now|ok|okay|yes|no(?= do)|oh|hey|btw|please|pls|kindly|try to|let'?s|i think
    (?:can|could|would|will) you|(?:i|we)(?:'d| would)? (?:also |now )?(?:want|need|like|expect) (?:you|us) to
    .*?\b(?:(?:is|reminder) to|(?:agree|mention|note|remember|know) that)(?= (?:we |you )?(?:always|never) )
""")
_INSISTING = phrases(r"""
    (?:make sure|be sure|ensure|remember(?= to)|(?:do not|don'?t) forget)(?: to| that)?(?: you| we)?
    (?:you|we) (?:should|must)(?! not)|it(?:'?s| is) (?:important|essential|crucial) (?:to|that you|that)
""")
_FORBIDDING = phrases(r"""
    (?:we )?(?:do not|don'?t)(?! (?:worry|know|think|see|understand|care|mind|bother|have|need|like|you)\b)
    (?:you|we) (?:must|should)(?: not|n'?t)|avoid|stop(?= \w+ing\b)|i (?:do not|don'?t) want you to
    no(?= [\w.-]+(?: [\w.-]+){0,2} (?:in|on|to|without) (?!the))|no (?:more|direct)
""")
_ALWAYS = phrases(r"(?:we )?(?:always|never|consistently)(?:,? ever)? (?P<rest>[a-z].*)")
# After "always" or "never", these tell of an experience.
_EXPERIENCE = phrases("mind|get|seem|see|feel|know|think|find|forget|end up|give up|good|happy|glad|nice")
_OCCASION = phrases(r"""
    (?:whenever|(?:every|each|any) ?time) (?:you(?!(?:'re| are) (?!\w+ing))|i ask)
    ^(?:when (?:you(?! are|'re)|\w+ing|in doubt)|by default)|unless i (?:say|tell|ask)
""")
_AT_EACH = phrases("(?:before|after) (?:every|each|any)")  # of the steps of one job, if it names its file
_DECLARED = phrases(r"""
    ^(?:\w+ )?(?:rule|convention|policy)(?=: )|as a (?:general )?rule|^remember(?=: )
    under (?:no|any) circumstances?|(?:hard|golden|standing|ground) rule|house style|^always(?=: )
    (?:you(?: are|'re) not allowed|it(?:'s| is) (?:forbidden|mandatory)) to|^we (?:don't|do not) allow
    (?:our|my|team|house) (?:\w+ )?(?:rule|convention|policy) (?:is|to)|(?:make (?:it )?a|get into the) habit
    (?:add|save) (?:this )?to (?:your )?memory(?=[:,] )|(?<=, )(?:always|ever|no exceptions)$
""")
_A_CHECK = r"(?:now|still|pass|work|have \w+(?:ed|ne))"  # of one piece of work, as in "all tests must pass"
# It is said of a whole class of things.
_GENERAL = phrases(rf"""
    (?:all|every|any) (?!time |the )(?:[\w.-]+ ){{1,3}}(?:must|should|needs?|ha(?:s|ve) to)(?! {_A_CHECK})
    (?!it |th[aie]\w+ )(?:[\w.-]+ ){{1,3}}(?:must|should) (?:always|never)(?! have)|we must not
    (?:i )?prefer \S.* over|i (?:always|never) want|i (?:want|expect) every|start using
""")
# A way of doing things is forbidden, and not one deed.
_PRACTICE = phrases("""
    direct(?:ly)?|straight to|by hand|manually|without (?:asking|my)|ever|unless i|any ?more
""")
_WHOLE_CLASS = phrases(r"""
    (?:for|in|with|to) (?:every|all (?:your|new|future))(?! (?:one|other))|(?:all|every) (?:[\w-]+ ){1,2}names
""")
_MANNER = phrases(r"""
    (?:only )?(?:use|follow|prefer|stick (?:to|with))|keep(?! going| it| \w+ing)|(?:answer|reply|respond) in
    (?:i|we)(?:'d| would)? (?:prefer|rather)|(?!it |th\w+ |i |what )(?:[\w.-]+ ){1,4}(?:must|should)
""")
_WANTING = phrases(r"we|all|every|i(?:'d| would)? (?:want|like|expect)(?! to)")
_NO_ORDER = phrases(r"always|never|whenever|every|\w+ (?:is|are|was|were|will|has|i|you|we)")
# With any order, these say how or when it is to be done.
_QUALIFYING = phrases(r"""
    only (?:if|when)|(?:before|after) (?:you|\w+ing)|until we|ask (?:me )?first
    (?<!too )(?:short(?:er)?|concise|small(?:er)?|meaningful|atomic)
""")
_CORRECTING = phrases("^not just|i (?:said|told you)")
_OBJECTING = phrases(r"""
    i (?:hate|(?:do not|don'?t) (?:like|want))|you (?:missed|forgot|keep|always|never)|why did you
    (?:should|must)(?: not|n'?t)
    ^(?:we|(?:this|our) (?:repo|repository|project|codebase|team)) (?:only )?uses?
""")
_THIS_CASE = phrases("""
    (?:this|these|those)(?! (?:repo|repository|project|codebase))|that (?:one|file)|above|below
""")
_HEDGED = phrases("(?:we|i) (?:may|might|can|could)|maybe|perhaps")
_PLACE = re.compile(r"(?<!\S)\S*/\S*")  # a path or a URL
_PARTICULAR = re.compile(r"(?<!\S)\S*(?:/|\w:\w|\d)\S*")  # that, or a command or figure

# What is asked for day after day without being a rule.
_CHORES = stems("""
    add build change check ci code commit create everything file fix go merge next open pass pr push review
    run test update work
""")


class Instruction(NamedTuple):
    clause: str
    sureness: float
    forbids: bool
    corrects: bool


def rules_in(text: str, said_elsewhere: Find = lambda _: ()) -> tuple[str, ...]:
    """Return the rules in a user's own words, verbatim.

    `said_elsewhere` finds what they said in other conversations. A constraint that is there too is a rule
    from its own clause on, unless a rule already says the same.
    """
    sentences = prose_sentences(text)
    found = [sentence for sentence in sentences if _sureness(sentence) >= LASTING]
    constraints = (
        (sentence, each)
        for sentence in sentences
        for each in _instructions(sentence)
        if each.sureness == CONSTRAINT and sentence not in found
    )
    repeated: dict[str, str] = {}
    for sentence, constraint in list(islice(constraints, MOST_CONSTRAINTS)):
        others = list(said_elsewhere(constraint.clause))
        is_known = any(_holds(rule, constraint) for other in others for rule in other.rules)
        if not is_known and any(_holds(other.own_words, constraint) for other in others):
            repeated.setdefault(sentence, sentence[max(sentence.find(constraint.clause), 0) :])
    return tuple(dict.fromkeys(repeated.get(each, each) for each in sentences if each in (*found, *repeated)))


def rule_likeness(text: str) -> float:
    """Return from 0 to 1 how much a sentence, or the likeliest one of a text, is worded like a rule."""
    return max(map(_sureness, prose_sentences(text)), default=0.0)


def _holds(text: str, constraint: Instruction) -> bool:
    return any(_are_alike(constraint, each) for said in prose_sentences(text) for each in _instructions(said))


def _are_alike(one: Instruction, other: Instruction) -> bool:
    """Return whether the two put the same constraint on the work."""
    if other.sureness < CONSTRAINT or one.forbids != other.forbids:
        return False
    if not one.forbids and _PARTICULAR.findall(one.clause) != _PARTICULAR.findall(other.clause):
        return False
    fewer, more = sorted((telling_terms(_PLACE.sub("", each.clause)) for each in (one, other)), key=len)
    shared = fewer & more
    enough = len(shared) >= max(2, SAME_CONSTRAINT * len(fewer), SAME_IN_LONGER * len(more)) or fewer == more
    return enough and bool(shared - _CHORES or (len(shared) > 1 and (one.forbids or one.corrects)))


def _sureness(sentence: str) -> float:
    return max((each.sureness for each in _instructions(sentence)), default=0.0)


@lru_cache(maxsize=4096)
def _instructions(sentence: str) -> tuple[Instruction, ...]:
    text = plain(_after(_BULLET, sentence)).rstrip('"”.! ')
    is_request = not text.endswith("?") or re.match(r"(?i)(?:can|could|would|will) you ", text)
    if not is_request or text.endswith(":") or QUESTION.match(text):
        return ()
    if TEMPORARY.search(text) or SECOND_HAND.search(text) or WITHDRAWAL.search(text):
        return ()
    return tuple(each for clause in _clauses(text) if (each := _read(clause, text)).sureness)


def _clauses(text: str) -> Iterator[str]:
    pieces = _CLAUSE_END.split(_after(IN_THIS_PROJECT, text))
    return (clause for piece in pieces if " " in (clause := piece.strip(" ,.!?")))


def _read(whole: str, sentence: str) -> Instruction:
    asked = _after(_LEAD_IN, whole)
    clause = _after(_LEAD_IN, _after(_INSISTING, asked))
    forbids, corrects = bool(_FORBIDDING.match(clause)), bool(_CORRECTING.search(sentence))
    constrains = forbids or clause != asked or _MANNER.match(clause)
    is_general = not _THIS_CASE.search(clause)
    orders = is_general and (constrains or _is_order(clause))
    always = _ALWAYS.match(clause)
    if (
        (always and _is_order(always["rest"]) and not _EXPERIENCE.match(always["rest"]))
        or _DECLARED.search(sentence)
        or (is_general and _GENERAL.match(clause))
        or (_is_for_good(sentence) and (orders or _WANTING.match(clause)))
        or (orders and (_OCCASION.search(sentence) or _WHOLE_CLASS.search(clause)))
        or (orders and _AT_EACH.search(sentence) and not _PLACE.search(sentence))
        or (orders and forbids and _PRACTICE.search(clause))
    ):
        sureness = LASTING
    elif orders and (constrains or corrects or _QUALIFYING.search(clause)) and not _HEDGED.match(clause):
        sureness = CONSTRAINT
    else:
        sureness = OBJECTION if constrains or corrects or _OBJECTING.search(whole) else 0.0
    return Instruction(asked, sureness, forbids or clause.lower().startswith("never"), corrects)


def _is_for_good(sentence: str) -> bool:
    return bool(FROM_NOW_ON.search(sentence) or IN_THIS_PROJECT.match(sentence)) and not _HEDGED.search(
        sentence
    )


def _is_order(clause: str) -> bool:
    """Return whether it may open with a verb in the imperative: "push it", but not "got it" or "it fails"."""
    first = clause.lower().partition(" ")[0]
    if first in STOP_WORDS:
        return first in ("be", "do", "have") and not QUESTION.match(clause)
    inflected = first in BASE_FORMS or re.search(r"(?:[^e]ed|\w{3}ing|[^su]s|(?<!p)(?<!^re)ly)$", first)
    return not (inflected or _NO_ORDER.match(clause)) and first.replace("-", "").isalpha()


def _after(opening: re.Pattern[str], text: str) -> str:
    """Return the text after as many of these openings as it has."""
    while (found := opening.match(text)) and found.end():
        text = text[found.end() :].lstrip(" ,")
    return text
