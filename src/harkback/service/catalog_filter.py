"""Narrowing a catalog down."""

from dataclasses import dataclass
from datetime import date

from harkback.service.catalog import Card, folded, searchable

MOST_WORDS = 8  # each takes a pass over the cards that are left
BATCH = 250  # cards that stay in the processor's cache from one pass to the next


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

    def keep(self, cards: list[Card]) -> list[Card]:
        """A new list, in the same order. Part of a word counts, for a search that is being typed."""
        words, kept = [searchable(word) for word in self.words], []
        for start in range(0, len(cards), BATCH):
            batch = self._by_fields(cards[start : start + BATCH])
            for word in words:
                batch = [card for card in batch if word in card.text]
            kept += batch
        return kept

    def _by_fields(self, cards: list[Card]) -> list[Card]:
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
