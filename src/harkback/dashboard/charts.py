"""What to draw, as plain data. `static/charts.js` draws it, and the same data makes each chart's table."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from harkback.dashboard.formats import share


@dataclass(frozen=True, slots=True)
class Series:
    name: str
    colour: str  # the name of a CSS variable
    values: Sequence[float | None]
    notes: Sequence[str]  # each value in words
    faint: Sequence[bool] = ()  # values that rest on too little

    @classmethod
    def of_counts(cls, name: str, colour: str, counts: Sequence[int]) -> Self:
        return cls(name, colour, counts, [f"{count:,}" for count in counts])

    @classmethod
    def of_shares(cls, name: str, colour: str, pairs: Iterable[tuple[int, int]], enough: int) -> Self:
        """From parts and their wholes."""
        pairs = list(pairs)
        return cls(
            name,
            colour,
            [round(100 * part / whole, 1) if whole else None for part, whole in pairs],
            [share(part, whole) for part, whole in pairs],
            [0 < whole < enough for _, whole in pairs],
        )


@dataclass(frozen=True, slots=True)
class Chart:
    kind: Literal["bars", "stacked", "lines", "areas"]
    axis: str  # what the labels are
    labels: Sequence[str]
    series: Sequence[Series]
    unit: str = ""

    @property
    def data(self) -> dict[str, Any]:
        return asdict(self)
