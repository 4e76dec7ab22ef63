"""What every reader here needs: a text's sentences, and the signs that one is not meant as it stands."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from harkback.records.memory import Memory
from harkback.text.sentences import sentences
from harkback.text.wordlists import phrases

Find = Callable[[str], Iterable[Memory]]  # the memories that are most like these words

LONGEST_SENTENCE = 400  # characters; anything longer is a log or data
LONGEST_QUOTED_NAME = 3  # words

FROM_NOW_ON = phrases("""
    from (?:now|here|today|this point) (?:on(?:wards?| out)?|forward)|(?:going|moving) forwards?|henceforth
    ^(?:in (?:the )?future|next time|for future reference|new (?:rule|policy|convention))
""")
IN_THIS_PROJECT = phrases("in (?:this|our) (?:repo|repository|project|codebase|team),?")
TEMPORARY = phrases("""
    for now|this once|this time|temporar(?:y|ily)|for the (?:moment|time being)|right now|for today|yet
    (?:for|in) this (?:one|run|task|session|pr|commit|case|test|file)
""")
# A supposition, or someone else's words.
SECOND_HAND = phrases("""
    suppose|imagine|what if|let's say|(?<!i )(?:says?|said)(?! ")|claims?|thinks|wrote|according to|heard
    told (?:me|us)|apparently|(?:previous|old|last|other|their) (?:company|job|team|project)
""")
QUESTION = phrases(r"""
    (?:what|why|how|where|who|which)(?:'?s)?
    (?:is|are|was|were|do|does|did|can|could|should|would|will|shall)(?:n'?t)? (?:i|we|it|th\w+)
""")
# A rule is taken back.
WITHDRAWAL = phrases(r"""
    (?:forget|ignore|disregard|scrap) (?:about )?what i (?:said|told you)|forget about|i take back
    (?:forget|ignore|disregard|drop|scrap|cancel|lift)(?=.{0,60}\b(?:rule|instruction)\b)
    (?:no longer|doesn't|does not) appl(?:y|ies)
""")

_QUOTATION = re.compile(r"""(?<!\w)(?:"[^"\n]+"|“[^”\n]+”|`[^`\n]+`|'[^'\n]+'(?!\w))""")
_CODE_LINE = re.compile(r"\s*(?:>|//|/\*|\||\$ |[a-z_][\w.]{0,60} = |Traceback|\[?\d{4}-\d\d-\d\d[T ]\d)")


@lru_cache(maxsize=1024)
def prose_sentences(text: str) -> tuple[str, ...]:
    """Return its sentences verbatim, without code, logs, tables or quoted lines."""
    lines, fenced = [], False
    for line in text.splitlines():
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
        elif not (fenced or _CODE_LINE.match(line) or line.rstrip().endswith(("{", "}", ");"))):
            lines.append(line)
    return tuple(sentence for sentence in sentences("\n".join(lines)) if len(sentence) <= LONGEST_SENTENCE)


def plain(sentence: str) -> str:
    """Return the sentence without quotations or emphasis. A short quoted name stays, since it is a value."""
    return _QUOTATION.sub(_name_or_gap, sentence.replace("’", "'")).replace("**", "").strip()


def _name_or_gap(quotation: re.Match[str]) -> str:
    return quotation[0] if len(quotation[0].split()) <= LONGEST_QUOTED_NAME else "…"
