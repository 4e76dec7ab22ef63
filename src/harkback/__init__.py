"""Long-term memory for AI agents."""

__version__ = "0.1.0"

# Names load on first use: the hook imports this package on every prompt, and even `typing` costs it time.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from harkback.config import MemoryConfig, resolve_log_path
    from harkback.errors import HarkbackError
    from harkback.records.events import AssemblyEvent
    from harkback.records.memory import VALID_OUTCOMES, Cycle, Memory, Tombstone
    from harkback.service.analyzer import TelemetryAnalyzer
    from harkback.service.assembler import AssemblyResult, ContextAssembler
    from harkback.service.lifecycle import LifecycleState, MemoryLifecycle
    from harkback.service.memory_service import MemoryService
    from harkback.service.observation import ObservationProtocol
    from harkback.service.recorder import TelemetryRecorder, report_outcomes
    from harkback.service.subconscious import SubconsciousMemory

__all__ = [
    "VALID_OUTCOMES",
    "AssemblyEvent",
    "AssemblyResult",
    "ContextAssembler",
    "Cycle",
    "HarkbackError",
    "LifecycleState",
    "Memory",
    "MemoryConfig",
    "MemoryLifecycle",
    "MemoryService",
    "ObservationProtocol",
    "SubconsciousMemory",
    "TelemetryAnalyzer",
    "TelemetryRecorder",
    "Tombstone",
    "report_outcomes",
    "resolve_log_path",
]

_MODULES = {
    "config": ("MemoryConfig", "resolve_log_path"),
    "errors": ("HarkbackError",),
    "records.events": ("AssemblyEvent",),
    "records.memory": ("VALID_OUTCOMES", "Cycle", "Memory", "Tombstone"),
    "service.analyzer": ("TelemetryAnalyzer",),
    "service.assembler": ("AssemblyResult", "ContextAssembler"),
    "service.lifecycle": ("LifecycleState", "MemoryLifecycle"),
    "service.memory_service": ("MemoryService",),
    "service.observation": ("ObservationProtocol",),
    "service.recorder": ("TelemetryRecorder", "report_outcomes"),
    "service.subconscious": ("SubconsciousMemory",),
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"harkback.{module}"), name)
    raise AttributeError(f"module 'harkback' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
