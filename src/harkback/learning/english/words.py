"""The words of a statement, each with the kind of value that it is, if it is one."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from harkback.learning.english import grammar
from harkback.learning.english.lists import stem
from harkback.learning.english.software import ACRONYMS, RIVALS
from harkback.text.english import STOP_WORDS

Kind = Literal[
    "grammar", "plain", "name", "address", "number", "duration", "size", "percent", "money", "clock", "date"
]
QUANTITIES: frozenset[Kind] = frozenset({"number", "duration", "size", "percent", "money", "clock", "date"})


class Word(NamedTuple):
    text: str  # in lower case
    term: str  # equal for words that mean the same
    kind: Kind

    @property
    def is_value(self) -> bool:
        return self.kind not in ("grammar", "plain")


_TOKEN = re.compile(r"""`[^`]{1,80}`|"[^"]{1,80}"|(?<!\w)'[^']{1,80}'|=|[^\s=()\[\]"`]+""")
_CONTRACTION = re.compile(
    r"n't\b|(?<=\w)'(?:re|ve|m|ll|d)\b|\b(?:it|that|there|he|she|everything)'s\b|\bcannot\b", re.I
)
_SPELLED_OUT = {"n't": " not", "'re": " are", "'ve": " have", "'m": " am", "'ll": " will", "'d": " would"}
_NUMBER = re.compile(r"[~^<>v]?([$€£])?(\d[\d.,:-]*+(?:x|\+)?)([a-z%]*)")
_DECIMAL = re.compile(r"\d{1,15}(?:\.\d{1,9})?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ADDRESS = re.compile(r"/|\w\.[a-z]|\w:\d|^\.\w")
_IDENTIFIER = re.compile(r"[\d_@#]|.[A-Z]|^-")
_TWO_WORD_NAMES = re.compile(r"\b(github(?= actions)|gitlab(?= ci)|(?:kebab)(?= case)|on(?= call)) ", re.I)


def words_in(clause: str) -> list[Word]:
    clause = _TWO_WORD_NAMES.sub(r"\1-", _CONTRACTION.sub(_spell_out, clause))
    words: list[Word] = []
    for token in _TOKEN.findall(clause):
        if word := _word(token, first=not words):
            if words and (joined := _joined(words[-1], word)):
                words[-1] = joined
            else:
                words.append(word)
    return words


def content(words: Iterable[Word]) -> list[Word]:
    return [word for word in words if word.kind != "grammar"]


def terms_of(words: Iterable[Word]) -> frozenset[str]:
    return frozenset(word.term for word in content(words))


def _spell_out(contraction: re.Match[str]) -> str:
    text = contraction[0].lower()
    return "can not" if text == "cannot" else _SPELLED_OUT.get(text) or text.replace("'s", " is")


@lru_cache(maxsize=4096)
def _word(token: str, *, first: bool) -> Word | None:
    quoted = token[0] in "`\"'"
    bare = token.strip("`\"'") if quoted else token.rstrip(".,;:!?…'*”").lstrip("*“").removesuffix("'s")
    text = bare.casefold()
    if text != "=" and not any(map(str.isalnum, text)) and not (quoted and text):
        return None
    if quantity := _quantity(text):
        return quantity
    term = stem(grammar.OPPOSITES.get(text, text))
    if term in ACRONYMS or text in grammar.OPPOSITES:
        return Word(text, term, "plain")
    if term in RIVALS or (bare == "Go" and not first):
        return Word(text, "golang" if text == "go" else term, "name")
    if _ADDRESS.search(text):
        return Word(text, text, "address")
    if quoted or (bare.isupper() and (bare == "US" or (len(bare) == 1 and bare != "I" and not first))):
        return Word(text, term, "name")
    if (
        text in grammar.FILLERS
        or text in grammar.PREPOSITIONS
        or text in ("=", "never", "every", "everything")
    ):
        return Word(text, text, "grammar")
    if text in STOP_WORDS and text != "own":
        return Word(text, text, "grammar")
    return Word(
        text, term, "name" if _IDENTIFIER.search(bare) or (bare[0].isupper() and not first) else "plain"
    )


def _quantity(text: str) -> Word | None:
    if text in grammar.NUMBER_WORDS:
        return Word(text, grammar.NUMBER_WORDS[text], "number")
    if text.removesuffix("s") in grammar.WEEKDAYS or _ISO_DATE.fullmatch(text):
        return Word(text, text.removesuffix("s"), "date")
    if text in grammar.FREQUENCIES:
        return Word(text, text, "duration")
    if not (match := _NUMBER.fullmatch(text)):
        return None
    currency, digits, suffix = match.groups()
    number = Word(text, digits.replace(",", ""), "clock" if ":" in digits else "number")
    if suffix in ("", "st", "nd", "rd", "th") and not currency:
        return number
    return _measured(number, currency or suffix) or (number._replace(term=text) if suffix in "km" else None)


def _joined(first: Word, second: Word) -> Word | None:
    """One value out of two words: "30 seconds", "an hour", "March 3"."""
    if first.text in grammar.MONTHS and second.kind == "number":
        return Word(f"{first.text} {second.text}", f"{first.text[:3]} {second.term}", "date")
    if first.kind == "number" and second.text in grammar.MONTHS:
        return _joined(second, first)
    if first.text in ("a", "an", "every") and second.text in grammar.PERIODS:
        return _measured(first._replace(term="1"), second.text)
    return _measured(first, second.text) if first.kind in ("number", "clock") else None


def _measured(number: Word, unit: str) -> Word | None:
    if not (known := grammar.UNITS.get(unit) or grammar.UNITS.get(unit.removesuffix("s"))):
        return None
    amount = f"{float(number.term) * known.factor:.12g}" if _DECIMAL.fullmatch(number.term) else number.term
    return Word(number.text, f"{amount} {known.base}", known.kind)
