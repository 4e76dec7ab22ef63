"""Records as JSON. A missing field takes its default, so one can be added without a migration."""

from dataclasses import dataclass, replace
from typing import TypeVar

import msgspec

from harkback.errors import StoreError
from harkback.records.events import AssemblyEvent
from harkback.records.memory import Entry
from harkback.records.session import PendingTurn, Session

T = TypeVar("T")

_entries = msgspec.json.Decoder(Entry)
_events = msgspec.json.Decoder(AssemblyEvent)
_turns = msgspec.json.Decoder(PendingTurn)
_sessions = msgspec.json.Decoder(Session)


@dataclass(frozen=True, slots=True)
class _Salvage:
    """A session whose turns are still undecoded."""

    given: tuple[str, ...] = ()
    pending: tuple[msgspec.Raw, ...] = ()
    position: int = 0
    reset_at: tuple[float, int] = (0.0, 0)


def encode(record: Entry | Session | AssemblyEvent) -> bytes:
    return msgspec.json.encode(record)


def decode_entry(data: bytes | str, revision: int) -> Entry:
    entry = _decode(_entries, data)
    return Entry(entry.key, entry.memory, entry.tombstone, entry.burials, entry.restored_at, revision)


def decode_event(data: bytes | str, revision: int) -> AssemblyEvent:
    return replace(_decode(_events, data), revision=revision)


def decode_session(session_id: str, data: bytes | str, revision: int) -> Session:
    """Keeps what can be read: damage here must not stop recall."""
    try:
        return replace(_sessions.decode(data), revision=revision, damaged=0)
    except (msgspec.DecodeError, UnicodeError):
        pass
    try:
        rest = msgspec.json.decode(data, type=_Salvage)
    except (msgspec.DecodeError, UnicodeError):
        return Session(session_id, revision=revision, damaged=1)
    turns = tuple(turn for raw in rest.pending if (turn := _readable_turn(raw)))
    lost = max(1, len(rest.pending) - len(turns))
    return Session(session_id, rest.given, turns, turns, rest.position, rest.reset_at, revision, lost)


def _readable_turn(raw: msgspec.Raw) -> PendingTurn | None:
    try:
        return _turns.decode(raw)
    except msgspec.DecodeError:
        return None


def _decode(decoder: "msgspec.json.Decoder[T]", data: bytes | str) -> T:
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise StoreError("a stored record is damaged", fix="Restore the store from a backup.") from error
