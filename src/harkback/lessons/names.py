"""Whether two names of programs, scripts or branches may stand for the same thing."""

import re

from harkback.lessons.commands import terms_of

TRUNKS = ("main", "master", "trunk", "develop", "dev")  # what a repository's main branch may be called

# Projects differ in which of these they call a thing.
_SYNONYMS = (
    {*TRUNKS},
    {"test", "check", "spec", "verify"},
    {"lint", "check"},
    {"typecheck", "type-check", "types", "tsc", "check"},
    {"format", "fmt", "prettier"},
    {"dev", "start", "serve", "run"},
    {"build", "compile", "all"},
)
# Scripts that share only such an ending do different work.
_TARGETS = frozenset({"dev", "local", "staging", "ci", "all", "watch", "fix", "web", "api", "app"})
_CHECKERS = (
    r"lint|check|flake|ruff|biome",
    r"mypy|pyright|tsc",
    r"fmt|format|black|prettier|ruff",
    r"test|jest",
)


def resemble(name: str, other: str) -> bool:
    """`python` and `python3` do, and `gen:docs` and `build:docs`, but not `db:migrate` and `db:seed`."""
    shorter, longer = sorted((name, other), key=len)
    if len(shorter) > 2 and shorter in longer:
        return True
    ending, others_ending = (re.split(r"\W", each)[-1] for each in (name, other))
    is_same_ending = ending == others_ending and ending not in _TARGETS
    is_reordered = bool(terms_of(shorter)) and terms_of(shorter) <= terms_of(longer)
    return is_same_ending or is_reordered or any({name, other} <= names for names in _SYNONYMS)


def may_stand_in(program: str, call: str) -> bool:
    """Only one of its own sort stands in for a checker: to run a file is not to lint it."""
    sorts = [sort for sort in _CHECKERS if re.search(sort, program)]
    return not sorts or any(re.search(sort, call) for sort in sorts)
