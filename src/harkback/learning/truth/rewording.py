"""Reducing the many ways of announcing a change to the few that the reader of clauses knows."""

import re

from harkback.learning.english import wording
from harkback.learning.english.lists import phrases

_OUTDATED = re.compile(
    r"(?:\b(?:instead of|rather than|in place of|(?:up|down) from)|(?:,| and| but) (?:not|never|no more)"
    r"|[(,] ?(?:it )?(?:was|previously)|\(not) (?P<old>[^,;()]{1,60}?)"
    r"(?=[,;()]|\.?$| (?:for|in|when|now|from|as|on|to|before) )",
    re.IGNORECASE,
)
_LABELLED_VALUE = re.compile(r"^((?:[\w-]+ ){0,4}?[\w-]+)(?: changed)?: (?=[\d$/~]|https?:)")
_ASIDES = phrases("""
    scratch that|change of plans?|(?:it )?turns out|these days|nowadays|any more|after all|my (?:mistake|bad)
    (?:as of|since|starting) (?:the |this |last |next )?[\\w.-]+|(?:last|this) (?:week|month|sprint|night)
    this (?:morning|afternoon)|that(?:'s| is) (?:wrong|outdated|incorrect|not right)|i was wrong|i meant?
    by the way|for the record|just so you know|(?:quick|small) (?:update|correction|note)|^no(?=,)
    (?:the|that|my) (?:earlier )?(?:rule|instruction)|typo(?=:)|psa|in the end|for good|on second thoughts?
    ^after \\w+ing[\\w ]{0,40},
    (?:after|since|following|due to|thanks to|because of) (?:the|our|that|this|last) [\\w-]+(?: [\\w-]+)?(?=\\W*$|,)
""")
_PLAINER = (
    (phrases("no (?:longer )?need (?:to|for)|(?:do not|don't|no longer) (?:need|have) to"), "do not"),
    (phrases("(?:stop|stopped|quit)(?= \\w+ing\\b)"), "do not"),
    (phrases("no longer|no more"), "not"),
    (phrases("(?:is|are) (?:now )?(?:gone|dead|history|forbidden|banned|not allowed)"), "is not used"),
    (phrases("in use"), "used"),
    (phrases("codenamed|titled|known as"), "called"),
    (phrases("mandatory|compulsory"), "required"),
    (phrases("(?:finished|completed|done) (?:migrating|moving|switching|upgrading)"), "moved"),
    (re.compile(r"^\w+ (?:has )?handed (?:over )?(.{1,60}?) (?:over |off )?to (\w+)"), r"\2 now owns \1"),
    (
        phrases("got rid of|(?:moved|migrated|switched) (?:off(?: of)?|away from)|(?:phased|ripped) out"),
        "dropped",
    ),
    (
        phrases(
            "(?:went|gone|jumped|climbed) (?:up|down)|(?:went|gone)(?= from)|rose|risen|fell|fallen|passed(?= to)|ported|relicensed"
        ),
        "changed",
    ),
    (phrases("out of"), "from"),
    (phrases("in favou?r of"), "to"),
    (phrases("(?:went|going|gone) (?:back to|with)|(?:is|are) back (?:to|on)"), "switched to"),
    (phrases("(?:took|taken|taking|takes) over as"), "is the"),
    (phrases("(?:took|taken|taking|takes) over|is (?:now )?(?:in charge of|responsible for)"), "owns"),
    (phrases("turned off|switched off"), "disabled"),
    (phrases("turned on|switched on|(?<=is )on(?= (?:by|in|for|now|again)\\b|\\W*$)"), "enabled"),
)


def with_verb(sentence: str) -> str:
    """ "Page size: 50" says that it is 50."""
    return _LABELLED_VALUE.sub(r"\1 is ", sentence)


def take_outdated(clause: str) -> tuple[str, str]:
    """The clause without its "instead of X" and "not X", and those X."""
    return _OUTDATED.sub(" ", clause), " ".join(match["old"] for match in _OUTDATED.finditer(clause))


def plainly(clause: str) -> str:
    for pattern, plainer in _PLAINER:
        clause = pattern.sub(plainer, clause)
    for pattern in (wording.WITHDRAWAL, wording.PERMISSION, wording.REQUEST, wording.FROM_NOW_ON, _ASIDES):
        clause = pattern.sub("", clause)
    return clause
