"""A cheap count of the tokens that a language model would see."""

import re

_CHARACTERS_PER_TOKEN = 4
# A short word, a few digits or signs, two letters of another alphabet, or any other character.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,8}|[A-Z]{1,4}|[0-9]{1,3}|[!-/:-@\[-`{-~]{1,2}|[\u00c0-\u06ff]{1,2}|[^ ]")


def estimate_tokens(text: str) -> int:
    """Prose counts by its length; code, numbers and other scripts by their pieces, which are more."""
    return max(-(-len(text) // _CHARACTERS_PER_TOKEN), len(_PIECE.findall(text)))
