"""Jobs spread over the machine's cores."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from benchmarks.reporting import progress

T = TypeVar("T")


def run_all(jobs: Sequence[Callable[[], T]], workers: int, label: str) -> Iterator[T]:
    """Each job's result, in order. The first failure cancels the jobs that have not started."""
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
    try:
        futures = [pool.submit(job) for job in jobs]
        yield from progress((future.result() for future in futures), len(futures), label)
    finally:
        pool.shutdown(cancel_futures=True)
