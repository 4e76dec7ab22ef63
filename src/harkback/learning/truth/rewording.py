"""Reducing the many ways of announcing a change to the few that the reader of clauses knows."""

from harkback.learning.english import changes, wording

_SAY_NOTHING = (wording.WITHDRAWAL, wording.PERMISSION, wording.REQUEST, wording.FROM_NOW_ON, changes.ASIDES)


def with_verb(sentence: str) -> str:
    """A label and its value, as in "page size: 50", become a clause."""
    return changes.LABELLED_VALUE.sub(r"\1 is ", sentence)


def take_outdated(clause: str) -> tuple[str, str]:
    """The clause without its "instead of X" and "not X", and those X."""
    outdated = " ".join(match["old"] for match in changes.OUTDATED.finditer(clause))
    return changes.OUTDATED.sub(" ", clause), outdated


def plainly(clause: str) -> str:
    for plain, others in changes.PLAINER.items():
        clause = others.sub(plain, clause)
    for pattern in _SAY_NOTHING:
        clause = pattern.sub("", clause)
    return clause
