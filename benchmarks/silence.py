"""How often unrelated prompts get silence as a store grows, and whether related ones still get an answer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from benchmarks import arguments, corpus, datasets, vector_cache
from benchmarks.contestants import HARKBACK, WITHOUT_MODEL, Results
from benchmarks.datasets import TITLES, Part
from benchmarks.measures import Scores
from benchmarks.parallel import run_all
from benchmarks.places import scratch_folder
from benchmarks.replay import ask, check, config_in
from benchmarks.reporting import print_conditions, print_table, share
from harkback import MemoryService

SIZES = (10, 1_000, 100_000)
LARGEST_OF_ONE_SET = 1_000  # larger stores mix the sets
STORES_PER_SET = 5
RELATED_PROMPTS = 200
MEASURES = {"silent": "Silent", "no_notes": "Silent but for rules", "answered": "Answered"}
NOTE = "\n- ["  # how a memory's line begins, and no rule's


def main() -> None:
    parser = arguments.parser("silence", __doc__)
    parser.add_argument("--sizes", nargs="+", type=arguments.positive, default=SIZES)
    arguments.add_part(parser)
    parser.add_argument(
        "--rebuild", action="store_true", help="do not use the large stores of an earlier run"
    )
    parser.add_argument(
        "--embed-up-to",
        type=arguments.positive,
        default=max(SIZES),
        metavar="SIZE",
        help="a mixed store of more memories is measured without the model only",
    )
    arguments.add_jobs(parser)
    options = parser.parse_args()

    stores = []
    for size in sorted(options.sizes, reverse=True):  # the slowest job starts first
        if size > LARGEST_OF_ONE_SET:
            job = partial(
                mixed, options.data, options.part, size, options.rebuild, size <= options.embed_up_to
            )
            stores.append(((size, "All sets"), job))
            continue
        for name in datasets.NAMES:
            for first in range(len(datasets.files(options.data, name, options.part, STORES_PER_SET))):
                stores.append(
                    ((size, TITLES[name]), partial(of_one_set, options.data, options.part, size, name, first))
                )

    table: dict[tuple[int, str], Results] = defaultdict(lambda: defaultdict(Scores))
    results = run_all([job for _, job in stores], options.jobs, "Stores")
    for (row, _), result in zip(stores, results, strict=True):
        for system, scores in result.items():
            table[row][system].merge(scores)

    print_conditions()
    columns = [(system, measure) for system in (HARKBACK, WITHOUT_MODEL) for measure in MEASURES]
    print_table(
        f"Silence by size of store (part: {options.part})",
        [
            "Memories",
            "From",
            "Unrelated, n",
            "Related, n",
            *MEASURES.values(),
            *(f"{title}, no model" for title in MEASURES.values()),
        ],
        (
            [
                f"{size:,}",
                source,
                *(len(row[WITHOUT_MODEL].values(measure)) for measure in ("silent", "answered")),
                *(share(row[system].mean(measure)) for system, measure in columns),
            ]
            for (size, source), row in sorted(table.items(), key=lambda item: item[0][0])
        ),
    )


def of_one_set(data: Path, part: Part, size: int, name: str, first: int) -> Results:
    """The store starts at a conversation's earliest evidence, so that even ten memories answer something."""
    vector_cache.install()
    paths = datasets.files(data, name, part, datasets.standard_limit(name, part))
    opening, others = datasets.read(paths[first]), map(datasets.read, paths[first + 1 :] + paths[:first])
    evidence = frozenset().union(*(question.evidence for question in opening.questions))
    start = next((index for index, turn in enumerate(opening.turns) if turn.id in evidence), 0)
    said = chain(opening.turns[start:], opening.turns[:start], corpus.joined(others))
    with (
        scratch_folder(in_memory=True) as home,
        MemoryService(config_in(home, retrieval_mode="hybrid")) as service,
    ):
        stored = corpus.fill(service, size, said)
        related = [q.text for q in opening.questions if any(stored.get(turn) for turn in q.evidence)]
        return _measure(service, datasets.unrelated_prompts(data, part), related[:RELATED_PROMPTS])


def mixed(data: Path, part: Part, size: int, rebuild: bool, model: bool) -> Results:
    with scratch_folder(in_memory=True) as home:
        corpus.copy_store(data, size, Path(home), rebuild=rebuild, embedded=size if model else 0)
        with MemoryService(config_in(home, retrieval_mode="hybrid" if model else "lexical")) as service:
            related = corpus.questions(data, size)[:RELATED_PROMPTS]
            return _measure(service, datasets.unrelated_prompts(data, part), related)


def _measure(service: MemoryService, unrelated: Sequence[str], related: Sequence[str]) -> Results:
    scores = Scores()
    for prompt in unrelated:
        block = ask(service, prompt)
        scores.add("silent", not block)
        scores.add("no_notes", NOTE not in block)
    for prompt in related:
        scores.add("answered", bool(ask(service, prompt)))
    check(service)
    if service.config.retrieval_mode == "lexical":
        return {WITHOUT_MODEL: scores}
    with MemoryService(replace(service.config, retrieval_mode="lexical")) as lexical:
        return {HARKBACK: scores} | _measure(lexical, unrelated, related)


if __name__ == "__main__":
    main()
