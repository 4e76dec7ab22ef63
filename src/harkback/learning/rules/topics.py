"""The kinds of work that a text is about. This is how "push this fix" meets "never commit to main"."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from harkback.learning.english import work
from harkback.learning.english.lists import forms, stem, usual
from harkback.learning.english.software import LANGUAGES, RIVALS
from harkback.text.english import STOP_WORDS
from harkback.text.sentences import sentences
from harkback.text.terms import words

ANY_WORK, ANY_CHANGE = "any", "change"  # kinds of work beside those that have words
SHORT_RULE = 10  # words; in a longer one, a word of work may be there by chance

_CODE = re.compile(r"`|\w_\w|\w\(\)|\B--\w")
_IDENTIFIER = re.compile(_CODE.pattern + r"|\w/|[a-z][A-Z]|\w\.[a-z]{1,4}\b|\d\.\d")
_QUOTED_NAME = re.compile(r"(?<!\w)'[^'\s]{1,40}'")
_EXTENSION = re.compile(r"\w\.(py|ts|js|go|rs|rb|kt)x?\b")
_LANGUAGE_OF = {"py": "python", "go": "golang", "rs": "rust", "rb": "ruby", "kt": "kotlin"}


class _Cue(NamedTuple):
    word: str
    kind: str
    certain: bool


def _cues_by_form() -> dict[str, list[_Cue]]:
    cues = defaultdict(list)
    for kind, listed in work.KINDS.items():
        for entry in listed.split():
            word = entry.rstrip("?")
            for form in forms(word):
                cues[form].append(_Cue(word, kind, certain=word == entry))
    return dict(cues)


_CUES = _cues_by_form()
_TECHNICAL = work.SOFTWARE.union(RIVALS)


def is_about_work(text: str) -> bool:
    """Whether anything in it belongs to programming or to working with an assistant."""
    is_technical = _cues_in(text) or _stems_in(text) & _TECHNICAL or _IDENTIFIER.search(text)
    return bool(is_technical or work.MANNER.match(text))


def is_about_software(text: str) -> bool:
    """A stricter test, which "a yoga class" and "bird migration" fail."""
    cues, terms = _cues_in(text), _stems_in(text)
    if any(cue.certain for cue in cues) or terms & LANGUAGES - work.AMBIGUOUS_LANGUAGES:
        return True
    hints = {stem(cue.word) for cue in cues} | terms & (_TECHNICAL | work.TASK_VERBS)
    # "ship it", "get this merged"
    is_terse_order = len(terms) < 4 and cues and (usual(text.partition(" ")[0]) in _CUES or "this" in terms)
    return len(hints) > 1 or bool(
        is_terse_order or _IDENTIFIER.search(text) or work.ADDS_A_PACKAGE.search(text)
    )


def is_plainly_software(text: str) -> bool:
    """The strictest test, for a text so long that some everyday words of work are bound to be in it."""
    cues = _cues_in(text)
    names = _stems_in(text) & LANGUAGES.union(RIVALS) - work.AMBIGUOUS_LANGUAGES
    parts_of_code = {cue.word for cue in cues if cue.kind in work.CODE}
    return bool(names or len(parts_of_code) > 1 or any(cue.certain for cue in cues) or _CODE.search(text))


def work_of_rule(rule: str) -> frozenset[str]:
    """A rule that names a kind of work is not about all code, and one that names a language is."""
    if work.MANNER.search(rule):
        return frozenset({ANY_WORK})
    if work.FINISHING.search(rule):
        return frozenset({ANY_CHANGE})
    cues = _cues_in(_QUOTED_NAME.sub("", rule))
    if len(rule.split()) > SHORT_RULE:
        cues = _salient(cues) if is_about_software(rule) else ()
    found = frozenset(cue.kind for cue in cues)
    about_code = found or languages_of(rule) or _IDENTIFIER.search(rule)
    return found - {"code"} or frozenset({"code"} if about_code else ())


def names_work_in_passing(rule: str) -> bool:
    """Whether a long rule has nothing but lone everyday words for its work: "your main computer"."""
    if len(rule.split()) <= SHORT_RULE or work.MANNER.search(rule) or work.FINISHING.search(rule):
        return False
    cues = _cues_in(rule)
    return len({cue.kind for cue in cues}) == len(cues) and not any(cue.certain for cue in cues)


def work_of_task(prompt: str) -> frozenset[str]:
    """Rules for writing code govern a task that writes some, not each that mentions a part of it."""
    found = frozenset(cue.kind for cue in _cues_in(prompt))
    if all(map(work.ONLY_ASKS.match, sentences(prompt))) and not work.ASKS_HOW.search(prompt):
        return frozenset({ANY_WORK} if found or languages_of(prompt) else ())
    if work.ADDS_A_PACKAGE.search(prompt):
        found |= {"dependency"}
    if work.IMPLEMENTS.search(prompt) and found.isdisjoint(work.CODE):
        found |= {"function"}
    writes, in_a_language = work.WRITES_CODE.search(prompt), languages_of(prompt)
    if (writes and found & work.CODE) or (in_a_language and (writes or found)):
        return found | {"code", ANY_WORK, ANY_CHANGE}
    return found - work.CODE | {ANY_WORK, ANY_CHANGE} if found else found


def languages_of(text: str) -> frozenset[str]:
    by_file = {stem(_LANGUAGE_OF.get(extension, extension)) for extension in _EXTENSION.findall(text)}
    return _stems_in(text) & LANGUAGES | by_file


def names_in(text: str) -> str:
    """Its paths and identifiers."""
    return " ".join(word for word in text.split() if _IDENTIFIER.search(word) or _QUOTED_NAME.match(word))


def telling_terms(text: str) -> frozenset[str]:
    """Without the words that any instruction or request might have."""
    terms = frozenset(stem(word) for word in words(text) if word.casefold() not in STOP_WORDS)
    return terms - work.INSTRUCTING


def _salient(cues: tuple[_Cue, ...]) -> tuple[_Cue, ...]:
    """The first says what a sentence is about. Of the others, a lone everyday word says nothing."""
    kinds = [cue.kind for cue in cues]
    return tuple(
        cue
        for cue in cues
        if cue.certain or cue.word == cues[0].word or cue.kind in work.CODE or kinds.count(cue.kind) > 1
    )


@lru_cache(maxsize=1024)
def _cues_in(text: str) -> tuple[_Cue, ...]:
    """In order. The "version" of "version control" is no cue by itself."""
    singles = list(map(usual, words(text.replace("-", " "))))
    pairs = [cue for pair in pairwise(singles) for cue in _CUES.get("-".join(pair), ())]
    paired = {part for cue in pairs for part in cue.word.split("-")}
    alone = (cue for word in singles for cue in _CUES.get(word, ()) if cue.certain or cue.word not in paired)
    return tuple(dict.fromkeys((*pairs, *alone)))


@lru_cache(maxsize=1024)
def _stems_in(text: str) -> frozenset[str]:
    return frozenset(map(stem, words(text)))
