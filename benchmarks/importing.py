"""How fast `harkback import` stores a history, and in how much memory.

Each history is in Claude Code's format, holds real conversations, and is imported by the real command.
The time runs from its start until it ends and a keyword search has found the last turn. A long
import runs as two processes: the CPU seconds are those of both, and the peak is that of the larger.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import groupby, islice
from pathlib import Path

from benchmarks import arguments, corpus, datasets
from benchmarks.datasets import Turn
from benchmarks.places import scratch_folder
from benchmarks.reporting import print_conditions, print_table, say

HARKBACK = str(Path(sys.executable).with_name("harkback"))
PROJECT = "/home/user/shop"
LAST_TURN = "The last turn of this history mentions a quokka."
TOOL_OUTPUT = "src/shop/orders.py:120:    return total  # one line of what a tool printed\n" * 100
MB = 2**20


def main() -> None:
    parser = arguments.parser("importing", __doc__)
    parser.add_argument("--turns", type=arguments.positive, default=20_000, help="in each history")
    parser.add_argument("--megabytes", type=arguments.positive, default=1024, help="of the large history")
    options = parser.parse_args()

    def said(*names: str) -> list[Turn]:
        conversations = (each for name in names for each in datasets.load(options.data, name, "all"))
        return list(islice(corpus.joined(conversations), options.turns))

    histories = [
        ("Short turns (LoCoMo, MemoryCode)", ("locomo", "memorycode"), 0),
        ("Chat with an assistant (LongMemEval-S)", ("longmemeval_s",), 0),
        ("The same amid tool output", ("longmemeval_s",), options.megabytes),
        ("Long replies with code (BEAM)", ("beam_coding_large", "beam_100k"), 0),
    ]
    rows = [[title, *measure(said(*names), megabytes)] for title, names, megabytes in histories]
    header = ["History", "MB", "Turns", "Memories", "Seconds", "CPU seconds", "Turns a second", "Peak MB"]
    print_conditions()
    print_table("Import", header, rows)


def measure(turns: list[Turn], megabytes: int) -> list[str]:
    with scratch_folder() as scratch:
        history = Path(scratch, "history")
        size = write_history(history, turns, megabytes * MB // len(turns))
        say(f"Importing {len(turns):,} turns from {size / MB:,.0f} MB")
        environ = {"HOME": scratch, "HARKBACK_WARM": "off", "HARKBACK_RETRIEVAL_MODE": "lexical"}
        started = time.perf_counter()
        report, seconds, peak = run(environ, "import", "claude-code", str(history))
        found, more_seconds, _ = run(environ, "search", "quokka", "--agent-id", PROJECT)
        elapsed = time.perf_counter() - started
        [project], _, _ = run(environ, "projects")
    if report["errors"] or LAST_TURN not in [memory["content"] for memory in found]:
        raise RuntimeError(f"the import is incomplete: {report}")
    count = report["imported"] + report["skipped"]
    sizes = [f"{value:,.0f}" for value in (size / MB, count, project["memories"])]
    return [
        *sizes,
        f"{elapsed:.1f}",
        f"{seconds + more_seconds:.1f}",
        f"{count / elapsed:,.0f}",
        f"{peak / MB:.0f}",
    ]


def run(environ: dict[str, str], *command: str):
    """What the command printed, its CPU seconds, and its peak memory in bytes."""
    with subprocess.Popen([HARKBACK, *command, "--json"], stdout=subprocess.PIPE, env=environ) as process:
        printed = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return json.loads(printed), usage.ru_utime + usage.ru_stime, peak


def write_history(folder: Path, turns: list[Turn], bytes_per_turn: int) -> int:
    """One file for each session. Returns their size."""
    folder.mkdir()
    last = Turn("last", "last", max(turn.at for turn in turns) + 1, "user", LAST_TURN)
    size = 0
    for number, (_, session) in enumerate(groupby([*turns, last], key=lambda turn: turn.session)):
        lines = "".join(json.dumps(row) + "\n" for row in rows_of(session, bytes_per_turn))
        size += (folder / f"{number}.jsonl").write_text(lines, encoding="ascii")
    return size


def rows_of(session: Iterable[Turn], bytes_per_turn: int) -> Iterator[dict[str, object]]:
    for turn in session:
        common = {
            "sessionId": turn.session,
            "cwd": PROJECT,
            "timestamp": datetime.fromtimestamp(turn.at, UTC).isoformat(),
        }
        for call in range(-(-bytes_per_turn // len(TOOL_OUTPUT))):
            use = {"type": "tool_use", "name": "Grep", "input": {"pattern": "total"}}
            result = {"type": "tool_result", "content": TOOL_OUTPUT}
            yield common | {"type": "assistant", "message": {"id": f"{turn.id}/{call}", "content": [use]}}
            yield common | {"type": "user", "message": {"content": [result]}}
        message = {"id": turn.id, "content": [{"type": "text", "text": turn.text}]}
        yield common | {"type": turn.role, "uuid": turn.id, "promptId": turn.id, "message": message}


if __name__ == "__main__":
    main()
