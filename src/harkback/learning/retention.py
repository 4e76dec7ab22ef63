"""Which memories have proved themselves, and which have failed."""

from harkback.learning.strength import strength
from harkback.records.memory import DAY, EPISODIC, SEMANTIC, Memory
from harkback.records.vitals import Vitals

Judged = Memory | Vitals

RESTORE_GRACE_SECONDS = 30 * DAY


class Thresholds:
    """Read at each use, so they can be set on a subclass or on an instance at any time."""

    PROMOTION_ACCESS_COUNT: int = 3
    PROMOTION_CONFIDENCE_THRESHOLD: float = 0.6
    PROMOTION_MIN_AGE_SECONDS: float = 300.0
    FORGET_IMPORTANCE_FLOOR: float = 0.1
    FORGET_IDLE_SECONDS: float = DAY
    FORGET_CONFIDENCE_CEILING: float = 0.3
    FORGET_MIN_EVIDENCE: int = 5
    TOMBSTONE_RETENTION_LIMIT: int = 10_000


def is_promotable(memory: Judged) -> bool:
    return memory.tier == EPISODIC


def is_permanent(memory: Judged) -> bool:
    """Only a person can forget these."""
    return memory.pinned or memory.tier == SEMANTIC


def is_reprieved(restored_at: float | None, now: float) -> bool:
    return restored_at is not None and now - restored_at < RESTORE_GRACE_SECONDS


def has_proved_itself(memory: Judged, now: float, limits: Thresholds) -> bool:
    return (
        memory.access_count >= limits.PROMOTION_ACCESS_COUNT
        and memory.confidence >= limits.PROMOTION_CONFIDENCE_THRESHOLD
        and now - memory.created_at >= limits.PROMOTION_MIN_AGE_SECONDS
    )


def is_discredited(memory: Judged, limits: Thresholds, *, confidence_decay: bool) -> bool:
    return (
        confidence_decay
        and memory.confidence < limits.FORGET_CONFIDENCE_CEILING
        and memory.evidence_count >= limits.FORGET_MIN_EVIDENCE
    )


def has_failed(memory: Judged, now: float, limits: Thresholds, *, confidence_decay: bool) -> bool:
    idle_since = memory.created_at if memory.last_accessed is None else memory.last_accessed
    return now - idle_since > limits.FORGET_IDLE_SECONDS and (
        strength(memory, now, confidence_decay=confidence_decay) < limits.FORGET_IMPORTANCE_FLOOR
        or is_discredited(memory, limits, confidence_decay=confidence_decay)
    )
