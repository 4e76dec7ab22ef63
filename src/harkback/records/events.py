"""What telemetry keeps about one injection or silence."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, kw_only=True)
class AssemblyEvent:
    event_id: str
    agent_id: str
    ts: float
    expires_at: float
    injected: list[dict[str, object]] = field(default_factory=list)
    outcomes: list[dict[str, object]] = field(default_factory=list)
    revision: int = 0  # set by the store
