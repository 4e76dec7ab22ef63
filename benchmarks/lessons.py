"""Replays the tool calls of real coding histories, and prints a seeded sample of the lessons, for reading."""

import argparse
import gzip
import json
import random
import re
import statistics
import time
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

from benchmarks.places import scratch_folder
from harkback import MemoryConfig, MemoryService

_FOLDER = re.compile(r"/(?:Users|home)/[^\s\"']+")


def replay(history: dict[str, Any]) -> tuple[list[str], list[str], list[float]]:
    """Return the lessons that were ever stored, each call's block, and the seconds of each silent call."""
    now, blocks, seconds = 0.0, [], []
    root = _root_of(history)
    with scratch_folder(in_memory=True) as home:
        checkout = Path(home, "checkout")
        checkout.mkdir()
        settings = {"HARKBACK_HOME": home, "HARKBACK_AGENT_ID": "work", "HARKBACK_RETRIEVAL_MODE": "lexical"}
        with MemoryService(MemoryConfig.from_env(settings, checkout), clock=lambda: now) as service:
            for turn in history["turns"]:
                now = max(now, datetime.fromisoformat(turn["at"]).timestamp())
                for call in turn["tools"]:
                    text, error = (
                        part and re.sub(rf"{re.escape(root)}(?![\w-])", str(checkout), part)
                        for part in (call["input"], call.get("error"))
                    )
                    started = time.perf_counter()
                    blocks.append(service.observe_tool(call["name"], text, turn["session"], error=error))
                    if not blocks[-1]:
                        seconds.append(time.perf_counter() - started)
            if failures := service.log_tail():
                raise RuntimeError(failures)
            kept = [entry.memory for page in service.project.ledger.pages() for entry in page]
            return [memory.content for memory in kept if memory], blocks, seconds


def _root_of(history: dict[str, Any]) -> str:
    """Guess the checkout's path: the deepest folder that holds half of all the paths that were named."""
    paths = [
        path for turn in history["turns"] for call in turn["tools"] for path in _FOLDER.findall(call["input"])
    ]
    folders = Counter(str(folder) for path in paths for folder in Path(path).parents)
    return max(
        (folder for folder, count in folders.items() if 2 * count >= len(paths)), key=len, default="/none"
    )


def main() -> None:
    arguments = argparse.ArgumentParser("python -m benchmarks lessons", description=__doc__)
    arguments.add_argument(
        "--data", required=True, type=Path, metavar="FOLDER", help="it holds work/*.json.gz"
    )
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--count", type=int, default=50)
    options = arguments.parse_args()
    if not (files := sorted(options.data.glob("work/*.json.gz"))):
        arguments.error(f"{options.data} has no work/*.json.gz; see docs/benchmarks.md")
    lessons, blocks, seconds = [], [], []
    for file in files:
        learnt, shown, times = replay(json.loads(gzip.decompress(file.read_bytes())))
        lessons += [
            f"{file.name.partition('.')[0]}, given {sum(lesson in block for block in shown)} times: {lesson}"
            for lesson in learnt
        ]
        blocks += shown
        seconds += times
    sample = random.Random(options.seed).sample(lessons, min(options.count, len(lessons)))
    for number, lesson in enumerate(sample, 1):
        print(f"{number}. {lesson}")
    print(f"\n{len(lessons)} lessons from {len(blocks):,} calls; {sum(map(bool, blocks))} were answered")
    median, longest = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(f"A silent call: median {median:.2f} ms, longest {longest:.0f} ms")


if __name__ == "__main__":
    main()
