"""The ways in which people put a standing instruction, and those that only sound like one."""

import re

from harkback.learning.english.lists import exactly, phrases

# Each phrase below that can make a rule has one of these words. Most other sentences have none.
HINTS = exactly("""
    after all allowed always answer any anytime avoid banned be before belong call consistently convention
    conventions default do don dont each enforce enforces ever every everywhere exception exceptions expect
    favor favour follow follows forbidden format forward forwards future general get gets guideline guidelines
    habit henceforth if immediately indent insist keep like limit limits mandate mandatory may me messages
    must mustn name names need needs never new next no nobody nothing now only onward onwards order pin place
    policy prefer preference prefix prohibited put quit rather re refrain reply require required requires
    respond rule rules shall should shouldn sign sort squash standard standing start starting stay stick stop
    store style supposed treat under unless use want when whenever without wrap write your
""")

# What may come before the instruction itself: a bullet, the speaker's name, "also".
SPEAKER = re.compile(r"(?:[-*•]\s+|\d\d?[.)]\s+|[^\W\d][\w-]{0,20}(?: [A-Z][\w-]{0,20})?:\s+)?[\"“]?")
LEAD_IN = re.compile(
    r"(?:(?:also|and|but|so|now(?! on)|oh|ok|okay|well|yes|hey|btw|just|then|plus|additionally|however"
    r"|first(?:ly)?|second(?:ly)?|third(?:ly)?|lastly|finally|next(?=,)|similarly|likewise|specifically"
    r"|actually|again|by the way|for the record|one more thing|note that|remember(?=[,:]))\b[,:]?\s+){0,4}",
    re.IGNORECASE,
)
PREAMBLE = re.compile(
    r"(?:(?:from now on|(?:going|moving) forward),? )?"
    r"i(?:'d| would)? (?:also )?(?:want|need|like) you to (?=\w)",
    re.IGNORECASE,
)

# An instruction may begin after one of the first, or with one of the second.
BEFORE_AN_ORDER = re.compile(
    r"[,;:]\s+|\s[-–—]{1,2}\s+|—|\bin this (?:repo|repository|project|codebase|team) |\baround here "
    r"|\b(?:is|reminder|try|aim) to (?=always|never)",
    re.IGNORECASE,
)
PLACE = phrases("^in this (?:repo|repository|project|codebase)")
ADDRESSED = phrases("""
    (?:i|we)(?:'d| would)? (?:now |also |really )?(?:want|need|like|expect) (?:you|us) to
    it(?:'s| is) (?:important|essential|crucial|mandatory|vital) (?:to|that)
    please|(?<=that )we(?= always| never)|i(?:'d| would) appreciate it if you
""")
FURTHER_ORDER = re.compile(r" (?:and|but) (?=(?:always|never|don't)\b)")
POLITE_QUESTION = phrases(r"""
    (?:can|could|would|will) you(?: please)?(?= always| never| stop \w+ing| make it a)
""")

# The speaker's own plan. A verb later in the sentence goes on with it, and orders nothing.
OWN_PLAN = phrases(r"""
    i(?:'d| would)? (?:like|want|need|plan) to(?! see|.*\b(?:always|never|rule|convention|you|please|we)\b)
""")
# It insists on a rule that was given before, and holds none.
BARE_INSISTENCE = phrases(r"no exceptions(?: or \w+)?(?:, \w+)?$")

# "TypeError: indices must be integers" is the program's word, and not the user's.
ERROR_MESSAGE = re.compile(r"\w(?:Error|Exception|Warning): |\b(?:error|fatal|panic): ", re.IGNORECASE)

