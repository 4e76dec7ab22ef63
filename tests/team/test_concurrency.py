"""Many processes on one project, on both stores."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from harkback import MemoryLifecycle
from tests.team import worker
from tests.team.machines import times_said

EACH = 12


@pytest.fixture
def together(machine, either):
    """Starts a worker for each list of arguments, each on its own machine, and lets all go at once."""

    def start(*jobs):
        workers = []
        for n, job in enumerate(jobs):
            process = subprocess.Popen(
                [sys.executable, worker.__file__, *map(str, job)],
                env=os.environ | machine(f"worker-{n}", either.url).variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            workers.append(running.enter_context(process))
            running.callback(process.kill)
        assert [process.stdout.readline() for process in workers] == ["ready\n"] * len(jobs)
        for process in workers:
            print(file=process.stdin, flush=True)
        return workers

    with ExitStack() as running:
        yield start


def results(process):
    words = process.stdout.read().split()
    assert process.wait() == 0
    return words


def test_sixteen_writers_of_which_one_is_killed_while_two_tick(machine, either, together):
    ana = machine("ana", either.url)
    ana.capture("The first parcel went to the old depot.")
    assert ana.search("parcel")  # so that her index has to follow the log
    victim, *others = together(
        ("write", 0, 0), *(("write", n, EACH) for n in range(1, 16)), ["tick"], ["tick"]
    )
    acknowledged = [key for _ in range(5) for key in victim.stdout.readline().split()]
    victim.kill()
    acknowledged += victim.stdout.read().split()
    acknowledged += [key for process in others[:15] for key in results(process)]
    promoted = sum(int(count) for process in others[15:] for count in results(process))

    assert len(acknowledged) > EACH
    assert all(map(ana.get, acknowledged))
    for n in range(16):  # a write that found the store too busy is still in its machine's spool
        assert machine(f"worker-{n}", either.url).status()["spooled"] == 0
    stored = times_said(ana)
    assert stored.pop(worker.REFRAIN) == 16
    assert set(stored.values()) == {1}
    assert sum("p0x" not in text for text in stored) == 15 * EACH + 1
    assert ana.status()["record_count"] == len(stored) + 1
    for text in stored:
        assert text in [result["content"] for result in ana.search(text)]
    # Each memory is promoted by exactly one tick.
    promoted += MemoryLifecycle(ana, should_promote=lambda record, _: "semantic").tick()["promoted"]
    assert promoted == len(stored) + 1


def test_exactly_one_of_many_callers_claims_a_pending_turn(machine, either, together):
    ana = machine("ana", either.url)
    (key,) = ana.capture("The staging gateway listens on port 8443.")
    assert key in ana.assemble("Which port does the staging gateway listen on?", "shared", "turn")
    claims = [count for process in together(*[["claim"]] * 8) for count in results(process)]
    assert sorted(claims) == ["0"] * 7 + ["1"]
    assert ana.get(key).evidence_count == 1
    assert ana.status()["counters"]["pending_miss"] == 7
