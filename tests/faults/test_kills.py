"""SIGKILL at 200 seeded moments. Each is drawn from the time that the same work takes undisturbed."""

import os
import random
import signal
import threading
import time
from itertools import count, islice

from harkback import MemoryLifecycle, MemoryService
from harkback.hook import control
from tests.faults import victims
from tests.support.running import prompt, stop, wait_until
from tests.transfer.histories import write_history

DAY = 86_400


def fact(number):
    return f"Queue q{number}x is drained by worker w{number}x."


def turn(number):
    return (stop if number % 2 else prompt)(fact(number), f"s{number // 6}", f"t{number // 2}")


class Killer:
    def __init__(self, seed, usual_seconds):
        self.chance, self.usual_seconds, self.kills = random.Random(seed), usual_seconds, 0

    def run(self, *command, payload=None):
        """Whether the kill came in time."""
        moment = self.chance.uniform(0, 1.3 * self.usual_seconds)
        code, seconds = victims.run(*command, payload=payload, kill_after=moment)
        assert code in (0, -signal.SIGKILL)
        if code:
            self.kills += 1
        else:  # a time that was taken on a busy machine must not make every later kill too late
            self.usual_seconds = (self.usual_seconds + seconds) / 2
        return bool(code)


def test_the_hook(survivors):
    killer, killed = Killer(1, victims.run("hook", payload=turn(1000))[1]), []
    while killer.kills < 90:
        killed.append(killer.run("hook", payload=turn(len(killed))))
        if len(killed) % 10 == 0:
            assert victims.run("hook", payload=turn(2000 + len(killed)))[0] == 0
            assert fact(2000 + len(killed)) in survivors()
    stored = survivors()
    assert {fact(number) for number, cut_short in enumerate(killed) if not cut_short} <= set(stored)
    assert {len(memory.occurrences) for memory in stored.values()} == {1}


def test_the_warm_process(survivors, home, monkeypatch):
    monkeypatch.setenv("HARKBACK_WARM", "on")
    chance, said = random.Random(2), 0
    try:
        for _ in range(30):
            (home / "warm.sock").unlink(missing_ok=True)
            victims.run("hook", payload=turn(said))
            wait_until((home / "warm.sock").exists)
            pid = control.running(home)
            killer = threading.Timer(chance.uniform(0, 0.25), os.kill, (pid, signal.SIGKILL))
            killer.start()
            said += 1
            while killer.is_alive():
                assert victims.run("hook", payload=turn(said))[0] == 0
                said += 1
            control.stop(home)
    finally:
        control.stop(home)
    stored = survivors()
    assert set(stored) == set(map(fact, range(said)))
    assert {len(memory.occurrences) for memory in stored.values()} == {1}


def test_an_import(survivors, monkeypatch, home):
    command = "harkback", "import", "claude-code"

    def history(number):
        return write_history(
            "claude-code", [fact(number * 300 + n) for n in range(300)], session=f"s{number}"
        )

    killer, finished = Killer(3, victims.run(*command, history(0))[1]), 1
    while killer.kills < 40:
        if not killer.run(*command, history(finished)):
            finished += 1
        elif killer.kills % 10 == 0:
            survivors()
    assert victims.run(*command)[0] == 0
    stored = survivors()
    assert set(stored) == set(map(fact, range((finished + 1) * 300)))
    assert {len(memory.occurrences) for memory in stored.values()} == {1}


def test_a_tick(survivors):
    numbers, weak = count(), 450
    with MemoryService(extractor=lambda text: text.split("|")) as service:
        lifecycle = MemoryLifecycle(service)

        def add_weak_memories():
            lifecycle.purge_all_tombstones()  # or a long run would reach the retention limit
            facts = map(fact, islice(numbers, weak))
            service.capture("|".join(facts), importance=0.01, at=time.time() - 9 * DAY)

        service.capture("The gateway listens on 8443.")
        add_weak_memories()
        killer = Killer(4, victims.run("harkback", "tick")[1])
        while killer.kills < 40:
            if service.status()["record_count"] == 1:
                add_weak_memories()
            killer.run("harkback", "tick")
            assert service.status()["record_count"] + lifecycle.tombstone_count() == weak + 1
        survivors()
        assert victims.run("harkback", "tick")[0] == 0
        assert (list(survivors()), lifecycle.tombstone_count()) == (["The gateway listens on 8443."], weak)
