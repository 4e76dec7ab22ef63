"""Cutting a sentence into clauses, and finding the verb of each."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from harkback.learning.english import grammar
from harkback.learning.english.words import Word, words_in

_BREAK = re.compile(
    r"((?:[,;:] | [-–—]{1,2} |—)(?:(?:and|but|so|which|because|since|as|then) )?"
    r"| (?:and|but|because|since|so) )",
    re.IGNORECASE,
)
_REASONS = ("because", "since", "so", "as")
_VERBS = grammar.STATE_VERBS | grammar.CHANGE_VERBS | grammar.SWAP_VERBS | grammar.END_VERBS


class Clause(NamedTuple):
    text: str
    gives_reason: bool = False


def clauses(sentence: str) -> list[Clause]:
    """A piece without a verb of its own stays with its neighbour."""
    first, *rest = _BREAK.split(sentence)
    found = [Clause(first)]
    has_verb = _has_verb(first)
    for joint, piece in zip(rest[::2], rest[1::2], strict=True):
        is_reason = joint.strip(",;:-–— ").lower() in _REASONS
        stands_alone = _has_verb(piece) and (joint != " and " or len(piece.split()) > 2)
        stands_alone &= not piece.startswith("not ")
        if joint.startswith(";") or (has_verb and (stands_alone or is_reason)):
            found.append(Clause(piece, is_reason))
            has_verb = stands_alone or is_reason
        else:
            found[-1] = found[-1]._replace(text=found[-1].text + joint + piece)
            has_verb = has_verb or stands_alone
    return found


def verb_at(words: Sequence[Word], *, guess: bool = False) -> int | None:
    """Where the first finite verb is. Many verbs are nouns too, so the surer signs are tried first."""
    opening = next((at for at, word in enumerate(words) if not _precedes_verb(word)), None)
    for at, word in enumerate(words):
        if word.text in grammar.AUXILIARIES:
            break
        if word.text in ("i", "we", "you", "they"):
            if at and words[0].text == "the" and (copula := _copula_after(words, at + 2)):
                return copula  # "the model we use is X"
            return next(
                (later for later in range(at + 1, len(words)) if not _precedes_verb(words[later])), None
            )
    if opening is not None and (_is_order(words[opening:]) or _follows_always(words, opening)):
        return opening
    for at, word in enumerate(words):
        if word.text in grammar.AUXILIARIES:
            return at
    likely = [
        at
        for at, word in enumerate(words)
        if at
        and word.kind == "plain"
        and word.term in _VERBS
        and words[at - 1].text not in grammar.DETERMINERS
    ]
    inflected = (at for at in likely if words[at].text.endswith(("s", "ed")) and at < len(words) - 1)
    agreeing = (at for at in likely if words[at].text.endswith(("s", "ed")) or _is_plural(words, at))
    return next(chain(inflected, agreeing), _guessed_verb(words) if guess else None)


def _is_plural(words: Sequence[Word], verb: int) -> bool:
    """Whether a verb without an ending can follow its subject."""
    return any(word.text.endswith("s") or word.text in ("now", "and") for word in words[:verb])


def _copula_after(words: Sequence[Word], start: int) -> int | None:
    return next((at for at in range(start, len(words)) if words[at].text in ("is", "are")), None)


def _guessed_verb(words: Sequence[Word]) -> int | None:
    """An unknown verb shows by its "s", or by following "now"."""
    for at, (before, word) in enumerate(pairwise(words[:-1]), start=1):
        is_english = words[0].text in grammar.DETERMINERS or any(
            other.kind == "grammar" for other in words[at + 1 : at + 3]
        )
        after_subject = before.text == "now" or (
            is_english and before.kind != "grammar" and word.text.endswith("s")
        )
        if word.kind == "plain" and after_subject:
            return at
    return None


def _has_verb(piece: str) -> bool:
    return verb_at(words_in(piece)) is not None


def _precedes_verb(word: Word) -> bool:
    if word.text in grammar.AUXILIARIES or word.text in grammar.DETERMINERS:
        return False
    return (word.kind == "grammar" and word.text != "using") or word.text.endswith("ly")


def _follows_always(words: Sequence[Word], at: int) -> bool:
    return at > 0 and words[at - 1].text in ("always", "never") and words[at].term in grammar.IMPERATIVES


def _is_order(words: Sequence[Word]) -> bool:
    """Whether it opens with a verb, as "use tabs" and "bumped the limit" do, but not "tests run nightly"."""
    first, following = words[0], words[1:]
    if first.kind != "plain":
        return False
    if not following:
        return first.term in grammar.IMPERATIVES
    if grammar.is_past(first.text):
        return first.term in _VERBS
    if first.term not in grammar.IMPERATIVES | grammar.CHANGE_VERBS or first.text.endswith("s"):
        return False
    return following[0].text in grammar.DETERMINERS or not any(
        word.text in grammar.AUXILIARIES or (word.term in grammar.LINKING_VERBS and word.text.endswith("s"))
        for word in following[:3]
        if word.text != "names"
    )