# It says of itself that it is a rule.
LABEL = phrases(r"""
    ^(?:\w+ ){0,2}(?:rule|convention|policy|guideline|(?<= )style)s?(?: of thumb| here| for [\w ]{1,30})?:
    ^standing (?:order|instruction|request)s?:|^call me|^(?:always|never):|as a (?:general )?rule
    as a matter of policy
    (?:our|my|team|house|project|team's) (?:[\w-]+ )?(?:rule|convention|policy|style)(?: here)? is
    (?:our|my) (?:[\w-]+ )?(?:standard|preference)(?: here)? is
    the (?:rule|convention|policy) (?:here is|in this \w+ is|is(?= to| that|:))|by convention
    a (?:hard|strict|firm|standing) (?:rule|requirement)
    it(?:'s| is) (?:our|my|team|company) (?:policy|convention|rule)
    no exceptions|without exception|under (?:no|any) circumstances?|on no account|(?<=, )(?:always|ever)$
""")
# It says that a rule is coming, or points at one, without saying which.
POINTER = phrases(r"""
    (?:a|few|some|two|this|that|these) (?:[\w-]+ ){0,3}(?:convention|practice|instruction|standard)s?
    (?:a|few|some|two|these) (?:[\w-]+ ){0,3}(?:guideline|thing|strategie)s?|the following|update your
""")
# It has a pronoun in the place of what it asks for.
EMPTY_ORDER = phrases(r"""
    (?:apply|follow|implement|do|use|adopt|add) (?:it|one|th\w{2,3})(?= (?:to|when|from|for|going|in)\b|$)
    accordingly
""")
SPELLED_OUT = re.compile(r"[`:].|\s'|\b(?:always|never)\b")  # after a pointer, the rule itself

ALWAYS = re.compile(
    r"(?P<who>(?:we|you|i)(?: should| must| shall| need to| have to| are to)? )?"
    r"(?:(?:always|never),? ){1,3}(?:ever |to )?(?P<verb>[\w'-]+)",
    re.IGNORECASE,
)
# After "always" or "never", these tell of an experience.
EXPERIENCE = phrases(r"""
    mind|get|got|had|has|see|seen|saw|seem|forget|feel|felt|know|knew|think|thought|find|found|love|hate
    been|was|were|did|done|heard|made|went|said|ran|took|came|gave|wrote|understood|lose|hit|struggle
    wonder|worry|hesitate|stop learning|give up|end up|underestimate|mix|confuse|miss
    happy|good|glad|nice|great|fun|eager|ready|willing|open to|be open|strive|best|better|worth
    here|there|a|an|the|in|on|at|so|too|again|before|once|really|quite|more|and|or|is|it|i|you|we|this|that
    \w+[^e\s]ed|being|\w{3,}ing|\w+[^su\s]s
""")

# With an order, each of these makes it a standing one.
HABITUALLY = phrases(r"""
    (?:the|a) habit|consistently|at all times|(?:start|begin) (?:us|add|writ|includ|import|follow|putt)ing
    (?:start|begin) (?!by )\w{3,}ing (?:all|every|your)
""")
OCCASION = phrases(r"""
    whenever|(?:every|each|any) ?time|by default|in general|when in doubt|unless (?:i|told|asked|there)
    when (?:you(?:'re| are)?(?! (?:are )?(?:done|finish))|i (?:ask|say|paste|give|send)|\w+ing)
    (?:before|after) (?:you(?! (?:start|begin|go|continue|do))|every|each|any|\w+ing)
    without (?:asking|checking with|my)
    if you (?:ever|add|change|touch|edit|modify|create|write|introduce|rename|remove|need)
    if you(?:'re| are) (?:ever|unsure|not sure)|in this (?:repo|repository|project|codebase)
""")
GENERAL_OBJECT = phrases(r"""
    (?:for|in|to|on|with|into) (?:all|every|each|any)(?! (?:the|of|these|those))
    (?<=\w )(?<!and )(?:every|any)(?= (?!other|of))|your (?:\w+ ){0,2}\w+[^s\W]s|(?:in|to) your code
    (?:function|method|class|variable|attribute|argument|file|branch|test|table|column) names
    commit messages|new (?:code|\w+[^s\W]s)|everywhere
""")
YET_TO_COME = phrases("your|new|future|you (?:write|add|create)|(?:for|with|on) (?:every|each)")
CONVENTION = phrases(r"""
    use (?!the ).{1,60}\b(?:not|never|instead of|rather than|over|everywhere|only|exclusively)
    use (?!the ).{1,60}\b(?:for|in) (?:(?!the |th\w+ )[\w-]+ ){0,2}\w+(?:s|ion|ing)
    use the .{1,40} (?:not|never|instead of|rather than) (?:[\w-]+ )?\w+[^s\W]s$
    use (?!the ).{1,60}\bin the (?:docs|documentation|tests|codebase|ui)
    (?:answer|reply|respond) (?:in|with)|be (?:concise|brief|terse)
""")
# "Keep functions short", "put tests beside the code"
ARRANGING = re.compile(
    r"(?:keep|write|name|put|place|prefix|limit|format|indent|store|treat|wrap|sort|pin|sign|squash) "
    r"(?!the |it |a |an |me |some |more )(?:(?!for |to )[\w-]+ ){0,2}\w+[^s\W]s "
    r"(?!for |that |to (?:check|cover))"
    r"|keep (?!the |it |th\w+ )(?:[\w-]+ ){1,3}(?:out of|separate|away from)",
    re.IGNORECASE,
)

