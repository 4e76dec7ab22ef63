"""Addresses within the dashboard. Each keeps to the project that is being looked at."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode

_OWN_PATH = re.compile(r"/(\w[\w/]*)?", re.ASCII)
_USED_ONCE = ("token", "notice", "back")


@dataclass(frozen=True, slots=True)
class Links:
    path: str
    parameters: Mapping[str, str]

    def to(self, path: str, **parameters: object) -> str:
        return _address(path, {"project": self.parameters.get("project")} | parameters)

    def here(self, **changes: object) -> str:
        kept = {name: value for name, value in self.parameters.items() if name not in _USED_ONCE}
        return _address(self.path, kept | changes)

    def action(self) -> str:
        """Where a form goes, so that the person comes back here."""
        return self.to("/actions", back=self.parameters.get("back") or self.here())

    def back(self) -> "Links":
        """The page that a form was on. It cannot be on another site."""
        path, _, query = self.parameters.get("back", "").partition("?")
        if not _OWN_PATH.fullmatch(path):
            return Links("/", {"project": self.parameters.get("project", "")})
        return Links(path, dict(parse_qsl(query)))


def _address(path: str, parameters: Mapping[str, object]) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value}, errors="replace")
    return f"{path}?{query}" if query else path
