"""The forms in which the word lists of this package are written."""

import re
from functools import lru_cache
from typing import cast

from harkback.text.terms import terms_of_word

# Each word before a colon stands for those after it.
_SYNONYMS = """
    app:application  argument:parameter,param,arg,args  auth:authentication  backend:back-end
    config:configuration,settings  database:db  dependency:deps,dep  deploy:deployment  development:dev
    directory:dir,folder  docs:documentation  end:suffix  environment:env  expire:expiry,expiration
    format:formatter  frontend:front-end  indent:indentation  javascript:js  kubernetes:k8s  lint:linter
    macos:mac  maintain:maintainer  maximum:max  minimum:min  mongodb:mongo  node:nodejs,node.js
    own:owner,ownership  postgres:postgresql  pr:prs  production:prod  repository:repo
    start:prefix,begin  test:specs  typescript:ts  variable:var
"""
_USUAL_WORD = {
    other: word
    for word, others in (group.split(":") for group in _SYNONYMS.split())
    for other in others.split(",")
}


def usual(word: str) -> str:
    folded = word.casefold()
    return _USUAL_WORD.get(folded) or _USUAL_WORD.get(folded.removesuffix("s"), folded)


def forms(word: str) -> set[str]:
    """Its plural and tenses, among others that are no words. A stem would take "depend" for "dependency"."""
    bases = (word, word.removesuffix("e"), word + word[-1], word[:-1] + "i")
    return {word, f"{word}s", *(base + ending for base in bases for ending in ("es", "ed", "ing"))}


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """One term for a word, the same for its forms and its common abbreviations."""
    folded = usual(word)
    found = terms_of_word(folded) if folded.replace("-", "").isalpha() else ()
    return found[-1] if found else folded


def stems(words: str) -> frozenset[str]:
    """For words that count in any of their forms."""
    return frozenset(map(stem, words.split()))


def exactly(words: str) -> frozenset[str]:
    return frozenset(words.split())


def phrases(alternatives: str) -> re.Pattern[str]:
    """Matches any of these alternatives as whole words, in any letter case. A line break stands for `|`."""
    joined = "|".join(line.strip() for line in alternatives.strip().splitlines())
    return cast("re.Pattern[str]", _CompiledOnUse(rf"(?<![\w-])(?:{joined})(?![\w-])"))


class _CompiledOnUse:
    """A cold hook uses few of the lists, and compiling them all would take a twentieth of its time."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    def __getattr__(self, name: str) -> object:
        method = self.__dict__[name] = getattr(re.compile(self.pattern, re.IGNORECASE), name)
        return method
