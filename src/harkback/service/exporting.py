"""Writing projects out as JSON Lines."""

from collections import Counter
from typing import IO

from harkback import __version__
from harkback.service.memory_service import MemoryService
from harkback.service.projects import every_project, ready
from harkback.transfer import export_format


def export(service: MemoryService, file: IO[bytes], *, everything: bool = False) -> dict[str, int]:
    """Returns how many entries were live, buried and erased."""
    here = service._engine
    engines = every_project(here) if everything else [ready(here)]
    states: Counter[str] = Counter(live=0, buried=0, erased=0)
    file.write(export_format.header(__version__, here.clock()))
    for engine in engines:
        written: set[str] = set()  # a server's scan may give an entry twice
        for page in engine.ledger.pages():
            for entry in page:
                if entry.key not in written:
                    written.add(entry.key)
                    states[entry.state] += 1
                    file.write(export_format.write_entry(engine.config.agent_id, entry))
    return dict(states)
