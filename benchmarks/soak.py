"""Thousands of turns through the real hook: the warm process's memory and open files should stay flat."""

from itertools import islice
from pathlib import Path

from benchmarks import arguments, corpus
from benchmarks.environments import harkback_environment
from benchmarks.hooks import Home, Timings, home_in
from benchmarks.places import scratch_folder
from benchmarks.reporting import print_conditions, print_table, progress

READINGS = 10
TURNS_PER_SESSION = 25
LONGEST_TEXT = 600  # characters: one passage, or embedding would take most of an hour


def main() -> None:
    parser = arguments.parser("soak", __doc__)
    parser.add_argument(
        "--turns", type=arguments.positive, default=5_000, help="each is a prompt and a reply"
    )
    parser.add_argument(
        "--max-records",
        type=arguments.positive,
        default=2_000,
        help="once the store has stopped growing at this size, any other growth is a leak",
    )
    options = parser.parse_args()
    texts = [turn.text[:LONGEST_TEXT] for turn in islice(corpus.turns(options.data), 2 * options.turns)]
    exchanges = list(zip(texts[0::2], texts[1::2], strict=False))
    rows = []
    with (
        scratch_folder() as scratch,
        home_in(Path(scratch, "home"), harkback_environment(), max_records=options.max_records) as home,
    ):
        home.warm_up()
        first_process, prompts = home.process, Timings()
        for done, (prompt, reply) in enumerate(progress(exchanges, len(exchanges), "Turns"), 1):
            session = f"soak-{done // TURNS_PER_SESSION}"
            prompts.add(*home.hook.prompt(prompt, session, str(done)))
            home.hook.stop(reply, session, str(done))
            if done % max(len(exchanges) // READINGS, 1) == 0:
                rows.append([f"{done:,}", *_reading(home), f"{prompts.median * 1e3:.1f}"])
                prompts = Timings()
        if home.process != first_process:
            raise RuntimeError("the warm process was replaced during the soak, which would hide a leak")
    print_conditions()
    print_table(
        f"The warm process, with a cap of {options.max_records:,} memories",
        ["Turns", "Memories", "Resident, MB", "Open files", "Threads", "Prompt hook, median ms"],
        rows,
    )


def _reading(home: Home) -> list[object]:
    home.settle(0.5)
    with home.service() as service:
        memories = service.status()["record_count"]
    return [f"{memories:,}", f"{home.megabytes:.1f}", home.process.num_fds(), home.process.num_threads()]


if __name__ == "__main__":
    main()
