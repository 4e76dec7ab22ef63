"""Any order of captures, outcomes, ticks, burials and restores keeps the lifecycle's promises."""

import uuid

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from harkback import VALID_OUTCOMES, MemoryConfig, MemoryLifecycle, MemoryService
from harkback.records.memory import DAY

CAP = 5
TOPICS = ["billing", "search", "login", "export", "upload", "audit", "profile"]
QUERY = f"remark about {' '.join(TOPICS)}"

picks = st.integers(0, 100)
has_keys = precondition(lambda machine: machine.keys)


class Lifecycle(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.now = 1_800_000_000.0
        config = MemoryConfig(agent_id=uuid.uuid4().hex, retrieval_mode="lexical", max_records=CAP)
        self.service = MemoryService(config, clock=lambda: self.now)
        self.lifecycle = MemoryLifecycle(self.service)
        self.keys = []
        self.destroyed = set()
        self.last_seen = {}
        self.restored_at = {}

    def teardown(self):
        self.service.close()

    def key(self, pick):
        return self.keys[pick % len(self.keys)]

    def live(self):
        return {key: memory for key in self.keys if (memory := self.service.get(key))}

    def permanent(self):
        return {key for key, memory in self.live().items() if memory.pinned or memory.tier == "semantic"}

    @rule(topic=st.sampled_from(TOPICS), importance=st.sampled_from([0.05, 0.5]), chance=st.integers(0, 4))
    def capture(self, topic, importance, chance):
        permanent = self.permanent()
        self.now += 1
        text = f"A remark about {topic}."
        (key,) = self.service.capture(text, importance=importance, role="user", pinned=chance == 4)
        self.keys += [key] * (key not in self.keys)
        self.destroyed.discard(key)
        live = self.live()
        assert permanent <= live.keys()
        assert len(live) <= max(CAP, len(self.permanent()))

    @has_keys
    @rule(pick=picks, outcome=st.sampled_from(sorted(VALID_OUTCOMES)), times=st.sampled_from([1, 5]))
    def report(self, pick, outcome, times):
        for _ in range(times):
            assert self.service.correct(self.key(pick), outcome) is (self.key(pick) in self.live())

    @rule(days=st.sampled_from([0, 0.01, 2, 31]))
    def tick(self, days):
        self.now += days * DAY
        before, permanent = self.live(), self.permanent()
        states = {key: self.lifecycle.assess(key) for key in before}
        result = self.lifecycle.tick()
        gone = before.keys() - self.live().keys()
        assert gone == {
            key for key, state in states.items() if state.forget_eligible > state.promotion_eligible
        }
        assert result["forgotten"] == len(gone)
        assert result["promoted"] == sum(state.promotion_eligible for state in states.values())
        assert not gone & permanent
        assert all(self.now - self.restored_at.get(key, 0) >= 30 * DAY for key in gone)

    @has_keys
    @rule(pick=picks)
    def bury(self, pick):
        was_live = self.key(pick) in self.live()
        assert bool(self.lifecycle.tombstone(self.key(pick))) is was_live

    @has_keys
    @rule(pick=picks)
    def restore(self, pick):
        key = self.key(pick)
        if not self.lifecycle.get_tombstone(key):
            assert self.lifecycle.restore(key) is None
            return
        restored = self.lifecycle.restore(key)
        assert restored == self.service.get(key)
        # A memory that was evicted by the very capture that changed it was never seen in its last state.
        if (seen := self.last_seen.get(key)) and seen.said_at == restored.said_at:
            assert restored == seen
        self.restored_at[key] = self.now

    @has_keys
    @rule(pick=picks)
    def purge(self, pick):
        if self.lifecycle.purge_tombstone(self.key(pick)):
            self.destroyed.add(self.key(pick))
            self.restored_at.pop(self.key(pick), None)

    @invariant()
    def each_memory_is_live_or_buried_and_no_read_returns_a_buried_one(self):
        live = self.live()
        self.last_seen |= live
        buried = [tombstone.key for tombstone in self.lifecycle.list_tombstones()]
        assert sorted([*live, *buried, *self.destroyed]) == sorted(self.keys)
        assert self.lifecycle.tombstone_count() == len(buried)
        assert {result["key"] for result in self.service.search(QUERY, limit=20)} <= live.keys()
        block = self.service.assemble(QUERY)
        assert not any(key in block for key in [*buried, *self.destroyed])
        assert self.service.log_tail() == []


TestLifecycle = Lifecycle.TestCase
TestLifecycle.settings = settings(max_examples=25, stateful_step_count=30)
