"""Showing how far an import is, and stopping it cleanly."""

import signal
import time
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Self, TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from harkback.transfer.report import Report

T = TypeVar("T")

BAR_SECONDS = 0.1
LINE_SECONDS = 5.0  # where there is no terminal to draw a bar on


class ImportProgress:
    """A first Ctrl-C lets the write under way finish. A second one ends the program at once."""

    def __init__(self, report: Report, total_bytes: int) -> None:
        self.interrupted = False
        self._report, self._total = report, max(total_bytes, 1)
        self._console = Console(stderr=True, highlight=False)
        columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
        self._bar = Progress(
            *columns, console=self._console, transient=True, disable=not self._console.is_terminal
        )
        self._task = self._bar.add_task("Importing", total=self._total)

    def __enter__(self) -> Self:
        self._former_handler = signal.signal(signal.SIGINT, self._interrupt)
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()
        signal.signal(signal.SIGINT, self._former_handler)

    def watch(self, items: Iterable[T]) -> Iterator[T]:
        interval = BAR_SECONDS if self._console.is_terminal else LINE_SECONDS
        shown_at = time.monotonic()
        for item in items:
            yield item
            if self.interrupted:
                return
            if time.monotonic() - shown_at >= interval:
                shown_at = time.monotonic()
                self._show()

    def _show(self) -> None:
        counts = f"{self._report.imported:,} new, {self._report.skipped:,} skipped"
        if self._console.is_terminal:
            self._bar.update(self._task, completed=self._report.bytes_read, description=counts)
        else:
            self._console.print(f"{min(self._report.bytes_read / self._total, 1):.0%} read: {counts}")

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        self.interrupted = True
        signal.signal(signal.SIGINT, self._former_handler)
