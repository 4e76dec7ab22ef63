"""The measures of recall. They see only turn ids, so every system is scored by the same code."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from benchmarks.datasets import Conversation, Question

TOP = 5  # results that `recall` and `fresh` look at, and sessions that `session_recall` does
DEEP = 100  # results asked for in order to find those sessions

# One search result: the turns that it stands for. A text that was said twice stands for both.
Hit = frozenset[str]


@dataclass(frozen=True, slots=True)
class Response:
    """What a system made of one question."""

    injected: frozenset[str]  # turns that reached the block
    top: Sequence[Hit] = ()  # a search for TOP results
    deep: Sequence[Hit] = ()  # a search for DEEP results


@dataclass(frozen=True, slots=True)
class Answers:
    """What a system made of one conversation."""

    responses: Sequence[Response]  # one for each question
    silences: Sequence[bool]  # for each unrelated prompt, whether the block was empty


@dataclass(slots=True)
class Scores:
    """The observations of each measure, each with the kind of question that gave it."""

    observations: dict[str, list[tuple[str, float]]] = field(default_factory=dict)

    def add(self, measure: str, value: float, kind: str = "") -> None:
        self.observations.setdefault(measure, []).append((kind, float(value)))

    def merge(self, other: "Scores") -> None:
        for measure, observed in other.observations.items():
            self.observations.setdefault(measure, []).extend(observed)

    def values(self, measure: str, kind: str | None = None) -> list[float]:
        return [value for of, value in self.observations.get(measure, ()) if kind in (None, of)]

    def mean(self, measure: str, kind: str | None = None) -> float | None:
        values = self.values(measure, kind)
        return sum(values) / len(values) if values else None

    def kinds(self, measure: str) -> list[str]:
        return sorted({kind for kind, _ in self.observations.get(measure, ())})


def score(
    conversation: Conversation,
    responses: Sequence[Response],
    silences: Iterable[bool] = (),
    superseded: frozenset[str] | None = None,
) -> Scores:
    """Score one response to each question.

    `silences` says for each unrelated prompt whether the block was empty. `superseded` holds the turns
    that the system retired, if it retires any.
    """
    scores = Scores()
    session_of = {turn.id: turn.session for turn in conversation.turns}
    for question, response in zip(conversation.questions, responses, strict=True):
        if not question.evidence:
            continue
        scores.add("injected", share(question, response.injected), question.kind)
        scores.add("recall", share(question, frozenset().union(*response.top)), question.kind)
        scores.add("session_recall", finds_session(question, response.deep, session_of), question.kind)
        if question.stale:
            scores.add("fresh", is_fresh(question, response.top), question.kind)
            scores.add("misled", is_misled(question, response.injected), question.kind)
    for silent in silences:
        scores.add("silent", silent)
    if superseded is not None:
        for turn in current_evidence(conversation):
            scores.add("wrongly_superseded", turn in superseded)
    return scores


def share(question: Question, found: frozenset[str]) -> float:
    return len(question.evidence & found) / len(question.evidence)


def is_fresh(question: Question, top: Sequence[Hit]) -> bool:
    """A current turn is there, above every stale one. The same words said again are current."""
    for hit in top:
        if hit & (question.evidence | question.stale):
            return bool(hit & question.evidence)
    return False


def is_misled(question: Question, injected: frozenset[str]) -> bool:
    return bool(injected & question.stale) and not injected & question.evidence


def finds_session(question: Question, ranking: Sequence[Hit], session_of: dict[str, str]) -> bool:
    """An evidence session is among the first TOP sessions of the ranking."""
    ranked = dict.fromkeys(session_of[turn] for hit in ranking for turn in sorted(hit))
    return not {session_of[turn] for turn in question.evidence}.isdisjoint(list(ranked)[:TOP])


def current_evidence(conversation: Conversation) -> list[str]:
    """Turns that some question needs, and that no question labels as replaced."""
    evidence = frozenset().union(*(question.evidence for question in conversation.questions))
    return sorted(evidence.difference(*(question.stale for question in conversation.questions)))
