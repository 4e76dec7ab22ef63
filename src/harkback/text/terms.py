"""The terms by which a text is found. Queries and memories go through the same function."""

import re
import threading
import unicodedata
import zlib
from functools import lru_cache
from itertools import chain, pairwise

import Stemmer

from harkback.text.english import BASE_FORMS, STOP_WORDS

SHORT_HASH = 7
LONGEST_TERM = 64
RESERVED_IDS = 8  # no term has an id below this
NUMERIC = 1  # this bit is set in the id of a term that starts with a digit

_PARTICLES = frozenset("的了是吗呢吧啊")  # the stop words of Chinese
_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
# Scripts written without spaces between words, and Korean, which joins its particles to them.
UNSPACED = f"{_HAN}\u3041-\u30fa\u30fc-\u30ff\uac00-\ud7af\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"  # `\w` lacks the Indic vowel signs
_WORD = rf"{_LETTER}++(?:(?:[-_]++|(?<=\d)[.,](?=\d)){_LETTER}++)*+(?:(?:\+\+|#)(?![+#a-zA-Z]))?"
_ASCII_TOKEN = re.compile(_WORD.replace(_LETTER, "[a-zA-Z0-9]"))
_JOINT = re.compile(r"[-_]+")
_PIECE = re.compile(r"[A-Z]{2,}+s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)*")
_HEX = re.compile(rf"[0-9a-f]{{{SHORT_HASH},}}")
_ACCENT = re.compile("[\u0300-\u036f\u064b-\u0652\u00ad]")
_NEGATED_WILL = re.compile(r"\b[Ww]on['’]t")  # or it would be found by "win"
_ARTICLE = re.compile(r"\bA(?<![\w,] A) (?=\w)")  # any other capital letter is a name, as in "service A"
# The language, where the verb would not have a capital or would go on.
_GO = re.compile(r"(?<=[\w,] )Go\b(?!-)|\bGo(?=\W?\Z| (?:\d|is\b|mod|code|service|version))")

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def terms(text: str) -> list[str]:
    """Stemmed words without stop words, in order. An identifier gives its parts and itself."""
    return list(chain.from_iterable(map(terms_of_word, words(text))))


def term_id(term: str) -> int:
    """32 bits that are the same in every process."""
    hashed = zlib.crc32(term.encode(errors="surrogatepass")) | RESERVED_IDS
    return hashed & ~NUMERIC | NUMERIC * term[:1].isdigit()


def words(text: str) -> list[str]:
    """Words, identifiers and runs of unspaced script, without accents but in their own letter case."""
    if "on't" in text or "on’t" in text:
        text = _NEGATED_WILL.sub("", text)
    if "A " in text:
        text = _ARTICLE.sub("", text)
    if "Go" in text:
        text = _GO.sub("Go golang", text)
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return _any_token().findall(text)


@lru_cache(maxsize=1 << 16)
def terms_of_word(word: str) -> tuple[str, ...]:
    if is_unspaced(word):
        return character_pairs(word)
    word = word[: 4 * LONGEST_TERM].replace(",", "")
    parts = _JOINT.split(word)
    found = [term for part in parts for term in _terms_of_part(part)]
    if len(parts) > 1:
        found.append(_stem("".join(parts).casefold()))
    return tuple(found)


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _unspaced().match(word) is not None


def _terms_of_part(part: str) -> list[str]:
    folded = part.casefold()
    if _HEX.fullmatch(folded) and not folded.isdigit():
        return [folded[:SHORT_HASH]]
    is_letter = len(part) == 1 and part.isupper() and part != "I"
    whole = [] if folded in STOP_WORDS and not is_letter else [_stem(folded)]
    pieces = _PIECE.findall(part) if part.isascii() else []
    if len(pieces) < 2:
        return whole
    lowered = (piece.lower() for piece in pieces if len(piece) > 1)
    return [_stem(piece) for piece in lowered if piece not in STOP_WORDS] + whole


def _stem(word: str) -> str:
    if not word.isalpha():
        return word[:LONGEST_TERM]
    with _stemmer_lock:
        return str(_stemmer.stemWord(BASE_FORMS.get(word, word[:LONGEST_TERM])))


def character_pairs(run: str) -> tuple[str, ...]:
    """Most words there have two characters, but a Chinese character can be a word by itself."""
    singles = [character for character in run if len(run) == 1 or "\u3400" <= character <= "\u9fff"]
    return tuple(term for term in (*map("".join, pairwise(run)), *singles) if _PARTICLES.isdisjoint(term))


# Compiling these wide character classes takes milliseconds, which a plain ASCII prompt need not pay.
@lru_cache
def _any_token() -> re.Pattern[str]:
    return re.compile(f"[{UNSPACED}]{{1,{LONGEST_TERM}}}|{_WORD}")


@lru_cache
def _unspaced() -> re.Pattern[str]:
    return re.compile(f"[{UNSPACED}]")
