import random
import shutil

import pytest

from harkback import MemoryConfig, MemoryLifecycle
from tests.faults import victims
from tests.support.running import block_of, prompt, run_hook, stop

FACT, QUESTION = "The staging API listens on port 8443.", "Which port does the staging API use?"
YEAR = 365 * 86_400


@pytest.mark.parametrize("room", [0, 2_000, 40_000])
def test_a_full_disk_blocks_no_prompt_and_damages_nothing(cli, survivors, room):
    """No file may grow past `room` bytes: 2,000 leaves room for the spool, 40,000 for part of a write."""
    cli("remember", FACT)
    said = [f"Queue q{number}x is drained by worker w{number}x." for number in range(6)]
    for number, text in enumerate(said):
        payload = (stop if number % 2 else prompt)(text, turn=f"t{number // 2}")
        assert victims.run("hook", payload=payload, largest_file=room)[0] == 0
    assert set(survivors()) == ({FACT, *said} if room else {FACT})
    assert FACT in block_of(run_hook(prompt(QUESTION, "later")))


@pytest.mark.parametrize("damage", ["deleted", "emptied", "cut", "scrambled"])
def test_a_damaged_index_is_rebuilt(cli, survivors, damage):
    cli("remember", FACT)
    cli("reindex")
    folder = MemoryConfig().index_folder
    (snapshot,) = [path for path in folder.rglob("*") if path.is_file()]
    data = snapshot.read_bytes()
    half = len(data) // 2
    if damage == "deleted":
        shutil.rmtree(folder)
    else:
        noise = data[:half] + random.Random(0).randbytes(64) + data[half + 64 :]
        snapshot.write_bytes({"emptied": b"", "cut": data[:half], "scrambled": noise}[damage])
    assert FACT in block_of(run_hook(prompt(QUESTION)))
    assert set(survivors()) == {FACT, QUESTION}


@pytest.mark.parametrize("jump", [-30 * YEAR, -3600, 3600, 30 * YEAR])
def test_a_clock_that_jumps_loses_nothing(lexical, clock, jump):
    (key,) = lexical.capture(FACT, "first", role="user")
    for step, leap in enumerate((jump, -jump)):
        clock.advance(leap)
        assert FACT in lexical.assemble(QUESTION, f"s{step}", "t")
        assert lexical.feedback(f"s{step}", "used", "t") == 1
        assert lexical.capture(f"Worker w{step}x drains the queue.", f"s{step}")
        assert MemoryLifecycle(lexical).tick()["forgotten"] == 0
    assert (lexical.get(key).access_count, lexical.status()["record_count"], lexical.log_tail()) == (2, 3, [])
