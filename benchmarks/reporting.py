"""Results as Markdown on standard output, and progress on standard error."""

import os
import platform
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import TypeVar

import psutil

from harkback import __version__

T = TypeVar("T")

PROGRESS_SECONDS = 5.0


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)


def share(value: float | None) -> str:
    """Blank where there was nothing to measure."""
    return "" if value is None else f"{value:.3f}"


def print_conditions() -> None:
    """Other work on the machine inflates every time, so the load is part of the result."""
    software = f"Harkback {__version__}, Python {platform.python_version()}, {platform.system()}"
    machine = f"{platform.machine()}, {os.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f}"
    print(f"{software} {machine}, {datetime.now(UTC):%Y-%m-%d}\n", flush=True)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def progress(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    """A line every few seconds, which reads as well in a log as in a terminal."""
    start = said = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if now - said >= PROGRESS_SECONDS or done == total:
            say(f"{label}: {done:,} of {total:,}, {now - start:.0f} s")
            said = now
