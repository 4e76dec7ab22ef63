"""The classes of English words that statements are read with. All but the plain sets hold stems."""

from typing import Literal, NamedTuple

from harkback.learning.english.lists import exactly, stems

PRONOUNS = exactly("i we you they it he she this that there")
DETERMINERS = exactly("the a an our my your their its his her this that these those each every all any some")
COPULAS = exactly("is are am was were be been =")
AUXILIARIES = COPULAS | exactly("has have had do does did should must can shall")
NEGATIONS = exactly("not never no nobody")
PREPOSITIONS = exactly("""
    in on at to into onto with by via through under from for of per when whenever while during before after
    behind over as inside within across about until than
""")
SCOPING = exactly(
    "for of when whenever while during before across about"
)  # what follows says where a fact holds

# They add nothing to what a statement is about, or to what it says of it.
FILLERS = exactly("""
    now currently actually just already recently finally officially really definitely still again also always
    ever only directly straight entirely completely fully simply basically exactly around roughly approximately
    back up out down away instead anymore longer please ok okay yes yeah yep nope oh hey hi thanks sorry well so
    fyi btw note update correction reminder heads understood got sure great good right wait oops
    today yesterday ago last new old current times
    here everywhere project repo repository codebase team code thing things way them being using
""")

# Verbs that only join a subject to its value.
LINKING_VERBS = stems("""
    use run live store keep host go set listen sit locate call name build write base target serve rely happen take
    get stay remain put point pin default equal reside depend save make follow stick prefer power come hold
""")
# They may be left out of a subject: "the retry count" is "the retries".
MEASURES = stems(
    "value number count version total amount length lifetime duration period size limit date day"
)
# With these, two values of different sorts can both be true: a service runs on Node and on Kubernetes.
LOOSE_VERBS = stems("use run build get make take follow prefer depend rely have be need require do")
# With these, any number of values can be true together.
ADDITIVE_VERBS = stems("""
    support accept include contain import add allow work expose open fix pass fail test check cover like love know show display see provide offer install mention touch affect break enable visit create export document
""")
LIMITING_VERBS = stems("allow accept support include contain")
ROLE_VERBS = stems("own maintain lead manage handle head charge responsible on-call oncall")
STATE_VERBS = (
    LINKING_VERBS
    | ROLE_VERBS
    | stems("""
        support accept include contain allow expose require need expire return deploy send cost last start end
        ship publish post report connect talk log retry read format lint indent meet track review fire trigger generate sign
        encrypt hash cache serialize compile bundle
    """)
)
# "moved X to Y", "X moved from Y to Z"
CHANGE_VERBS = stems("""
    switch move migrate change bump raise lower increase decrease reduce upgrade downgrade update extend shorten
    cut push postpone reschedule slip scale revert roll rewrite convert relocate transfer reassign hand
    upsize downsize resize boost trim shrink tighten loosen relax delay reset
    double halve grow improve shift adjust become
""")
REVISING_WORDS = stems("""
    adjust bump change currently decrease expand extend grow improve increase lately latest move new postpone
    raise reach recently reduce reschedule revise shorten update upgrade
""")
REDIRECTING_VERBS = stems("switch change migrate replace swap drop")  # a change even as an order
SWAP_VERBS = stems("replace rename swap")  # their object is what no longer holds
END_VERBS = stems(
    "drop remove stop ditch abandon retire deprecate delete decommission uninstall scrap quit kill cancel sunset dump"
)

IMPERATIVES = stems("""
    use add write run keep put make ask check include import merge start end prefix name avoid prefer follow stick
    commit push merge rebase squash deploy test document update create open store log return raise throw wrap
    validate format lint indent sort pin bump tag sign call pass set define declare annotate mark mention explain
    answer reply respond show give tell provide list cite link send notify confirm verify ensure handle catch
    escape mock generate install edit modify change touch delete remove rename move place split limit treat
    apply go leave skip print read review branch build release publish convert specify suggest present describe
    summarize summarise speak be do try wait save cache close clean hardcode disable enable default reference
    target comment force-push expose share assume rely introduce group separate capitalize capitalise append
    say regenerate rebuild restart raise stop switch replace drop forget ignore refer prepend incorporate attach record stay work express quote
""")

# "Add an index to every table" is one job, where "use an index for every join" is a rule.
ONE_OFF_VERBS = stems("add write create update remove delete rename move convert change replace apply check")

# Nouns that have one value at a time. For the first, a word before them gives it: "dark mode".
SETTINGS = stems("mode theme style strategy pagination branch region directory plan license encoding")
ATTRIBUTES = SETTINGS | stems("""
    name branch level format mode theme color colour type strategy algorithm provider default policy status own
    language framework tool runner library manager engine database region zone host hostname domain url port
    channel image bucket queue model editor shell license timezone currency locale encoding prefix lead contact
    directory path location orm ci cache broker platform backend frontend lint format bundler server cluster
    endpoint address email target deadline codename font scheme protocol convention style vendor store
    delimiter separator account user username role plan tier key header topic cookie label tag title scope
    namespace schema table method source destination registry runtime compiler warehouse codec unit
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
    error line result output problem issue answer bug file response exception warning failure cause step example
    input question item note fact memory message entry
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

NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
    )
}
MONTHS = exactly("""
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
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
    return word in ("was", "were", "had", "did", "took", "ran", "got", "went") or (
        word.endswith("ed") and not word.endswith("eed") and len(word) > 3
    )
