"""Narrowing a catalog down."""

from dataclasses import dataclass
from datetime import date

from harkback.service.catalog import Card, folded

MOST_WORDS = 8  # each takes a pass over the cards that are left


@dataclass(frozen=True, slots=True, kw_only=True)
class Filter:
    """An empty field lets everything through. The days are those on which a text was last said."""

    query: str = ""
    role: str = ""
    tier: str = ""
    author: str = ""
    tag: str = ""
    since: date | None = None
    until: date | None = None
    rule: bool = False
    pinned: bool = False
    superseded: bool = False

    @property
    def words(self) -> list[str]:
        """The longest first, since it is likely to leave the fewest cards."""
        return sorted(dict.fromkeys(folded(self.query).split()), key=len, reverse=True)[:MOST_WORDS]

    def by_fields(self, cards: list[Card]) -> list[Card]:
        if self.rule:
            cards = [card for card in cards if card.rule]
        if self.pinned:
            cards = [card for card in cards if card.pinned]
        if self.superseded:
            cards = [card for card in cards if card.superseded]
        if self.since or self.until:
            since, until = self.since or date.min, self.until or date.max
            cards = [card for card in cards if since <= card.last_day <= until]
        if self.tag:
            cards = [card for card in cards if self.tag in card.tags]
        if self.tier:
            cards = [card for card in cards if card.tier == self.tier]
        if self.role:
            cards = [card for card in cards if card.role == self.role]
        if self.author:
            cards = [card for card in cards if card.author == self.author]
        return cards

    def by_words(self, cards: list[Card]) -> list[Card]:
        """Part of a word counts, so that there is an answer while it is being typed."""
        for word in self.words:
            cards = [card for card in cards if word in card.text]
        return cards
