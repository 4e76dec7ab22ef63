"""What the index keeps of a passage's text: its terms in order, and a few facts about its wording."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from harkback.language import moves
from harkback.recall.vocabulary import (
    FIRST_PERSON,
    NEGATIONS,
    NUMBER_WORDS,
    PREFERENCES,
    REQUEST_OPENERS,
    TIME_WORDS,
)
from harkback.text.sentences import sentences
from harkback.text.terms import term_id, terms_of_word, words

# Bits of the mark that ends each sentence in a passage's terms.
PERSONAL = 1
FIGURE = 2  # not stored, since its terms show it

# Bits of a passage's traits.
ENDS_ASKING = 1
ONLY_ASKS = 2
TELLS_TIME = 4
TELLS_NUMBER = 8
NEGATES = 16
HAS_CODE = 32
_SPEAKS_OF_SELF = 64
PREFERS = 128
TELLS_NAME = 256
PERMITS = 512  # the user waives a safeguard for once, or the assistant speaks of waiving one
OBJECTS = 1024  # the user turns down what was just done
REVISES = 2048  # the user says that something has changed
PROBLEM = 4096  # the user reports a failure
ORDERS = 8192  # the user only gives orders
REPORTS = 16384  # the assistant only reports that a chore is done
GRANTS = 32768  # the user gives leave, if for less than waiving a safeguard
COMMAND = 1 << 16  # the user runs one of the client's slash commands
POINTS = 1 << 17  # the user points at something that was on the screen
AGREES = 1 << 18  # the user opens by agreeing to what was proposed
NAMES_FILE = 1 << 19  # the user does, as in the details of one job
TELLS_OF_DEED = 1 << 20  # the assistant opens with what it has just done

SHORT_REQUEST = 300  # characters; a longer one tells something as well

_LIST_NUMBER = re.compile(r"[#*\s]*\d\d?\.\s")


class Reading(NamedTuple):
    sequence: list[int]  # term ids, with a mark after each sentence
    length: int  # terms
    traits: int


def read(text: str, *, by_user: bool) -> Reading:
    sequence: list[int] = []
    traits = statements = orders = marks = 0
    asks = False
    for sentence in sentences(text):
        numbering = _LIST_NUMBER.match(sentence)
        its_words = words(sentence[numbering.end() :] if numbering else sentence)
        if not its_words:
            continue
        its_traits = 0
        readings = map(_read_word, its_words)
        for ids, word_traits in islice(readings, 2):  # a capital here tells of no name
            sequence += ids
            its_traits |= word_traits & ~TELLS_NAME
        for ids, word_traits in readings:
            sequence += ids
            its_traits |= word_traits
        asks = sentence.endswith(("?", "？")) or _is_request(its_words)
        tells_of_self = not asks and bool(its_traits & _SPEAKS_OF_SELF)
        sequence.append(PERSONAL * tells_of_self)
        traits |= its_traits
        statements += not asks
        orders += asks or moves.is_order(sentence)
        marks += 1
    traits |= ENDS_ASKING * asks | HAS_CODE * ("```" in text)
    traits |= ONLY_ASKS * (not statements and len(text) <= SHORT_REQUEST)
    traits |= ORDERS * (by_user and orders == marks) | _moves_in(text, by_user=by_user)
    return Reading(sequence, len(sequence) - marks, traits)


def _moves_in(text: str, *, by_user: bool) -> int:
    if not by_user:
        return (
            PERMITS * moves.waives(text)
            | REPORTS * moves.reports_chore(text)
            | TELLS_OF_DEED * moves.tells_of_deed(text)
        )
    return (
        PERMITS * moves.permits_once(text)
        | GRANTS * moves.grants_leave(text)
        | OBJECTS * moves.objects(text)
        | REVISES * moves.revises(text)
        | PROBLEM * moves.reports_problem(text)
        | COMMAND * moves.runs_command(text)
        | POINTS * moves.points(text)
        | NAMES_FILE * moves.names_file(text)
        | AGREES * moves.agrees(text)
    )


def _is_request(its_words: list[str]) -> bool:
    opening = [word.lower() for word in its_words[:2]]
    return opening[-1 if opening[0] in ("please", "now", "ok", "so") else 0] in REQUEST_OPENERS


@lru_cache(maxsize=1 << 16)
def _read_word(word: str) -> tuple[tuple[int, ...], int]:
    lowered = word.lower()
    traits = (
        _SPEAKS_OF_SELF * (lowered in FIRST_PERSON)
        | TELLS_TIME * (lowered in TIME_WORDS)
        | TELLS_NUMBER * (lowered in NUMBER_WORDS or word[0].isdigit())
        | PREFERS * (lowered in PREFERENCES)
        | TELLS_NAME * (len(word) > 2 and word[0].isupper())
        | NEGATES * (lowered in NEGATIONS)
    )
    return tuple(map(term_id, terms_of_word(word))), traits
