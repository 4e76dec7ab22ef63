"""Cutting a passage down to the part that bears on the query."""

import re
from collections.abc import Callable, Mapping

from harkback.text.sentences import sentence_spans
from harkback.text.terms import term_id, terms

ELLIPSIS = "…"
_CHUNK = re.compile(r"[!-~]{1,24}|\S{1,8}")

Cost = Callable[[str], float]
Span = tuple[int, int]


def excerpt(text: str, worth: Mapping[int, float], room: float, cost: Cost) -> str:
    """One stretch of whole sentences, or else of words, that costs at most `room`. Empty if none does."""
    room -= cost(f"{ELLIPSIS}  {ELLIPSIS}")
    spans = sentence_spans(text)
    start, end = _best_stretch(text, spans, worth, room, cost)
    if cost(text[start:end]) > room:
        chunks = [chunk.span() for chunk in _CHUNK.finditer(text, start, end)]
        start, end = _best_stretch(text, chunks, worth, room, cost)
    if cost(text[start:end]) > room:
        return ""
    return f"{ELLIPSIS} " * (start > 0) + text[start:end] + f" {ELLIPSIS}" * (end < len(text))


def _best_stretch(text: str, spans: list[Span], worth: Mapping[int, float], room: float, cost: Cost) -> Span:
    """Grows from the best span towards the side that has more to offer, by preference forwards."""
    values = [sum(worth.get(term_id(term), 0) for term in dict.fromkeys(terms(text[a:b]))) for a, b in spans]
    first = last = values.index(max(values))
    room -= cost(text[slice(*spans[first])])
    while True:
        sides = []
        if last + 1 < len(spans):
            sides.append((max(values[last + 1 : last + 4]), 1, text[spans[last][1] : spans[last + 1][1]]))
        if first > 0:
            sides.append(
                (max(values[max(first - 3, 0) : first]), 0, text[spans[first - 1][0] : spans[first][0]])
            )
        for _, forwards, piece in sorted(sides, reverse=True):
            if (price := cost(piece)) <= room:
                room -= price
                first, last = (first, last + 1) if forwards else (first - 1, last)
                break
        else:
            return spans[first][0], spans[last][1]
