"""What a prompt costs the cold hook as it grows, up to the payload's limit and past it."""

import argparse
import json
import resource
import subprocess
from collections.abc import Callable
from itertools import count, islice
from pathlib import Path

from benchmarks.environments import bare_variables, harkback_environment
from benchmarks.places import scratch_folder
from benchmarks.replay import variables_for
from benchmarks.reporting import print_conditions, print_table
from tests.support import running

SIZES = (10_000, 100_000, 1_000_000, 10_000_000, 100_000_000)
MOST_BYTES, MOST_SECONDS = 1 << 30, 60
SHAPES: dict[str, Callable[[int], str]] = {
    "Statements": lambda n: f"Always drain queue {n} first, since its port is now {n % 997}. ",
    "A log": lambda n: f"2026-03-02T09:14:07Z ERROR worker-{n} token={n:x} failed at app.py:{n % 997}\n",
    "One word": lambda n: "abcdefghij" * 6,
    "Unclosed tags and quotes": lambda n: '<harkback-memory> "password": " ``` -----BEGIN (((( ' * 2,
}


def main() -> None:
    argparse.ArgumentParser("python -m benchmarks limits", description=__doc__).parse_args()
    hook = harkback_environment() / "bin" / "harkback-hook"
    print_conditions()
    print_table(
        "CPU seconds and peak memory of the cold hook, keywords only",
        ["Prompt", *(f"{size:,} bytes" for size in SIZES)],
        ([name, *(_cost(hook, _text(piece, size)) for size in SIZES)] for name, piece in SHAPES.items()),
    )


def _text(piece: Callable[[int], str], size: int) -> str:
    return "".join(map(piece, islice(count(), size // len(piece(0)) + 1)))[:size]


def _cost(hook: Path, text: str) -> str:
    with scratch_folder() as home:
        payload, usage = Path(home, "payload.json"), Path(home, "usage")
        payload.write_text(json.dumps(running.prompt(text, cwd=home)))
        settings = variables_for(home, warm="off", retrieval_mode="lexical", deadline=MOST_SECONDS)
        with payload.open() as stdin:
            # Through GNU time, since a child's peak memory would count that of the process which forked it.
            command = ["time", "--format", "%U %S %M", "--output", usage, hook]
            environ = bare_variables(home) | settings | {"OPENBLAS_NUM_THREADS": "1"}
            subprocess.run(
                command, stdin=stdin, stdout=subprocess.DEVNULL, env=environ, preexec_fn=_cap, check=True
            )
        user, system, kilobytes = map(float, usage.read_text().split())
        log = Path(home, "failures.log")
        failures = log.read_text() if log.exists() else ""
        if failures and "was refused" not in failures:
            raise RuntimeError(f"Harkback failed: {failures}")
        return f"{user + system:.1f} s, {kilobytes / 1000:.0f} MB{', refused' if failures else ''}"


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))


if __name__ == "__main__":
    main()
