"""Where sentences begin and end."""

import re
from collections.abc import Iterator
from itertools import pairwise

# It opens with one class of characters, since the engine can skip to those ten times as fast.
_END = re.compile(
    r"""[.!?…。！？\n](?:(?<=\n)|(?<=[.!?…])(?<![.!?…]{2})[.!?…]*+["'”’)\]*_]*+(?=\s)"""
    r"|(?<=[。！？])[。！？]*+[」』”）]*+)"
)
_ABBREVIATION = re.compile(r"(?:\b(?:e\.g|i\.e|vs|cf|Mrs?|Ms|Dr|Prof|St|approx)|(?:^|\n)[ \t#*]*\d\d?)\.\Z")
_LOOK_BACK = 8


def sentences(text: str) -> list[str]:
    """Verbatim slices, without the white space around them. A line break always ends one."""
    return [sentence for start, end in _stretches(text) if (sentence := text[start:end].strip())]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    spans = (trimmed(text, start, end) for start, end in _stretches(text))
    return [(start, end) for start, end in spans if start < end]


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without its outer white space."""
    piece = text[start:end].rstrip()
    return start + len(piece) - len(piece.lstrip()), start + len(piece)


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    ends = [
        end
        for end in map(re.Match.end, _END.finditer(text))
        if text[end - 1] != "." or not _ABBREVIATION.search(text, max(0, end - _LOOK_BACK), end)
    ]
    return pairwise([0, *ends, len(text)])
