"""A prompt, read as a query. Nothing here depends on what is stored."""

import re
from dataclasses import dataclass

from harkback.intake.acknowledgements import is_acknowledgement
from harkback.language import moves
from harkback.recall import tuning
from harkback.recall.query.dates import Period, period_in
from harkback.recall.query.focus import focus_of
from harkback.recall.vocabulary import COMMON, FRAMING, RECAP, ROUTINE
from harkback.text.terms import is_unspaced, term_id, terms, terms_of_word, words
from harkback.text.wordlists import phrases

# It wants a value that has since been replaced.
_PAST = phrases(r"""
    previously|originally|formerly|initially|used to|use to be|at first|in the past|back then|history of
    (?:was|were|did|had)\b.{0,80}\b(?:before|earlier|prior to)|changed? from
    (?:switch|move|migrate)d? (?:away )?from
    (?:what|which|who|where)\b.{0,40}\b(?:previous|former|original|old|earlier|prior)
    (?:when|why|how) (?:did|has|have|was)\b.{0,60}\b(?:chang|switch|mov|migrat|renam|replac|drop|stop)\w*
""")
_ASSISTANT_SAID = re.compile(
    r"\b(?:did you|you (?:\w+ )?(?:\w{2,}ed|said|told|gave|wrote|made|found|came up)(?<!need)"
    r"|your (?:\w+ )?(?:advice|answer|suggestion|recommendation|explanation)s?"
    r"|(?:our|the) (?:previous|last|earlier) (?:chat|conversation))\b"
)
_OWN_STORY = re.compile(r"\b(?:(?:did|have|had|was|am) i|i (?:\w+ed|have|had|was|said)|i['’](?:m|ve)|my)\b")
_WHEN = re.compile(
    r"\b(?:^when|when (?:did|was|is|will|do|does)|how long|(?:what|which) (?:time|date|day|month|year))\b"
)
_ADVICE = re.compile(
    r"\b(?:suggest(?:ions?)?|recommend(?:ations?)?|advice|tips?|ideas?|should"
    r"|(?:can|could) (?:you|i)|how do i)\b"
)
_PRESENT = re.compile(r"\b(?:currently|these days|nowadays)\b")
_SUMMARY = re.compile(r"\b(?:summar|recap|overview)")
_WE = re.compile(r"\b(?:we|our|us)\b")
_NAME = re.compile(r"(?<=\w )[A-Z]\w+")
_POINTING = re.compile(r"\b(?:this|these|here)\b|^\w+ (?:it|that)\b")
_RECALLS = re.compile(
    r"\b(?:remind me|(?:you|can['’]?t|don['’]?t) (?:\w+ )?(?:remember|recall)|i forg[eo]t (?:wh|how))"
)
_EARLIER = re.compile(
    r"\b(?:last (?:time|session)|the other day|earlier|previous(?:ly)?|ago|before\?|over time"
    r"|(?:our|my) (?:\w+ )?(?:conversation|chat|session|discussion)s?"
    r"|(?:we|you|i) (?:\w+ )?(?:decided|agreed|discussed|settled|chose|said|mentioned|told|talked)"
    r"|(?:what|why|when|where|which|who|how)\b[^.?!]{0,40}?\b(?:did|was|were|had)"
    r"|(?:did|have|had)(?:n['’]?t)? (?:i|we))(?!\w)"
)
_OPEN_QUESTION = re.compile(r"(?:^|[.,:;?!] )(?:\w+ )?(?:what|when|where|which|who|why|how)\b")
_PROPOSES = re.compile(r"\b(?:(?:can|could|should|shall) we|we (?:should|need|can|could)|let['’]?s|maybe)\b")
_DEICTIC = re.compile(r"\b(?:this|these|those|here|now|it|them|above|still|all)\b")
_CHOICE = re.compile(r"\s*(?:\d\d?|/[\w:-]+)[.)]?\s*")  # from a numbered list, or of a slash command
_HOW_MANY = re.compile(r"\bhow (?:many|much|long|often|old)\b")
_QUESTION = re.compile(r"[?？]|^(?:what|when|where|which|who|why|how|remind|tell me|summari[sz]e|recap)\b")
_FOLLOW_UP = re.compile(
    r"^(?:(?:ok|okay|so|thanks)\W{1,3})?(?:and|but|or|also|same|(?:what|how) about)\b"
    r"|\b(?:it|its|that|there|them)\b"
)
_IDENTIFIER = re.compile(
    r"[a-z][A-Z][a-z]|\w_\w|[a-zA-Z]-?\d\d|\d[a-zA-Z]+\d|^(?!19\d\d$|20\d\d$)\d{3,}[1-9]$"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    text: str  # the informative part of the prompt
    weights: dict[int, float]  # by term id, in the order of the text
    sentences: list[list[int]]  # the terms of each sentence of `text`
    identifiers: frozenset[int]  # terms that name one thing exactly
    names: frozenset[int]  # terms with a capital in mid-sentence
    fragments: frozenset[int]  # pairs of characters of an unspaced script, which may straddle two words
    period: Period | None
    is_recap: bool  # it asks what happened in the period, whatever that was
    is_question: bool
    is_follow_up: bool  # it leans on the prompt before it
    is_small_talk: bool
    about_assistant: bool  # it asks what the assistant said
    about_user: bool
    about_team: bool
    about_past: bool
    asks_summary: bool
    asks_advice: bool
    points_at_screen: bool  # "this file", "fix it"
    looks_back: bool  # it asks what was once said or done
    is_open_question: bool  # not one for yes or no
    proposes: bool
    reports_problem: bool
    pointers: int  # words such as "this" and "here"
    characters: int
    asks_when: bool
    asks_amount: bool

    @property
    def asks(self) -> bool:
        """Most prompts at work do not: they order, or report."""
        return self.is_question or self.looks_back or self.asks_summary

    @property
    def is_chore(self) -> bool:
        """It has only routine words, as "commit and push" does."""
        return self.weights.keys() <= ROUTINE


def read_query(prompt: str, now: float) -> Query:
    focus = focus_of(prompt)
    text = " ".join(focus.sentences)
    lowered = text.lower()
    period = period_in(text, now)
    dating = set(map(term_id, terms(period.phrase))) if period else set()
    sentences = [list(map(term_id, terms(sentence))) for sentence in focus.sentences]
    weights = {
        term: tuning.DATE_TERM if term in dating else prior_weight(term)
        for sentence in sentences
        for term in sentence
    }
    is_question = bool(_QUESTION.search(lowered))
    is_open = bool(_OPEN_QUESTION.search(lowered))
    is_recap = bool(period) and is_question and weights.keys() - dating <= RECAP
    about_past = bool(_PAST.search(text)) and not _PRESENT.search(lowered)
    is_short = len(weights) <= tuning.FOLLOW_UP_TERMS and (about_past or not weights.keys() <= ROUTINE)
    identifiers = _identifiers(f"{text}\n{focus.rest}")
    for term in [*sorted(identifiers), *map(term_id, terms(focus.rest))]:
        if len(weights) < tuning.QUERY_TERMS:
            weights.setdefault(term, tuning.PASTED_TERM * prior_weight(term))
    return Query(
        text=text,
        weights=weights,
        sentences=[sentence for sentence in sentences if sentence],
        identifiers=identifiers,
        names=frozenset(map(term_id, terms(" ".join(_NAME.findall(text))))),
        fragments=frozenset(term_id(term) for term in terms(text) if len(term) > 1 and is_unspaced(term)),
        period=period,
        is_recap=is_recap,
        is_question=is_question,
        is_follow_up=is_short and bool(_FOLLOW_UP.search(lowered)),
        is_small_talk=not weights or is_acknowledgement(prompt) or bool(_CHOICE.fullmatch(prompt)),
        about_assistant=bool(_ASSISTANT_SAID.search(lowered)),
        about_user=bool(_OWN_STORY.search(lowered)),
        about_team=bool(_WE.search(lowered)),
        asks_summary=bool(_SUMMARY.search(lowered)),
        about_past=about_past,
        asks_advice=bool(_ADVICE.search(lowered)),
        points_at_screen=bool(_POINTING.search(lowered)),
        looks_back=is_recap
        or bool(_RECALLS.search(lowered) or ((is_question or is_open) and _EARLIER.search(lowered))),
        is_open_question=is_open,
        proposes=bool(_PROPOSES.search(lowered)),
        reports_problem=moves.reports_problem(text),
        pointers=len(_DEICTIC.findall(lowered)),
        characters=len(prompt),
        asks_when=bool(_WHEN.search(lowered)),
        asks_amount=bool(_HOW_MANY.search(lowered)),
    )


def prior_weight(term: int) -> float:
    """How much a term can mean, before the store says how rare it is."""
    return tuning.FRAMING_TERM if term in FRAMING else tuning.COMMON_TERM if term in COMMON else 1.0


def _identifiers(text: str) -> frozenset[int]:
    """The last term of a word is the word as a whole."""
    named = (terms_of_word(word) for word in set(words(text)) if _IDENTIFIER.search(word))
    return frozenset(term_id(its_terms[-1]) for its_terms in named if its_terms)
