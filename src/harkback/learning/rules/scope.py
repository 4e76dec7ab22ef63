"""Telling instructions that last from the details of one job: "Write a title. Don't use quotes"."""

from collections.abc import Collection, Sequence

from harkback.learning.english import instructions, wording, work
from harkback.learning.rules.topics import is_plainly_software

LONG_TEXT = 200  # characters beside the instructions; so much is a brief or something pasted


def lasts(rule: str, sentences: Sequence[str], rules: Collection[str]) -> bool:
    """`sentences` are those of its passage, and `rules` those of them that are worded as rules."""
    others = [sentence for sentence in sentences if sentence not in rules]
    if _says_it_lasts(rule) or any(map(_announces_rules, others)):
        return True
    if any(map(instructions.CASTING.search, others)):
        return False
    earlier = [sentence for sentence in sentences[: sentences.index(rule)] if sentence not in rules]
    if sum(map(len, others)) <= LONG_TEXT and not any(map(_sets_a_job, earlier)):
        return True
    # Amid work on software, "don't use raw SQL" is the project's custom, but "be brief" is for one reply.
    is_for_one_reply = work.MANNER.search(rule) and not instructions.ALL_REPLIES.search(rule)
    return not is_for_one_reply and is_plainly_software(" ".join(sentences))


def _says_it_lasts(rule: str) -> bool:
    return any(sign.search(rule) for sign in (instructions.LASTING, instructions.LABEL, wording.FROM_NOW_ON))


def _announces_rules(sentence: str) -> bool:
    return bool(instructions.ANNOUNCING.search(sentence) or wording.FROM_NOW_ON.match(sentence))


def _sets_a_job(sentence: str) -> bool:
    return sentence.endswith("?") or bool(instructions.ORDERING.search(sentence))
