"""What the wording of an English sentence says about it. Text in other languages matches none of this."""

import re
from functools import lru_cache

from harkback.learning.english.lists import phrases
from harkback.text.sentences import sentences

LONGEST_SENTENCE = 700  # anything longer is a pasted log or data

FROM_NOW_ON = phrases("""
    from (?:now|here|today|this point) (?:on(?:wards?| out)?|forward)|(?:going|moving) forwards?|henceforth
    in (?:the )?future|next time|starting (?:now|today)|effective (?:immediately|today)|as of (?:now|today)
    new (?:rule|policy|convention)|for future reference
""")
# Something is no longer as it was.
CHANGE = phrases(r"""
    (?<!for )(?<!right )now|no longer|any ?more|instead|these days|nowadays|actually|correction|update:
    scratch that|change of plans?|turns out|i meant?|my (?:mistake|bad)|i was wrong|as of
    took over|taken over|handed
    (?:the|our|my) new|after all|(?:is|are) back|back (?:to|on)|again|since (?:yesterday|today|last|this)
    ^new(?=.{1,40}(?::| is ))|(?:changed|moved|updated|left|gone|quit)(?=[:;,]| [-–—])|we(?:'ve)? changed
    (?:is|are) (?:down|up) to|stopped|^after \w+ing|typo|in the end|changed my mind|on second thoughts?
""")
# One more, beside what there is.
ADDITION = phrases(r"""
    (?<=\w )also|too(?=\W*$)|as well|in addition|alongside|another|additional|a second|an extra|both
    ^(?:more|other|some|further|several)|on top of|besides|(?:is|are) (?:now )?available (?:in|on|as|for)
""")
# A plan, a wish or a guess.
UNREAL = phrases(r"""
    might|(?<!you )may(?! \d)|maybe|perhaps|probably|possibly|could|would|will|\w+'ll|gonna|going to|about to
    let's|let us
    plan(?:s|ned|ning)? (?:to|on|is)|consider(?:s|ed|ing)?|thinking|evaluating|propos(?:e|es|ed|al)
    suggest(?:s|ed)?
    (?:wants?|wanted|hope|hoping|intend|like|ought) to|tr(?:y|ied|ying)|wonder(?:ing)?|not sure
    i (?:guess|wish)
    tomorrow|next (?:week|month|quarter|year|sprint)|soon|eventually|someday|todo|not yet|almost|nearly
    whether
""")
SUPPOSITION = phrases("suppose|supposing|imagine|hypothetically|pretend|let's say|what if")
CONDITION = phrases(rf"""
    {SUPPOSITION.pattern}
    (?<!even )if|unless|assuming|in case|once (?:we|the|it)
    (?:for|my|this|the|an) example|e\.g|decided against|doubt|not true that
""")
# Someone else's words, or someone else's project.
HEARSAY = phrases("""
    (?<!unless i )says?|said|claim(?:s|ed)|according to|(?:i|we) (?:heard|read)|told (?:me|us)|rumou?r
    apparently|supposedly
    (?:log|logs|output|error|message|comment|docs?|readme) (?:shows?|reads|states?|prints?)
    (?:previous|old|last|former|other|another) (?:company|job|team|employer|project)
    (?:their|his|her) (?:company|team|project|side)|(?:a|my) (?:customer|client|friend|colleague|competitor)
""")
BYGONE = phrases("used to|previously|originally|formerly|back then|at first|initially|last year")
TEMPORARY = phrases("""
    for now|this once|this time|temporar(?:y|ily)|for the (?:moment|time being)|right now|for today|today only
    (?:for|in) this (?:one|run|task|session|pr|commit|demo|test|case|file|function)|just for|one-off|yet
""")
PERMISSION = phrases("""
    (?:you|we) (?:can|may)(?: now)?(?! ?not|'t)|feel free to
    (?:it's|it is) (?:now )?(?:fine|ok|okay) (?:now )?to
    (?:you|we)(?:'re| are) (?:now )?(?:allowed|free) to|(?:is|are) (?:now )?(?:fine|ok|okay|allowed|permitted)
""")
# A rule is taken back.
WITHDRAWAL = phrases(r"""
    (?:forget|ignore|disregard|drop|scrap|cancel|never mind) (?:about )?what i (?:said|told you)(?: earlier)?
    (?:forget|ignore|disregard|drop|scrap|cancel|lift|withdraw)(?:p?ing)?(?=.{0,60}\b(?:rule|instruction)\b)
    (?:no longer|doesn't|does not) appl(?:y|ies)|forget about|i take back
""")
# Ways of putting an instruction that add nothing to it.
REQUEST = phrases("""
    (?:i|we)(?:'d| would)? (?:now |also |really )?(?:want|need|like|expect|prefer|ask) (?:for )?(?:you|us) to
    (?:make sure|be sure|ensure|remember|don't forget) (?:to|that you|you)|make sure(?: that)?
    ensure(?: that)?
    it(?:'s| is) (?:important|essential|crucial|mandatory|vital) (?:to|that you|that we|that)|please|pls
    kindly|try to(?= keep| avoid)|i(?:'d| would) (?:rather|appreciate it if) you|let's(?= (?:always|never))
    (?:get into|make it|make) (?:the|a) (?:habit|point) (?:of|to)
    you (?:should|must|need to|have to)(?!n't| not)
""")
QUESTION_WORD = phrases(r"""
    (?:what|why|how|where|who|which)(?:'s)?|when (?:is|are|do|does|did|should|will)
    (?:is|are|was|were|do|does|did|can|could|should|would|will|shall|has|have)(?:n't)? (?:i|we|you|it|th\w+)
""")