PROHIBITION = re.compile(
    r"(?:it(?:'s| is) (?:forbidden|not allowed)|you(?:'re| are) not(?: allowed| supposed)?) to "
    r"|(?:nobody|no one) (?:may|should|ever|merges|pushes|commits|deploys|edits|touches) "
    r"|(?:(?:we|you) )?(?:do not|don't|dont|must not|mustn't|should not|shouldn't|may not) (?:ever )?(?=\w)"
    r"|i (?:don't|do not|never) (?:ever )?want (?:you|to see|any)\b|avoid (?!is |was |the )|refrain from "
    r"|(?:stop|quit) (?=\w+ing\b(?! and ))|(?:stay|keep) (?:away from|out of) "
    r"|no (?:more )?(?!(?:errors?|idea|problems?|luck|changes?|output|need|issues?|results?|one|longer"
    r"|tests?|response|reply|answer)\b)"
    r"(?=[\w`.@-]+(?: [\w`.-]+){0,2}(?: in (?!the (?:output|logs?|console))"
    r"| on | from | without | allowed|, ever|, please|$))",
    re.IGNORECASE,
)
FORBIDS_NOTHING = phrases(r"""
    (?:don't|dont|do not) (?:worry|know|think|see|understand|care|mind|bother|hesitate|panic|have|need|get)
    (?:don't|dont|do not) (?:remember|like|be|shy|want to(?! see)|forget (?!to )\w+|seem|really|even|recall)
    do not disturb
""")
PREFERENCE = phrases(r"""
    (?:(?:i|we)(?:'d| would)? (?:\w+ly |much |always )?)?(?:prefer|favou?r)(?! is| option)
    stick (?:to|with)|default to|i(?:'d| would) rather you|i insist|nothing .{1,60} without
    we (?:require|follow|enforce|mandate)|(?:our|the) team (?:requires|follows|enforces)|get my
    (?:we )?only (?:ever )?(?:use|commit|push|deploy|merge|run|write|edit|touch|modify|import)|use only
    be (?:explicit|consistent|careful|strict) (?:about|with)
    only (?:[\w-]+ ){1,3}(?:may|should|(?:is|are) allowed to)
    i(?:'d)? (?:always )?(?:like|want|expect|need) (?:my|all|every|each|our)(?! (?:the|of))
    i(?:'d| would)? (?:like|want|expect) (?!the |th\w+ )(?:[\w-]+ )?\w+[^s\W]s to be
    (?:[\w-]+ ){0,2}\w+s (?:always |only )?(?:go|belong|live) .{1,60}, (?:not|never)
""")
# Said of a general subject, an obligation is a rule, unless it is only a guess.
OBLIGATION = phrases(r"""
    (?:must|should|shall)(?:n't)?(?! (?:never |not )?(?:now|already|have (?:\w+e[nd]|gone)|be \w+ing|work))
    (?:needs?|ha(?:s|ve)) to|needs?(?! about| \d)|requires?|gets? (?:a|an|its)
    (?:is|are) (?:not allowed|not to|forbidden|banned|prohibited|off.limits|mandatory|required)
""")
GUESS = phrases("(?:must|should) be (?:able|a|an|the|fine|ok|okay|enough|good|fixed|done)|should pass")
ABSOLUTE = phrases(
    "(?:must|should|shall) (?:always|never)|not allowed|forbidden|banned|prohibited|off.limits"
)
GENERAL_SUBJECT = phrases(r"all|every|each|any|no|new|(?!the |my |th\w+ )(?:[\w-]+ ){0,2}\w+[^s\W]s")
NO_SUBJECT = re.compile(r",|\b(?:i|it|they|when|that|not|may|might)\b", re.IGNORECASE)

