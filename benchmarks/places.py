"""Where the benchmarks keep what is slow to make. None of it is in the repository."""

import os
import tempfile
from pathlib import Path

import platformdirs

REPOSITORY = Path(__file__).resolve().parent.parent


def cache_folder(name: str) -> Path:
    root = os.environ.get("BENCHMARK_CACHE") or platformdirs.user_cache_dir("harkback-benchmarks")
    folder = Path(root, name)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def scratch_folder(*, in_memory: bool = False) -> tempfile.TemporaryDirectory[str]:
    """`in_memory` spares a wait for the disk at each write. It is for work that is not timed."""
    shared_memory = "/dev/shm" if in_memory and os.access("/dev/shm", os.W_OK) else None
    return tempfile.TemporaryDirectory(prefix="harkback-bench-", dir=shared_memory)
