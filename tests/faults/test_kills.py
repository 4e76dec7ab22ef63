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


def usual_seconds(*command, payloads=(None,) * 3):
    return min(victims.run(*command, payload=payload)[1] for payload in payloads)


def test_the_hook(survivors):
    chance = random.Random(1)
    usual = usual_seconds("hook", payloads=map(turn, range(1000, 1004)))
    codes = []
    while codes.count(-signal.SIGKILL) < 90:
        codes.append(
            victims.run("hook", payload=turn(len(codes)), kill_after=chance.uniform(0, 1.5 * usual))[0]
        )
        if len(codes) % 10 == 0:
            assert victims.run("hook", payload=turn(2000 + len(codes)))[0] == 0
            assert fact(2000 + len(codes)) in survivors()
    stored = survivors()
    assert {fact(number) for number, code in enumerate(codes) if code == 0} <= set(stored)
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
    chance, kills, rounds = random.Random(3), 0, 0
    command = "harkback", "import", "claude-code"

    def history(number):
        return write_history(
            "claude-code", [fact(number * 300 + n) for n in range(300)], session=f"s{number}"
        )

    usual = victims.run(*command, history(0))[1]
    while kills < 40:
        rounds += 1
        path = history(rounds // 4)
        kills += victims.run(*command, path, kill_after=chance.uniform(0, usual))[0] == -signal.SIGKILL
        if rounds % 10 == 0:
            survivors()
    assert victims.run(*command)[0] == 0
    stored = survivors()
    assert set(stored) == set(map(fact, range((rounds // 4 + 1) * 300)))
    assert {len(memory.occurrences) for memory in stored.values()} == {1}


def test_a_tick(survivors):
    chance, kills, numbers, weak = random.Random(4), 0, count(), 450
    with MemoryService(extractor=lambda text: text.split("|")) as service:
        lifecycle = MemoryLifecycle(service)

        def add_weak_memories():
            lifecycle.purge_all_tombstones()  # or a long run would reach the retention limit
            facts = map(fact, islice(numbers, weak))
            service.capture("|".join(facts), importance=0.01, at=time.time() - 9 * DAY)

        service.capture("The gateway listens on 8443.")
        add_weak_memories()
        usual = victims.run("harkback", "tick")[1]
        while kills < 40:
            if service.status()["record_count"] == 1:
                add_weak_memories()
            kills += (
                victims.run("harkback", "tick", kill_after=chance.uniform(0, usual))[0] == -signal.SIGKILL
            )
            assert service.status()["record_count"] + lifecycle.tombstone_count() == weak + 1
        survivors()
        assert victims.run("harkback", "tick")[0] == 0
        assert (list(survivors()), lifecycle.tombstone_count()) == (["The gateway listens on 8443."], weak)
