"""The kinds of entry that Harkback keeps in a settings file. Each knows how to find itself again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from harkback.harness.settings.document import Document
from harkback.harness.settings.tree import Route, list_at, value_at


@dataclass(frozen=True, slots=True)
class Entry:
    """A value under a key. A table is ours by its name, and anything else by its value.

    A table is written as a merge patch: keys that the user added to it stay, and None means "absent".
    """

    route: Route
    value: Any
    wanted: Callable[[Any], bool] = lambda settings: True

    def find(self, settings: Any) -> Route | None:
        present = value_at(settings, *self.route)
        ours = present is not None if isinstance(self.value, dict) else present == self.value
        return self.route if ours else None

    def add_to(self, document: Document) -> None:
        _merge(document, self.find(document.data) or self.route, self.value)

    def remove_from(self, document: Document, original: Any = None) -> None:
        """`original` is the settings from before the entry was added, if they are known."""
        if self.find(document.data) == self.route and value_at(original, *self.route) == "":
            document.put(self.route, "")
        while route := self.find(document.data):
            document.delete(route, original)


@dataclass(frozen=True, slots=True, kw_only=True)
class ListItem(Entry):
    """One item of a list that the user shares."""

    is_ours: Callable[[Any], bool]

    def find(self, settings: Any) -> Route | None:
        items = enumerate(list_at(settings, *self.route))
        return next(((*self.route, position) for position, item in items if self.is_ours(item)), None)

    def add_to(self, document: Document) -> None:
        end = (*self.route, len(list_at(document.data, *self.route)))
        _merge(document, self.find(document.data) or end, self.value)


@dataclass(frozen=True, slots=True, kw_only=True)
class Hook(Entry):
    """A command in `hooks.EVENT[].hooks[]`. It goes last and stays put: Codex ties trust to positions."""

    is_ours: Callable[[Any], bool]
    matcher: str | None = None

    def find(self, settings: Any) -> Route | None:
        for group in range(len(list_at(settings, *self.route))):
            for position, handler in enumerate(list_at(settings, *self.route, group, "hooks")):
                if self.is_ours(handler):
                    return (*self.route, group, "hooks", position)
        return None

    def add_to(self, document: Document) -> None:
        if route := self.find(document.data):
            _merge(document, route, self.value)
        else:
            end = (*self.route, len(list_at(document.data, *self.route)))
            _merge(document, end, {"matcher": self.matcher, "hooks": [self.value]})

    def remove_from(self, document: Document, original: Any = None) -> None:
        while route := self.find(document.data):
            alone = len(list_at(document.data, *route[:-1])) == 1
            document.delete(route[:-2] if alone else route, original)


def _merge(document: Document, route: Route, patch: Any) -> None:
    present = value_at(document.data, *route)
    if isinstance(patch, dict) and isinstance(present, dict):
        for key, value in patch.items():
            _merge(document, (*route, key), value)
    elif (value := _without_absent(patch)) == present:
        return
    elif value is None:
        document.delete(route)
    else:
        document.put(route, value)


def _without_absent(patch: Any) -> Any:
    if not isinstance(patch, dict):
        return patch
    return {key: kept for key, value in patch.items() if (kept := _without_absent(value)) is not None} or None
