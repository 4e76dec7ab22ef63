"""Cutting a passage down to its best sentences, on one line."""

import re
from collections.abc import Mapping

from harkback.brief.past import LEFT_TO_DO
from harkback.language import rule_likeness
from harkback.recall.excerpt import ELLIPSIS
from harkback.records.memory import Memory
from harkback.text.sentences import sentences
from harkback.text.terms import term_id, terms

# What a sentence is worth, beside 1 for the best match with the prompt.
RULE_LIKE = 4.0  # times its likeness
TELLS_WHAT_IS_LEFT = 2.0  # it does, or is an item of a list that does
LATER = -0.05  # for each sentence before it
HEADING = -0.5
SHORTEST_PIECE = 60  # characters of a sentence that does not fit

_DECORATION = re.compile(r"\*\*|^[ \t]*(?:#+ |```\w*|.*─{8}.*|[-|:=_ ]{3,}$)", re.MULTILINE)
_ITEM = re.compile(r"[-*•|] |\d\d?[.)] ")


def gist(memory: Memory, worth: Mapping[int, float], length: int) -> str:
    """Return about `length` characters at most. `worth` is that of the prompt's terms."""
    text = _DECORATION.sub("", memory.own_words or memory.content)
    said = [" ".join(sentence.split()) for sentence in sentences(text)]
    if sum(map(len, said)) + len(said) <= length:
        return " ".join(said)
    values = _values(said, worth, by_user=memory.role == "user")
    kept: dict[int, str] = {}
    for place in sorted(range(len(said)), key=lambda place: -values[place]):
        if len(sentence := said[place]) > length:
            if length >= SHORTEST_PIECE:
                kept[place] = sentence[:length].rsplit(" ", 1)[0] + ELLIPSIS
            break
        kept[place], length = sentence, length - len(sentence) - 1
    pieces = (f"{ELLIPSIS} " * (place > 0 and place - 1 not in kept) + kept[place] for place in sorted(kept))
    return " ".join(pieces).replace(f"{ELLIPSIS} {ELLIPSIS}", ELLIPSIS)


def _values(said: list[str], worth: Mapping[int, float], *, by_user: bool) -> list[float]:
    held = [set(map(term_id, terms(sentence))) for sentence in said]
    matches = [sum(worth[term] for term in sorted(its & worth.keys())) for its in held]
    best, tells_what_is_left, values = max(matches) or 1.0, False, []
    for place, sentence in enumerate(said):
        value = matches[place] / best + LATER * place
        if by_user:
            value += RULE_LIKE * rule_likeness(sentence)
        else:
            goes_on = tells_what_is_left and (bool(_ITEM.match(sentence)) or _is_heading(said[place - 1]))
            tells_what_is_left = goes_on or not LEFT_TO_DO.isdisjoint(held[place])
            value += TELLS_WHAT_IS_LEFT if tells_what_is_left else HEADING * _is_heading(sentence)
        values.append(value)
    return values


def _is_heading(sentence: str) -> bool:
    return sentence.endswith(":") or sentence.count(" ") < 3