# It is about the matter at hand.
THIS_CASE = phrases(r"""
    (?:this|these|those)(?! (?:repo|project|codebase|team|repository|as a))
    that (?:file|one|function|line|part|endpoint|test|class|method|branch)|(?<!around )here(?!$)|today|now
    so you can|above|below
    (?:do|touch|change|run|fix|commit|push|merge|delete) (?:it|that|anything(?! (?:in|under|without)))
    (?:in|of) [\w/]+\.[a-z]{1,4}|anything else|which|and \w+ it|but i|i need the|but it|but they|myself
""")

# It says of itself that it holds beyond the job at hand.
LASTING = phrases(r"""
    always|never|ever|whenever|(?:every|each|any) ?time|by default|in general|at all times|habit|consistently
    in this (?:repo|repository|project|codebase)|future|we|our|team|when i ask
""")
# The assistant is given a part to play, which ends with the conversation.
CASTING = phrases(r"""
    (?<!can )(?<!will )act as (?:an?|the|my|if)|pretend (?:to be|you)|role-?play|let'?s play
    ^you are (?:an?|my)
""")
# It asks for one piece of work.
_ONE_JOB = phrases("""
    write|rewrite|give|tell|show|explain|describe|list|summari[sz]e|translate|create|generate|make(?! sure)
    draft|plan|suggest|recommend|help|find|compare|continue|provide|read|fix|review|analy[sz]e|select|add
""")
ORDERING = phrases(rf"(?:^|(?<=, )|(?:and|now|just|then|please|you to) ){_ONE_JOB.pattern}")
ANNOUNCING = phrases("(?:ground|house|my|our|some|few|project) (?:rules|conventions|preferences)")
ALL_REPLIES = phrases("answers|replies|responses|explanations|summaries|apologi[sz]e")

ASKED_ABOUT = re.compile(r"\b(?:when|whenever|if) i ask (?:you )?(?:about|for|to) ([^,.]+)", re.IGNORECASE)

# The parts of a naming convention.
AFFIX = phrases(r"""
    (?P<start>(?:start|begin)(?:s|n?ing)?(?! \w+ing)|prefix(?:ed)?)|(?P<end>end(?:s|ing)?|suffix(?:ed)?)
""")
LITERAL = re.compile(
    r"""(?<!\w)(?:'[^'\s]{1,20}'|`[^`\s]{1,20}`|"[^"\s]{1,20}"|\w{1,12}[_/](?!\w)|_\w{1,12})"""
)
LETTER_CASE = phrases("""
    (?:screaming|upper)[_ ]snake[_ ]case|(?:camel|pascal|snake|kebab|upper|lower)[-_ ]?case(?! ['`"])
    all[_ ]caps
""")
AGAINST = phrases("never|don't|do not|avoid|stop|no longer|except|unless")
