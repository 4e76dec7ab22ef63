"""The classes of English words that statements are read with."""

from typing import Literal, NamedTuple

from harkback.learning.english.lists import exactly, stems

PRONOUNS = exactly("i we you they it he she this that there")
DETERMINERS = exactly("the a an our my your their its his her this that these those each every all any some")
COPULAS = exactly("is are am was were be been =")
AUXILIARIES = COPULAS | exactly("has have had do does did should must can shall")
NEGATIONS = exactly("not never no nobody")
PREPOSITIONS = exactly("""
    about across after as at before behind by during for from in inside into of on onto over per than through
    to under until via when whenever while with within
""")
# What follows them says where a fact holds.
SCOPING = exactly("""
    about across before during for of when whenever while
""")

# They add nothing to what a statement is about, or to what it says of it.
FILLERS = exactly("""
    actually again ago already also always anymore approximately around away back basically being btw code
    codebase completely correction current currently definitely directly down entirely ever everywhere exactly
    finally fully fyi good got great heads here hey hi instead just last longer new nope note now officially
    oh ok okay old only oops out please project really recently reminder repo repository right roughly simply
    so sorry still straight sure team thanks them thing things times today understood up update using wait way
    well yeah yep yes yesterday
""")

# Verbs that only join a subject to its value.
LINKING_VERBS = stems("""
    base build call come default depend equal follow get go happen hold host keep listen live locate make name
    pin point power prefer put rely remain reside run save serve set sit stay stick store take target use
    write
""")
# They may be left out of a subject: "the retry count" is "the retries".
MEASURES = stems(
    "value number count version total amount length lifetime duration period size limit date day"
)
# With these, two values of different sorts can both be true: a service runs on Node and on Kubernetes.
LOOSE_VERBS = stems("use run build get make take follow prefer depend rely have be need require do")
# With these, any number of values can be true together.
ADDITIVE_VERBS = stems("""
    accept add affect allow break check contain cover create display document enable export expose fail fix
    import include install know like love mention offer open pass provide see show support test touch visit
    work
""")
REACTING_VERBS = stems("alert fail fire retry trigger")  # on any number of events
LIMITING_VERBS = stems("allow accept support include contain")
ROLE_VERBS = stems("own maintain lead manage handle head charge responsible on-call oncall")
_OTHER_STATES = stems("""
    accept allow bundle cache compile connect contain cost deploy encrypt end expire expose fire format
    generate hash include indent last lint log meet need post publish read report require retry return review
    send serialize ship sign start support talk track trigger
""")
STATE_VERBS = LINKING_VERBS | ROLE_VERBS | _OTHER_STATES
# "moved X to Y", "X moved from Y to Z"
CHANGE_VERBS = stems("""
    adjust become boost bump change convert cut decrease delay double downgrade downsize extend grow halve
    hand improve increase loosen lower migrate move postpone push raise reassign reduce relax relocate
    reschedule reset resize revert rewrite roll scale shift shorten shrink slip switch tighten transfer trim
    update upgrade upsize
""")
REVISING_WORDS = stems("""
    adjust bump change currently decrease expand extend grow improve increase lately latest move new postpone
    raise reach recently reduce reschedule revise shorten update upgrade
""")
# In the present tense these tell of a routine: "metrics are pushed to Graphite".
ROUTINE_VERBS = stems("convert cut hand move push rewrite roll scale shift transfer trim update")
REDIRECTING_VERBS = stems("switch change migrate replace swap drop")  # a change even as an order
SWAP_VERBS = stems("replace rename swap")  # their object is what no longer holds
END_VERBS = stems("""
    abandon cancel decommission delete deprecate ditch drop dump kill quit remove retire scrap stop sunset
    uninstall
""")

IMPERATIVES = stems("""
    add annotate answer append apply ask assume attach avoid be branch build bump cache call capitalise
    capitalize catch change check cite clean close comment commit confirm convert create declare default
    define delete deploy describe disable do document drop edit enable end ensure escape explain expose
    express follow force-push forget format generate give go group handle hardcode ignore import include
    incorporate indent install introduce keep leave limit link lint list log make mark mention merge mock
    modify move name notify open pass pin place prefer prefix prepend present print provide publish push put
    quote raise read rebase rebuild record refer reference regenerate release rely remove rename replace reply
    respond restart return review run save say send separate set share show sign skip sort speak specify split
    squash start stay stick stop store suggest summarise summarize switch tag target tell test throw touch
    treat try update use validate verify wait work wrap write
""")

