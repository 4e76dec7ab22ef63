"""Reading the events back."""

from __future__ import annotations

import math
from datetime import datetime
from typing import TYPE_CHECKING

from harkback.records.events import AssemblyEvent
from harkback.telemetry import analyses, markdown
from harkback.telemetry.analyses import Analysis, Result
from harkback.telemetry.labels import Decision, label

if TYPE_CHECKING:
    from harkback.service.memory_service import MemoryService

Since = float | datetime | None


class TelemetryAnalyzer:
    """Says how well recall is doing for one agent. It only reads, and tunes nothing.

    `since` is a timestamp or a datetime. Each analysis repeats itself under `by_origin`, once for
    `reported` outcomes and once for `inferred` ones.
    """

    def __init__(self, service: MemoryService, agent_id: str | None = None) -> None:
        self._engine = service._engine if agent_id is None else service._engine.sibling(agent_id)

    def events(self, since: Since = None) -> list[AssemblyEvent]:
        """The unexpired events, newest first."""
        start = since.timestamp() if isinstance(since, datetime) else since
        ledger = self._engine.ledger

        def read() -> list[AssemblyEvent]:
            return ledger.store.events(
                ledger.agent_id, ledger.clock(), -math.inf if start is None else start, None
            )

        return self._engine.guarded("report", [], read)

    def injection_precision(self, since: Since = None) -> Result:
        """How many injected memories were acted on, in all and `by_rank`."""
        return self._run(analyses.injection_precision, since)

    def confidence_calibration(self, since: Since = None) -> Result:
        """Whether a higher score at injection means a higher chance of being acted on."""
        return self._run(analyses.confidence_calibration, since)

    def decay_regret(self, since: Since = None) -> Result:
        """How many injected memories were then dismissed or contradicted."""
        return self._run(analyses.decay_regret, since)

    def fusion_disagreement(self, since: Since = None) -> Result:
        """How often keywords and vectors disagree on the best memory, and whose was acted on."""
        return self._run(analyses.fusion_disagreement, since)

    def refusal_threshold(self, since: Since = None) -> Result:
        """For each candidate gate value: the injections saved, and the acted memories lost."""
        return self._run(analyses.refusal_threshold, since)

    def report(self, since: Since = None) -> str:
        """All of it as Markdown."""
        return markdown.report(self._everything(since))

    def _everything(self, since: Since = None) -> Result:
        """`activity` and the five analyses by name, from one reading of the events."""
        return analyses.everything(self._decisions(since))

    def _run(self, analysis: Analysis, since: Since) -> Result:
        return analyses.with_origins(analysis, self._decisions(since))

    def _decisions(self, since: Since) -> list[Decision]:
        return [label(event) for event in self.events(since)]