_PAST = phrases(r"""
    previously|originally|formerly|initially|used to|use to be|at first|in the past|back then|history of
    (?:was|were|did|had)\b.{0,80}\b(?:before|earlier|prior to)|changed? from
    (?:switch|move|migrate)d? (?:away )?from
    (?:what|which|who|where)\b.{0,40}\b(?:previous|former|original|old|earlier|prior)
    (?:when|why|how) (?:did|has|have|was)\b.{0,60}\b(?:chang|switch|mov|migrat|renam|replac|drop|stop)\w*
""")
_LABEL = re.compile(r"([^\W\d][\w-]{0,20}): ")
_REMARKS = phrases("actually|also|btw|correction|edit|fyi|important|note|psa|ps|reminder|rule|update|updated")
_OF_ONESELF = re.compile(r"\b(?:I|[Mm]y|me)\b")
_QUOTATION = re.compile(
    r"""(?<!\w)(?:"[^"\n]{1,400}"|“[^”\n]{1,400}”|`[^`\n]{1,400}`|'[^'\n]{1,400}'(?!\w))"""
)
_WE_WILL = phrases("(?:we|i)(?:'ll| will)|we(?:'re| are) going to|let's")
_LONGEST_QUOTED_NAME = 3  # words
_CODE_LINE = re.compile(r"\s*(?:>|//|/\*|\$ |[a-z_][\w.]{0,60} = |Traceback|\[?\d{4}-\d\d-\d\d[T ]\d)")


def asks_about_past(query: str) -> bool:
    """Whether the query wants a value that has since been replaced."""
    return bool(_PAST.search(query))


def label_of(text: str) -> str | None:
    """Whom or what a text such as "Acme: the port is 80" speaks for."""
    label = _LABEL.match(text)
    return label[1].casefold() if label and not _REMARKS.match(text) else None


def is_of_oneself(sentence: str) -> bool:
    return bool(_OF_ONESELF.search(sentence))


@lru_cache(maxsize=1024)
def own_sentences(text: str) -> tuple[str, ...]:
    """The sentences that the speaker says, verbatim: not code, logs or quoted lines."""
    lines, fenced = [], False
    for line in text.splitlines():
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
        elif not (fenced or _CODE_LINE.match(line) or line.rstrip().endswith(("{", "}", ");"))):
            lines.append(line)
    return tuple(sentence for sentence in sentences("\n".join(lines)) if len(sentence) <= LONGEST_SENTENCE)


def unquoted(sentence: str) -> str:
    """Without quotations or emphasis. A short quoted name stays, since it is a value."""
    return _QUOTATION.sub(_name_or_gap, sentence.replace("’", "'")).replace("**", "")


def decided(sentence: str) -> str:
    """The "we'll" of "from now on we'll use tabs" marks no plan, but a decision."""
    is_decision = _WE_WILL.search(sentence) and FROM_NOW_ON.search(sentence)
    return (
        _WE_WILL.sub(lambda will: "I" if will[0][0] in "Ii" else "we", sentence) if is_decision else sentence
    )


def _name_or_gap(quotation: re.Match[str]) -> str:
    return quotation[0] if len(quotation[0].split()) <= _LONGEST_QUOTED_NAME else "…"
