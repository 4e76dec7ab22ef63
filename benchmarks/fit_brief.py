"""Fits the brief's three rankers on the real histories: for the state of work, for what lasts, and for notes.

It also fits them without each history, and keeps those weights in `held_out` for `work --held-out`.
"""

import gzip
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import arguments, vector_cache
from benchmarks.reporting import progress
from benchmarks.scorer import load_scorer
from harkback import MemoryService
from harkback.brief import weights
from harkback.brief.notes import Notebook
from harkback.brief.record import Record
from harkback.budget import UNLIMITED
from harkback.core.notebook import Shelf, shelf_of
from harkback.recall.index.table import Array
from harkback.recall.select import Reading

SHIPPED = weights.PATH
MODES = ("hybrid", "lexical")
# A feature counts for a candidate, or with a minus against it. One that the fit turns round is dropped.
FEATURES = {
    "work": """
        -ago -hours -from_end -opens -part turn_keywords prompt_keywords opening_keywords -conversation_rank
        cosine prompt_cosine opening_cosine -user length -turn_length left_to_do -code
        conversation_cosine conversation_length -asks -command -overtaken
    """,
    "lasting": """
        -ago -opens -part keywords turn_keywords -conversation_rank cosine user length -turn_length rule_like
        recurs user.negates objects orders -numbers -code -asks user.wants
        -command -agrees -file -overtaken -assistant_ago
    """,
    "notes": """
        cosine keywords cues source_keywords source_cosine -ago conversations always rule decision -fix
    """,
}
PENALTY = 10.0  # on the square of each weight, for features of unit spread
SAMPLED = 150  # of a conversation's candidates that were not needed
MISLEADING = 10.0  # how many of those a misleading one counts for
STEPS = 12

Fitted = dict[str, dict[str, dict[str, float]]]  # by mode, ranker and feature


@dataclass(frozen=True)
class Candidates:
    """What one ranker had to choose from at the start of one conversation."""

    history: str
    session: str
    mode: str
    ranker: str
    keys: list[str]
    values: Array  # a column for each of its features


@dataclass(frozen=True)
class Examples:
    history: str
    mode: str
    ranker: str
    values: Array
    needed: Array  # how much each counts as needed
    idle: Array  # and as not needed


def hold_out(history: str) -> None:
    """From now on, in this process, the brief uses weights that were not fitted on this history."""
    weights.PATH = _held_out_path(history)
    weights.fitted.cache_clear()


def candidates(
    history: str, session: str, reading: Reading, shelf: Shelf, now: float
) -> Iterator[Candidates]:
    def table(ranker: str, feature: Callable[[str], Array]) -> Array:
        return np.array([feature(name.lstrip("-")) for name in FEATURES[ranker].split()], np.float32).T

    for mode, its in zip(MODES, (reading, replace(reading, encoded=None)), strict=True):
        record = Record(its, now)
        rows = np.flatnonzero(record.past.telling)
        keys = record.index.keys(rows)
        for ranker in ("work", "lasting"):
            yield Candidates(history, session, mode, ranker, keys, table(ranker, record.feature)[rows])
        if shelf.notes:
            values = table("notes", Notebook(shelf.notes, shelf.vectors, its, record).feature)
            yield Candidates(history, session, mode, "notes", [note.key for note in shelf.notes], values)


class Labels:
    """A history's needs and traps. `origins` and `texts` are by key."""

    def __init__(
        self,
        history: Mapping[str, Any],
        origins: Mapping[str, Sequence[str]],
        texts: Mapping[str, str],
        holds: Callable[[str, str, float], bool],
    ) -> None:
        turns = history["turns"]
        self._place = {turn["id"]: place for place, turn in enumerate(turns)}
        self._start = {turn["session"]: self._place[turn["id"]] for turn in reversed(turns)}
        self._origins, self._texts, self._holds = origins, texts, holds
        self._misleads = {trap["turn"]: self._place[trap["from"]] for trap in history["traps"]}
        self._quotes, things = defaultdict(list), defaultdict(list)
        for note in history["notes"]:
            self._quotes[note["turn"]].append(note["quote"])
        for need in history["needs"]:
            things[need["kind"], min(need["want"], key=self._place.__getitem__)].append(need)
        # The scorer counts a thing once, however often it is needed.
        self._needs = defaultdict(list)
        for needs in things.values():
            for need in needs:
                self._needs[turns[self._place[need["prompt"]]]["session"]].append((need, len(needs) ** -0.5))
        self._random = np.random.default_rng(0)

    def examples(self, found: Candidates) -> Examples:
        start, needed = self._start[found.session], np.zeros(len(found.keys))
        origins = [[it for it in self._origins[key] if self._place[it] < start] for key in found.keys]
        for need, weight in self._needs[found.session]:
            if found.ranker == "notes" or (need["kind"] == "handoff") == (found.ranker == "work"):
                wanted = set(need["want"])
                meeting = [
                    place
                    for place, turns in enumerate(origins)
                    for turn in wanted.intersection(turns)
                    if found.ranker == "notes" or self._carries(found.keys[place], turn)
                ]
                needed[meeting] += weight / max(len(meeting), 1) ** 0.5
        misleads = np.array([bool(it) and self._misleads.get(it[-1], start + 1) <= start for it in origins])
        share = min(SAMPLED / len(needed), 1)
        idle = np.where(misleads, MISLEADING, 1) * (self._random.random(len(needed)) < share) / share
        idle *= (needed == 0) | misleads
        kept = needed + idle > 0
        return Examples(found.history, found.mode, found.ranker, found.values[kept], needed[kept], idle[kept])

    def _carries(self, key: str, turn: str) -> bool:
        quotes = self._quotes[turn]
        return not quotes or any(self._holds(self._texts.get(key, ""), quote, 0.5) for quote in quotes)


