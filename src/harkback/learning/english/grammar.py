"""The classes of English words that statements are read with. All but the plain sets hold stems."""

from harkback.learning.english.software import stems


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PRONOUNS = _set("i we you they it he she this that there")
DETERMINERS = _set("the a an our my your their its his her this that these those each every all any some")
COPULAS = _set("is are am was were be been =")
AUXILIARIES = COPULAS | _set("has have had do does did should must can shall")
NEGATIONS = _set("not never no nobody")
PREPOSITIONS = _set("""
    in on at to into onto with by via through under from for of per when whenever while during before after
    behind over as inside within across about until than
""")
SCOPING = _set(
    "for of when whenever while during before across about"
)  # what follows says where a fact holds

# They add nothing to what a statement is about, or to what it says of it.
FILLERS = _set("""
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
MEASURES = stems("value number count version total amount length lifetime duration period size limit")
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
        ship publish post report connect talk log retry read format lint indent meet track
    """)
)
# "moved X to Y", "X moved from Y to Z"
CHANGE_VERBS = stems("""
    switch move migrate change bump raise lower increase decrease reduce upgrade downgrade update extend shorten
    cut push postpone reschedule slip scale revert roll rewrite port convert relocate transfer reassign hand
    double halve grow improve shift adjust become
""")
REDIRECTING_VERBS = stems("switch change migrate replace swap drop")  # a change even as an order
SWAP_VERBS = stems("replace rename swap")  # their object is what no longer holds
END_VERBS = stems(
    "drop remove stop ditch abandon retire deprecate delete decommission uninstall scrap quit kill"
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
    stop switch replace drop forget ignore refer prepend incorporate attach record stay work express quote
""")

# Nouns that have one value at a time.
ATTRIBUTES = stems("""
    name branch level format mode theme color colour type strategy algorithm provider default policy status own
    language framework tool runner library manager engine database region zone host hostname domain url port
    channel image bucket queue model editor shell license timezone currency locale encoding prefix lead contact
    directory path location orm ci cache broker platform backend frontend lint format bundler server cluster
    endpoint address email target deadline codename font scheme protocol convention style vendor store
""")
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
        "zero one two three four five six seven eight nine ten eleven twelve".split()
    )
}
MONTHS = _set("""
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
""")
WEEKDAYS = _set("monday tuesday wednesday thursday friday saturday sunday")
FREQUENCIES = _set("hourly daily nightly weekly biweekly fortnightly monthly quarterly yearly annually")

_UNITS = {
    "duration": "ms,millisecond s,sec,second min,minute h,hr,hour d,day week month year",
    "size": "byte kb,kib mb,mib,mi gb,gib,gi tb,tib",
    "percent": "%,percent",
    "money": "$,usd,dollar €,eur,euro £,gbp",
    "clock": "am pm",
}
UNITS = {  # spelling: kind, usual spelling
    spelling: (kind, unit.partition(",")[0])
    for kind, units in _UNITS.items()
    for unit in units.split()
    for spelling in unit.split(",")
}


def is_past(word: str) -> bool:
    return word in ("was", "were", "had", "did", "took", "ran", "got", "went") or (
        word.endswith("ed") and not word.endswith("eed") and len(word) > 3
    )
