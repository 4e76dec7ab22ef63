"""A past conversation, in terms that are the same for every client."""

import os.path
from dataclasses import dataclass

from harkback.records.memory import Role

LATEST_TIME = 1e11  # about the year 5000: a larger number is in milliseconds, or a mistake


@dataclass(frozen=True, slots=True)
class Place:
    """Where a conversation took place."""

    folder: str | None = None
    project: str | None = None  # the project's id, as far as the history tells, should the folder be gone


@dataclass(frozen=True, slots=True, kw_only=True)
class PastTurn:
    role: Role
    text: str
    at: float
    place: Place
    session_id: str
    turn_id: str | None
    mark: str | float  # with the text, equal for every copy of this turn, such as the one in a fork


def is_folder(name: str) -> bool:
    """Whether a folder from a history is on this machine. A relative name is another system's path."""
    return os.path.isabs(name) and os.path.isdir(name)  # noqa: PTH112, PTH117 (these never raise)