def examples_of(file: Path, scorer: Any) -> list[Examples]:
    """Replay a history with its notebook, and look at the start of each conversation."""
    history = json.loads(gzip.decompress(file.read_bytes()))
    last = [turn["id"] for turn in history["turns"]].index(history["last_labelled"])
    history["turns"] = [turn | {"tools": []} for turn in history["turns"][: last + 1]]
    found: list[Candidates] = []
    texts: dict[str, str] = {}

    class Onlooker(MemoryService):
        def brief(self, session_id: str, query: str = "") -> str:
            project = self.project
            with project.retriever.reading(query, UNLIMITED, session_id) as reading:
                new = project.ledger.memories(reading.index.row_of.keys() - texts.keys())
                texts.update((key, memory.content) for key, memory in new.items())
                if len(reading.index):
                    shelf = shelf_of(project, UNLIMITED)
                    found.extend(candidates(history["id"], session_id, reading, shelf, project.clock()))
            return ""

        def assemble(self, query: str, session_id: str | None = None, turn_id: str | None = None) -> str:
            return ""

    with patch.object(scorer, "MemoryService", Onlooker):
        origins, *_ = scorer.replay(history, True, "hybrid")
    labels = Labels(history, origins, texts, scorer.holds)
    return [labels.examples(each) for each in found if each.keys]


def fit(examples: Sequence[Examples]) -> Fitted:
    return {
        mode: {
            ranker: _logistic(
                [it for it in examples if (it.mode, it.ranker) == (mode, ranker)], names.split()
            )
            for ranker, names in FEATURES.items()
        }
        for mode in MODES
    }


def _logistic(examples: Sequence[Examples], names: Sequence[str]) -> dict[str, float]:
    """Newton's method, again without any feature whose weight has the wrong sign."""
    values, needed, idle = map(
        np.concatenate, zip(*((it.values, it.needed, it.idle) for it in examples), strict=True)
    )
    penalty = np.append(PENALTY * values.var(axis=0), 0)
    values, counts = np.column_stack((values, np.ones(len(values)))), needed + idle
    signs = np.array([-1 if name.startswith("-") else 1 for name in names] + [0])
    kept, found = (penalty > 0) | (signs == 0), np.zeros(len(signs))
    found[-1] = np.log(needed.sum() / idle.sum())
    while True:
        x = values[:, kept]
        for _ in range(STEPS):
            chance = 0.5 + 0.5 * np.tanh(x @ found[kept] / 2)
            curvature = (x.T * (counts * chance * (1 - chance))) @ x + np.diag(penalty[kept])
            step = np.linalg.solve(curvature, (counts * chance - needed) @ x + (penalty * found)[kept])
            found[kept] -= step / max(np.abs(x @ step).max() / 4, 1)
        if not (wrong := kept & (found * signs < 0)).any():
            named = zip([*(name.lstrip("-") for name in names), "bias"], found.tolist(), kept, strict=True)
            return {name: round(weight, 3) for name, weight, is_kept in named if is_kept}
        kept &= ~wrong


def write(examples: Sequence[Examples]) -> None:
    for history in {it.history for it in examples}:
        text = _as_text(fit([it for it in examples if it.history != history]))
        _held_out_path(history).write_text(text)
    SHIPPED.write_text(_as_text(fit(examples)))


def _as_text(fitted: Fitted) -> str:
    return json.dumps(fitted, indent=2) + "\n"


def _held_out_path(history: str) -> Path:
    return Path(__file__).with_name("held_out") / f"brief-{history}.json"


def main() -> None:
    parser = arguments.parser("fit_brief", __doc__)
    parser.add_argument("--write", action="store_true", help="replace the package's brief/weights.json")
    options = parser.parse_args()
    vector_cache.install()
    scorer, files = load_scorer(options.data), sorted((options.data / "work").glob("*.json.gz"))
    examples = [
        it for file in progress(iter(files), len(files), "histories") for it in examples_of(file, scorer)
    ]
    if options.write:
        write(examples)
    else:
        print(_as_text(fit(examples)), end="")


if __name__ == "__main__":
    main()
