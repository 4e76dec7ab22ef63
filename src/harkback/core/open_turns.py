"""What a reply must know about its prompt. It is kept on this machine, so it holds with the store down."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from harkback.files import remove_older, write_private
from harkback.records.memory import DAY, digest

MUTED_KEPT = 32
KEPT_SECONDS = 7 * DAY
LONGEST_TURN = 3600  # seconds; an interrupted turn never gets a reply


@dataclass(frozen=True, slots=True)
class _Note:
    latest_id: str | None = None
    latest_muted: bool = False
    muted_ids: tuple[str, ...] = ()


class OpenTurns:
    def __init__(self, folder: Path, agent_id: str) -> None:
        self._folder = folder
        self._running = f"running-{digest(agent_id)}-"  # the prefix of a mark for each muted turn under way
        self._sessionless = _Note()

    def begin(
        self, session_id: str | None, turn_id: str | None, *, muted: bool, made_id: bool = False
    ) -> None:
        """`made_id`: the harness will not repeat this id with the reply."""
        before = self._read(session_id)
        if not (muted or made_id or before.latest_muted):
            return  # nearly every turn: nothing to write
        muted_ids = (*before.muted_ids, turn_id) if muted and turn_id else before.muted_ids
        note = _Note(turn_id, muted, muted_ids[-MUTED_KEPT:])
        if session_id is None:
            self._sessionless = note
        else:
            write_private(self._folder / digest(session_id), msgspec.json.encode(note))
            if muted:
                write_private(self._mark(session_id), b"", durable=False)
            else:
                self.end(session_id)
            remove_older(self._folder, KEPT_SECONDS)

    def end(self, session_id: str | None) -> None:
        self._mark(session_id).unlink(missing_ok=True)

    def is_any_muted(self) -> bool:
        """Whether a turn that is off the record is under way in any of the project's conversations."""
        for mark in self._folder.glob(f"{self._running}*"):
            with suppress(FileNotFoundError):
                if time.time() - mark.stat().st_mtime < LONGEST_TURN:
                    return True
        return False

    def latest_id(self, session_id: str) -> str | None:
        return self._read(session_id).latest_id

    def is_muted(self, session_id: str | None, turn_id: str | None) -> bool:
        """Whether this turn is off the record."""
        note = self._read(session_id)
        return turn_id in note.muted_ids if turn_id and note.latest_id else note.latest_muted

    def _mark(self, session_id: str | None) -> Path:
        return self._folder / f"{self._running}{digest(session_id)}"

    def _read(self, session_id: str | None) -> _Note:
        if session_id is None:
            return self._sessionless
        try:
            return msgspec.json.decode((self._folder / digest(session_id)).read_bytes(), type=_Note)
        except (FileNotFoundError, NotADirectoryError):
            return _Note()
        except (msgspec.DecodeError, UnicodeError):
            return _Note(latest_muted=True)  # when in doubt, do not record
