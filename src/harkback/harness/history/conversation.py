"""What the readers of all clients have in common."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from harkback.errors import HarkbackError
from harkback.harness.fields import Fields
from harkback.records.memory import Role
from harkback.transfer.json_lines import Located
from harkback.transfer.past import PastTurn, Place, is_folder, seconds
from harkback.transfer.report import Report


class Conversation:
    """Turns a client's rows into turns. A subclass says how, in `take`.

    A reply is the text that the live hook would have got, and no more: otherwise an import would add to
    a conversation that was captured as it went.
    """

    def __init__(self, path: Path, session_id: str | None = None) -> None:
        self.path = path
        self.session_id = session_id or path.name.partition(".")[0].encode(errors="replace").decode()
        self.turn_id: str | None = None
        self.place = Place()
        self.at: float | None = None
        self._home = Place()
        self._folder: str | None = None

    def take(self, row: Fields) -> Iterator[PastTurn]:
        raise NotImplementedError

    def finish(self) -> Iterator[PastTurn]:
        """Whatever was held back to see what follows it."""
        yield from ()

    def turns(self, rows: Iterable[Located], report: Report) -> Iterator[PastTurn]:
        for where, row in rows:
            try:
                yield from self.take(Fields(row))
            except HarkbackError as error:
                report.error(where, str(error).replace("the payload's", "its"))
        yield from self.finish()

    def enter(self, folder: str | None, project: str | None = None) -> None:
        """Follow a change of folder as the hook does. One that is gone counts as where it all began."""
        if not folder or folder == self._folder:
            return
        if self._folder is None:
            self._home = Place(folder, project)
        self._folder = folder
        self.place = Place(folder) if is_folder(folder) else self._home

    def note_time(self, value: object) -> None:
        """A row without a time is as old as the one before it."""
        self.at = seconds(value) or self.at

    def say(self, role: Role, text: str, mark: str | None = None) -> list[PastTurn]:
        """A turn at the present time and place, if there is any text."""
        if not text.strip():
            return []
        if self.at is None:
            self.at = self.path.stat().st_mtime
        turn = PastTurn(
            role=role,
            text=text,
            at=self.at,
            place=self.place,
            session_id=self.session_id,
            turn_id=self.turn_id,
            mark=mark or self.at,
        )
        return [turn]
