"""Reading what `popoto-transfer export` writes."""

from dataclasses import dataclass, field

from harkback.errors import HarkbackError
from harkback.intake.screening import screen
from harkback.intake.splitting import split
from harkback.records.memory import EPISODIC, Entry, Memory, Occurrence, digest, key_of
from harkback.transfer.export_format import Arrival, check, convert
from harkback.transfer.json_lines import Row

MARKER = "popoto_export"
VERSION = 1


@dataclass(frozen=True, slots=True)
class _Values:
    content: str
    agent_id: str | None = None
    importance: float = 0.5
    relevance: float | None = None  # despite its name, the decay clock: the only time that popoto keeps
    tier: str = EPISODIC


@dataclass(frozen=True, slots=True)
class _Confidence:
    confidence: float = 0.5
    evidence_count: int = 0
    contradictions: int = 0


@dataclass(frozen=True, slots=True)
class _Accesses:
    access_count: int = 0
    last_accessed: float | None = None


@dataclass(frozen=True, slots=True)
class _State:
    confidence: _Confidence | None = None


@dataclass(frozen=True, slots=True)
class _ModelState:
    AccessTrackerMixin: _Accesses = field(default_factory=_Accesses)


@dataclass(frozen=True, slots=True)
class _Record:
    key: str
    values: _Values
    state: _State = field(default_factory=_State)
    model_state: _ModelState = field(default_factory=_ModelState)


def read_record(row: Row, secrets: str, *, exported_at: float, author: str) -> Arrival:
    """popoto records no speaker. Its hooks store replies alone, so each memory is the assistant's."""
    record: _Record = convert(row, _Record)
    values, accesses = record.values, record.model_state.AccessTrackerMixin
    belief = record.state.confidence or _Confidence()
    screened = screen(values.content, role="assistant", secrets=secrets)
    if screened.dropped:
        return Arrival(dropped=screened.dropped)
    if values.agent_id is not None and not values.agent_id.strip():
        raise HarkbackError("`agent_id` is blank")
    at = exported_at if values.relevance is None else values.relevance
    entries = []
    for part, passage in enumerate(split(screened.text)):
        memory = Memory(
            key=key_of("assistant", passage),
            agent_id=values.agent_id or "",
            content=passage,
            role="assistant",
            created_at=at,
            decay_clock=at,
            part=part,
            occurrences=(Occurrence(digest(record.key, length=10), at, imported=True),),
            source="import",
            author=author,
            importance=values.importance,
            tier=values.tier,
            confidence=belief.confidence,
            evidence_count=belief.evidence_count,
            dismissal_count=belief.contradictions,
            access_count=accesses.access_count,
            last_accessed=accesses.last_accessed,
        )
        entries.append(Entry(memory.key, memory))
        check(entries[-1])
    return Arrival(values.agent_id, tuple(entries))
