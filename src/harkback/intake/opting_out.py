"""The ways in which a person keeps something from being stored. In doubt, it is not stored."""

import re

_PRIVATE_TAG = re.compile(r"<(/?)private(?:\s[^<>]{0,100})?>", re.IGNORECASE)

_REQUEST = re.compile(
    r"""\b(?: off [\s-]{1,4} the [\s-]{1,4} record
            | (?: don['’]?t | do\s{1,4}not ) \s{1,4}
              (?: (?:remember|memori[sz]e) \s{1,4} (?:any\sof\s)? (?:this|that|these|the\sfollowing|what\si)
                | (?:save|store|record) \s (?:any\sof\s)? this
                  (?= \s?(?:[.,:;!)—–]|-\s|$) | \n
                    | \s(?:message|conversation|prompt|(?:in|to)\syour\smemory) )
              )
          )(?![a-z0-9])""",
    re.VERBOSE,
)
_REQUEST_CUES = ("record", "remember", "memori", "this")
# What comes before the same words where they ask for nothing.
_FORGETFUL = re.compile(r"\b(?:i|we|they)(?: (?:\w+ly|just|still|also|even|myself))* $")
_DATABASE_RECORD = re.compile(r"\b(?:read|pull|strip|grab)\w{0,3} (?:the|its|an?) (?:[\w`]+ ){1,3}$")
_QUOTED_AS_WORDS = re.compile(
    r"(?:\b(?:phrase|string|words?|text|term|says|contains|matches|label|labell?ed|called|named|mean by) "
    r"|= ?|\w\()[\"'“‘]$"
)
_CODE = re.compile(r"```(?:[^`]++|`(?!``))*+```|`[^`\n]++`")
# Past this many, reading each one's context would take too long.
MAX_MENTIONS = 200


def is_off_the_record(text: str) -> bool:
    """Whether it says "off the record" or "don't remember this" as a request, in its own voice."""
    lowered = text.replace("_", " ").lower() if text.startswith("_") else text.lower()
    if not any(cue in lowered for cue in _REQUEST_CUES) or not _REQUEST.search(lowered):
        return False
    if opens_off_the_record(text):
        return True
    prose = _CODE.sub("code", lowered)
    return any(
        count >= MAX_MENTIONS or _asks(found[0], before=prose[max(0, found.start() - 80) : found.start()])
        for count, found in enumerate(_REQUEST.finditer(prose))
    )


def opens_off_the_record(text: str) -> bool:
    return bool(_REQUEST.match(text[:200].lower().lstrip(" \t\r\n\ufeff\"'“‘([*_>#")))


def _asks(phrase: str, *, before: str) -> bool:
    harmless = _DATABASE_RECORD if phrase.startswith("off") else _FORGETFUL
    return not (harmless.search(before) or _QUOTED_AS_WORDS.search(before))


def without_private_spans(text: str) -> str:
    """Spans may nest. One that is never closed runs to the end, unless its tag is only named, as code."""
    kept, position, depth = [], 0, 0
    last_closing = max((tag.start() for tag in _PRIVATE_TAG.finditer(text) if tag[1]), default=-1)
    for tag in _PRIVATE_TAG.finditer(text):
        if not tag[1]:
            is_named = text[tag.start() - 1 : tag.start()] == text[tag.end() : tag.end() + 1] == "`"
            if depth == 0 and is_named and tag.start() > last_closing:
                continue
            if depth == 0:
                kept.append(text[position : tag.start()])
            depth += 1
        elif depth:
            depth -= 1
            position = tag.end()
    return "".join(kept) if depth else "".join([*kept, text[position:]])
