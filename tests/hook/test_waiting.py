"""What a hook waits for, and what it leaves to the warm process."""

import gc
import json
import os
import threading
import time

import pytest

from harkback import MemoryConfig
from harkback.hook import cold, wire
from harkback.hook.warm import WarmProcess
from harkback.recall import retriever
from harkback.records.turns import Reply
from harkback.service import capture
from harkback.service.hook_service import HookService
from harkback.store import follower
from tests.support.running import prompt


def test_a_cold_hook_that_is_far_behind_spends_its_time_for_catching_up_once(make_service, monkeypatch):
    writer = make_service()
    for number in range(20):
        writer.capture(f"The queue named q{number} is drained by worker w{number}.")
    monkeypatch.setattr(follower, "STEP", 2)
    monkeypatch.setattr(retriever, "HURRIED_SECONDS", 1e-9)

    with HookService(MemoryConfig()) as hooked:
        reader = hooked._engine.retriever
        assert [len(reader.matching("queue", 20)) for _ in range(3)] == [2, 2, 2]
        while hooked.index_step():
            pass
        assert len(reader.matching("queue", 20)) == 20


@pytest.mark.parametrize(("paragraphs", "embedded_first"), [(1, True), (8, False)])
def test_a_warm_prompt_waits_for_the_vectors_of_a_short_reply_only(paragraphs, embedded_first):
    text = "\n\n".join(
        f"The queue named q{number} is drained at night. " * 12 for number in range(paragraphs)
    )
    with HookService(MemoryConfig(retrieval_mode="hybrid")) as hooked:
        hooked.index_step()
        hooked.receive(Reply(session_id="first", turn_id="1", text=text), "nonce")
        assert "drained" in hooked.assemble("When is the queue named q0 drained?", "second")
        assert bool(hooked._engine.retriever._index.vectors.count) == embedded_first


def test_a_hook_leaves_eviction_from_a_large_store_to_its_upkeep(monkeypatch):
    monkeypatch.setattr(capture, "EXACT_CAP", 1)
    with HookService(MemoryConfig(max_records=2)) as hooked:
        for subject in ("queue", "cache", "bucket"):
            hooked.capture(f"The {subject} of the shop is emptied at night.")
        assert hooked.status()["record_count"] == 3
        hooked.keep_up()
        assert hooked.status()["record_count"] == 2


def test_the_deadline_counts_from_the_start_of_the_hook(home, monkeypatch):
    waits = []
    timer = threading.Timer
    monkeypatch.setattr(threading, "Timer", lambda wait, *_: waits.append(wait) or timer(0, int))
    monkeypatch.setattr(cold.control, "LEAN", {})
    request = wire.Request(
        dict(os.environ), ".", None, json.dumps(prompt("Where did we stop?")).encode(), "nonce"
    )
    cold.run(request, time.monotonic() - 5, hung=False)
    assert waits[0] < -5


def test_no_project_is_loaded_when_the_heap_is_frozen(tmp_path, monkeypatch):
    """It could never be unloaded."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / wire.LOCK_NAME).touch()

    def freeze():
        raise InterruptedError

    monkeypatch.setattr(gc, "freeze", freeze)
    process = WarmProcess(MemoryConfig())
    with pytest.raises(InterruptedError):
        process.serve()
    process._chores.stop(5)
    assert process._projects.all() == []
