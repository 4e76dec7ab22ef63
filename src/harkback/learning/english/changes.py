"""The ways in which people announce a change, or object to what they were told."""

import re

from harkback.learning.english.lists import phrases, stems

# It names the value that no longer holds.
OUTDATED = re.compile(
    r"(?:\b(?:instead of|rather than|in place of|(?:up|down) from)|(?:,| and| but) (?:not|never|no more)"
    r"|\((?:it )?was|, (?:it )?was(?= \S{0,20}\d)|[(,] ?previously|\(not) (?P<old>[^,;()]{1,60}?)"
    r"(?=[,;()]|\.?$| (?:for|in|when|now|from|as|on|to|before) )",
    re.IGNORECASE,
)
LABELLED_VALUE = re.compile(r"^((?:[\w-]+ ){0,4}?[\w-]+)(?: changed)?: (?=[\d$/~]|https?:)")

# They say when or why something changed, which is no part of the fact.
ASIDES = phrases(r"""
    scratch that|change of plans?|(?:it )?turns out|these days|nowadays|any more|after all|my (?:mistake|bad)
    (?:as of|since|starting) (?:the |this |last |next )?[\w.-]+|(?:last|this) (?:week|month|sprint|night)
    this (?:morning|afternoon)|that(?:'s| is) (?:wrong|outdated|incorrect|not right)|i was wrong|i meant?
    by the way|for the record|just so you know|(?:one|quick|small) (?:update|correction|note)|^no(?=,)
    (?:the|that|my) (?:earlier )?(?:rule|instruction)|typo(?=:)|psa|in the end|for good|on second thoughts?
    (?:after|following|due to|thanks to|because of) (?:the|our|that|this) [\w-]+(?: [\w-]+)?(?=\W*$|,)
    ^after \w+ing[\w ]{0,40},|(?<=, )only \w+\W*$
""")

# A plain wording, and those that it stands for. They are tried in this order.
_PLAINER = {
    "do not": r"""
        no (?:longer )?need (?:to|for)|(?:do not|don't|no longer) (?:need|have) to
        (?:stop|stopped|quit)(?= \w+ing\b)
    """,
    "not": "no longer|no more",
    "is not used": "(?:is|are) (?:now )?(?:gone|dead|history|forbidden|banned|not allowed)",
    "used": "in use",
    "called": "codenamed|titled|known as",
    "required": "mandatory|compulsory",
    "moved": "(?:finished|completed|done) (?:migrating|moving|switching|upgrading)",
    "dropped": "got rid of|(?:moved|migrated|switched) (?:off(?: of)?|away from)|(?:phased|ripped) out",
    "changed": """
        (?:went|gone|jumped|climbed) (?:up|down)|(?:went|gone)(?= from)|rose|risen|fell|fallen
        passed(?= to)|ported|relicensed
    """,
    "from": "out of",
    "to": "in favou?r of",
    "switched to": "(?:went|going|gone) (?:back to|with)|cut over to|(?:is|are) back (?:to|on)",
    "is the": "(?:has |is )?(?:took|taken|taking|takes) over as",
    "owns": "(?:has |is )?(?:took|taken|taking|takes) over|is (?:now )?(?:in charge of|responsible for)",
    r"\2 owns \1": r"^\w+ (?:has )?handed (?:over )?(.{1,60}?) (?:over |off )?to (\w+)",
    "disabled": "turned off|switched off",
    "enabled": r"turned on|switched on|(?<=is )on(?= (?:by|in|for|now|again)\b|\W*$)",
}
PLAINER = {plain: phrases(others) for plain, others in _PLAINER.items()}

# In a long passage only the sentences with one of these are read: the first two the user's.
USERS_NEWS = phrases(r"""
    (?<=\w )now(?!,)|no longer|any ?more|instead|correction|actually(?=,)|these days|as of|taken over
    bumped|changed|ditched|dropped|increased|lowered|migrated|moved|raised|reduced|removed|renamed|replaced
    stopped|switched|took over|upgraded
""")
STATED_LITERAL = re.compile(r"\b(?:is|are|on|at|in|to) \S{0,40}[\d/_]")
WORK_DONE = re.compile(
    r" (?:(?:is|are) now|now [a-z]+s|no longer) |\b(?:I|[Ww]e)(?:'ve| have)? [a-z]+ed .{0,80}\b(?:to|with) "
    r"|^\W{0,4}(?:Switched|Moved|Migrated|Changed|Bumped|Raised|Lowered|Upgraded|Renamed|Replaced) ",
    re.MULTILINE,
)

# Before a figure, they call it the latest.
LATEST = phrases("""
    already|as of|currently|just|lately|latest|new|now|recent|recently|so far|up to|down to
    adjusted|boosted|bumped|changed|cut|decreased|dropped|expanded|extended|grown|improved|increased|lowered
    moved|postponed|pushed|raised|reached|reduced|rescheduled|revised|shifted|shortened|updated|upgraded
""")
# Around a figure, they say nothing of what it measures.
CHATTER = stems("consider get help kinda know like look make need sure think try use want wonder work worry")
# It has the form of a question, but asks for something to be done.
ASKS_A_FAVOUR = phrases("(?:can|could|would|will) you|should i|what|why|how|where|who|which")

OUT_OF_DATE = phrases("outdated|out of date|stale|obsolete|no longer (?:true|right|correct|the case)")
OBJECTION = phrases(rf"""
    ^(?:no|nope|nah|wrong|incorrect|not quite|not any ?more)(?=[,.!:;]| [-–—]| (?:it|that|the|we)\b)
    (?:that|this|it|you|note|memory)(?:'s|'re| is| are) (?:wrong|incorrect|false|mistaken)
    (?:that|this|it|note|memory)(?:'s| is) {OUT_OF_DATE.pattern}
    (?:that|this)(?:'s not| is not| isn't) (?:right|true|correct)|that(?:'s| has)? changed
""")
CORRECTION = phrases("actually|no longer|any ?more|not|isn't|aren't|don't|doesn't")
RIGHT_VALUE = re.compile(
    r"\b(?:it|they|that)(?:'s|'re| is| are| should be| was changed to)(?! not| wrong| incorrect| out| no )"
    r" (?:now |actually )?([^,;!?\n]{1,60}?)(?=[,;!?\n]|\.?$|\. )|\bwe (?:now )?use ([^\s,;]{1,40})",
    re.IGNORECASE,
)
WRONG_VALUE = re.compile(
    r"\b(?:it|they)(?:'s not|'re not| (?:is|are|was|were)(?: not|n't))"
    r" ([^,;!?\n]{1,80}?)(?=[,;!\n]|\.?$|\. )",
    re.IGNORECASE,
)
WRONG_PART = re.compile(
    r"\bwrong about ([^,.;!\n]{1,40})|^(?:no, )?not ([^\s,]{1,40}), \S+$"
    r"|^(?:no|nope), (?:it's |it is )?\S{1,40}, not (\S{1,40})$",
    re.IGNORECASE,
)