# "Add an index to every table" is one job, where "use an index for every join" is a rule.
ONE_OFF_VERBS = stems("add write create update remove delete rename move convert change replace apply check")

# Nouns that have one value at a time. For the first, a word before them gives it: "dark mode".
SETTINGS = stems("mode theme style strategy pagination branch region directory plan license encoding")
ATTRIBUTES = SETTINGS | stems("""
    account address algorithm backend branch broker bucket bundler cache channel ci cluster codec codename
    color colour compiler contact convention cookie currency database deadline default delimiter destination
    directory domain editor email encoding endpoint engine font format framework frontend header host hostname
    image key label language lead level library license lint locale location manager method mode model name
    namespace orm own path plan platform policy port prefix protocol provider queue region registry role
    runner runtime schema scheme scope separator server shell source status store strategy style table tag
    target theme tier timezone title tool topic type unit url user username vendor warehouse zone
""")
# They describe a thing, and are no value of it.
QUALITIES = stems("""
    available bad better big bigger broken buggy busy clean complete correct dead done down easy empty fast
    faster fine flaky full green healthy huge large late live long missing obsolete open ready red safe secure
    short simple slow slower small smaller stable stale stuck tiny unstable useless weird worse wrong
""")
# To say that one of these does not hold is to state a fact. "It doesn't send" only reports a fault.
STATIVE_VERBS = stems("be have use need require depend rely support own maintain allow live store keep like")
# Each mention may be of a different one.
PASSING_THINGS = stems("""
    answer bug cause entry error example exception fact failure file input issue item line memory message note
    output problem question response result step warning
""")

# Each says "not" of the word that it maps to.
OPPOSITES = {
    "disabled": "enabled",
    "disable": "enabled",
    "off": "enabled",
    "optional": "required",
    "unsupported": "supported",
    "unavailable": "available",
    "false": "true",
}

PARTICIPLES = exactly(
    "become built cut gone grown held kept led made put rewritten run sent set taken written"
)
_IRREGULAR_PASTS = exactly("did got had made ran took was went were")

_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve"
NUMBER_WORDS = {word: str(number) for number, word in enumerate(_COUNTING.split())}
MONTHS = exactly("""
    january february march april may june july august september october november december jan feb mar apr jun
    jul aug sep sept oct nov dec
""")
WEEKDAYS = exactly("monday tuesday wednesday thursday friday saturday sunday")
PERIODS = exactly("minute hour day week month year")
FREQUENCIES = exactly("hourly daily nightly weekly biweekly fortnightly monthly quarterly yearly annually")


class Unit(NamedTuple):
    kind: Literal["duration", "size", "percent", "money", "clock"]
    base: str
    factor: int = 1  # so many of the base make one


_UNITS = {
    "ms millisecond": Unit("duration", "ms"),
    "s sec second": Unit("duration", "ms", 1_000),
    "min minute": Unit("duration", "ms", 60_000),
    "h hr hour": Unit("duration", "ms", 3_600_000),
    "d day": Unit("duration", "ms", 86_400_000),
    "week": Unit("duration", "ms", 604_800_000),
    "month": Unit("duration", "month"),
    "year": Unit("duration", "month", 12),
    "byte": Unit("size", "byte"),
    "kb kib": Unit("size", "byte", 1 << 10),
    "mb mib mi": Unit("size", "byte", 1 << 20),
    "gb gib gi": Unit("size", "byte", 1 << 30),
    "tb tib": Unit("size", "byte", 1 << 40),
    "% percent": Unit("percent", "%"),
    "$ usd dollar": Unit("money", "$"),
    "€ eur euro": Unit("money", "€"),
    "£ gbp": Unit("money", "£"),
    "am": Unit("clock", "am"),
    "pm": Unit("clock", "pm"),
}
UNITS = {spelling: unit for spellings, unit in _UNITS.items() for spelling in spellings.split()}


def is_past(word: str) -> bool:
    return word in _IRREGULAR_PASTS or (word.endswith("ed") and not word.endswith("eed") and len(word) > 3)
