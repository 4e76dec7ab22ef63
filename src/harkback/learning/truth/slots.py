"""Sorting the words of one clause into subject, verb, scope and value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from harkback.learning.english import grammar
from harkback.learning.english.lists import stem
from harkback.learning.english.software import LANGUAGES, SCOPES
from harkback.learning.english.words import QUANTITIES, Word, content
from harkback.learning.truth.clauses import verb_at

BE, USE, LIVE, MOVE = map(stem, ("be", "use", "live", "move"))

_CHANGES = grammar.CHANGE_VERBS | grammar.SWAP_VERBS | grammar.END_VERBS
_EMPTY_VERBS = grammar.LINKING_VERBS | {BE, "have", "do"}
_SUBJECT_SIGNS = grammar.PRONOUNS | grammar.DETERMINERS
_CHANGE, _RENAME, _AVOID = stem("change"), stem("rename"), stem("avoid")


@dataclass(slots=True)
class Slots:
    """Verb, scope, former value, value, scope: "we moved | the API | from 80 | to 443 | in staging"."""

    verb_words: list[str]
    verb: str
    link: str
    has_subject: bool
    subject: list[Word]
    scope: list[Word] = field(default_factory=list)
    value: list[Word] = field(default_factory=list)
    former: list[Word] = field(default_factory=list)
    changes: bool = False
    denies_change: bool = False
    negated: bool = False


def slots_of(words: list[Word], *, is_order: bool) -> Slots:
    head, verbs, tail = _split_at_verb(words)
    verb = _CHANGE if _is_set_to_a_figure(verbs, tail) else _main_verb(verbs)
    if _is_routine(verbs, tail) and not is_order:
        verb = f"{verb} routinely"  # which is in no list of verbs
    negated = sum(word.text in grammar.NEGATIONS or word.text in grammar.OPPOSITES for word in words) % 2 == 1
    slots = Slots(
        verb_words=[word.text for word in verbs],
        verb=verb,
        link=next((word.text for word in tail if word.text in grammar.PREPOSITIONS - grammar.SCOPING), ""),
        has_subject=any(word.kind != "grammar" or word.text in _SUBJECT_SIGNS for word in head),
        subject=content(head),
        # In "never push to main" nothing has moved.
        changes=verb in _CHANGES and not (is_order and (negated or verb not in grammar.REDIRECTING_VERBS)),
        denies_change=negated,
        negated=negated or verb == _AVOID,
    )
    if verb != BE and not is_order:  # "the new port is 80" is a change, but "the new server" another server
        slots.subject[:0] = [word._replace(kind="plain") for word in head if word.text == "new"]
    _sort_tail(slots, tail)
    if slots.changes:
        _read_change(slots)
    elif (len(verbs) < 2 or verbs[0].text not in grammar.COPULAS) and _names_a_holder(head, verb, tail):
        holder = [word._replace(kind="name") for word in slots.subject]
        slots.subject, slots.scope, slots.value = [*slots.scope, *slots.value], [], holder
    if not slots.changes and verb not in _EMPTY_VERBS and verb != _AVOID:
        slots.scope.append(verbs[-1])
    return slots


def _split_at_verb(words: list[Word]) -> tuple[list[Word], list[Word], list[Word]]:
    """What comes before the verbs, the verbs with their adverbs, and what comes after."""
    if (start := verb_at(words, guess=True)) is None:
        ends = (at for at, word in enumerate(words) if word.is_value or word.text in grammar.PREPOSITIONS)
        value = next((at for at in ends if content(words[:at])), len(words))
        return words[:value], [], words[value:]
    end = start + 1
    for at in range(start + 1, len(words)):
        word, last = words[at], words[end - 1]
        if last.text not in grammar.AUXILIARIES or word.text in grammar.DETERMINERS | grammar.PREPOSITIONS:
            break
        if word.text in grammar.AUXILIARIES or _can_follow(last, word):
            end = at + 1
        elif word.kind != "grammar":
            break
    return words[:start], words[start:end], words[end:]


def _can_follow(auxiliary: Word, word: Word) -> bool:
    if word.kind != "plain":
        return word.text == "using"
    if auxiliary.text not in grammar.COPULAS and not auxiliary.text.startswith("ha"):
        return True
    inflected = word.text.endswith("ing") or word.text in grammar.PARTICIPLES
    return grammar.is_past(word.text) or (inflected and word.term in grammar.STATE_VERBS | _CHANGES)


def _is_set_to_a_figure(verbs: Sequence[Word], tail: Sequence[Word]) -> bool:
    """Whatever its verb, "was resharded to 6" tells of a change."""
    was_done = (
        len(verbs) > 1 and verbs[-2].text in ("was", "were", "been") and grammar.is_past(verbs[-1].text)
    )
    return was_done and len(tail) > 1 and tail[0].text == "to" and tail[1].kind in QUANTITIES


def _is_routine(verbs: Sequence[Word], tail: Sequence[Word]) -> bool:
    """That "the job moves files to S3" says what it does, not that anything has changed."""
    if not verbs or verbs[-1].term not in grammar.CHANGE_VERBS:
        return False
    is_passive = verbs[0].text in ("is", "are") and not verbs[-1].text.endswith("ing")
    to_a_figure = any(word.kind in QUANTITIES for word in tail[:3])
    is_plain = len(verbs) == 1 and verbs[0].text in ("convert", "push", "transfer")
    present = (is_passive and verbs[-1].term in grammar.ROUTINE_VERBS) or is_plain
    return verbs[-1].text.endswith("s") or (present and not to_a_figure)


def _main_verb(verbs: Sequence[Word]) -> str:
    if not verbs:
        return BE
    last = verbs[-1]
    if last.text in grammar.COPULAS or (len(verbs) > 1 and last.text in ("called", "named", "set")):
        return BE
    if last.text in grammar.AUXILIARIES:
        return "have" if last.text.startswith("ha") else "do"
    return USE if last.text == "using" else last.term


def _sort_tail(slots: Slots, tail: list[Word]) -> None:
    phrases = list(_phrases(tail))
    has_place = any(link and link not in grammar.SCOPING for link, _ in phrases)
    ends_its_object = slots.changes and slots.verb not in grammar.CHANGE_VERBS
    for link, words in phrases:
        named = any(word.is_value for word in words)
        # The "logs" of "we keep logs in S3" is what the fact is about.
        is_placed = has_place and not link and (slots.changes or (slots.verb not in (BE, USE) and not named))
        if (slots.changes and link == "from") or (ends_its_object and not link):
            slots.former += words
        elif slots.changes and link == "for" and named and not slots.value:  # "swapped X for Y"
            slots.value += words
        elif is_placed or (not named and _only_situates(link, slots)):
            slots.scope += words
        else:
            for word in words:
                narrows = word.term in SCOPES or (link in grammar.SCOPING and word.kind not in QUANTITIES)
                narrows |= link == "in" and word.term in LANGUAGES and bool(slots.value)
                (slots.scope if narrows else slots.value).append(word)


def _only_situates(link: str, slots: Slots) -> bool:
    """As in "moved to 443 in the proxy", or "is 443 on my branch"."""
    if slots.changes and link in ("in", "on", "as"):
        return True
    return link in ("in", "on", "at") and any(word.is_value for word in slots.value)


def _read_change(slots: Slots) -> None:
    if slots.verb in grammar.END_VERBS and slots.subject and len(slots.verb_words) == 1 and not slots.former:
        slots.changes = bool(slots.value)  # "the job stopped" is only an event
    elif slots.verb in grammar.END_VERBS and not slots.value:  # "we dropped X" denies X
        slots.value, slots.former, slots.negated = slots.former, [], True
    elif slots.verb in grammar.SWAP_VERBS and slots.subject and slots.former:  # "Y has replaced X"
        slots.value, slots.subject = slots.subject, []
    elif slots.verb in grammar.SWAP_VERBS:
        thing = slots.former or slots.subject
        if slots.verb == _RENAME and any(word.kind == "plain" for word in thing) and not slots.scope:
            slots.scope = [word for word in thing if word.kind == "plain"]  # "renamed the topic to Y"
            thing = [word for word in thing if word.kind != "plain"]
        slots.former, slots.subject = thing, []


def _phrases(words: Sequence[Word]) -> Iterator[tuple[str, list[Word]]]:
    """Each preposition with the words of content that follow it. The first has none."""
    link, phrase = "", list[Word]()
    for word in words:
        if word.text in grammar.PREPOSITIONS:
            yield link, phrase
            link, phrase = word.text, []
        elif word.kind != "grammar":
            phrase.append(word)
    yield link, phrase


def _names_a_holder(head: Sequence[Word], verb: str, tail: Sequence[Word]) -> bool:
    """In "Ana owns billing" and "Ana is the lead", the fact is about the role and Ana is its value."""
    if not 0 < len(content(head)) <= 2:
        return False
    if any(word.term in SCOPES or (verb == BE and word.text in grammar.DETERMINERS) for word in head):
        return False
    opening = next((word.text for word in tail if word.text not in grammar.FILLERS), "")
    if verb == BE:
        return opening in ("the", "our", "on-call") and not any(word.is_value for word in tail)
    return verb in grammar.ROLE_VERBS and opening != "by"
