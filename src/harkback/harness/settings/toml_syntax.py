"""TOML. Whole tables are added and removed as lines, since tomlkit counts the comment above the next table
as part of the one before it."""

import re
import tomllib
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from harkback.harness.settings.tree import Route, SettingsError

_HEADER = re.compile(r"[ \t]*\[\[?([^\[\],]+)\]\]?[ \t]*(?:#.*)?\s*")


class TomlSyntax:
    def parse(self, text: str) -> Any:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise SettingsError(f"is not valid TOML: {error}") from None

    def put(self, text: str, route: Route, value: Any) -> str:
        document = tomlkit.parse(text)
        parent = _follow(document, route[:-1])
        if isinstance(value, dict) and not isinstance(parent, InlineTable):
            for step in reversed(route):
                value = {step: value}
            return (
                text + "\n" * (bool(text) + (bool(text) and not text.endswith("\n"))) + tomlkit.dumps(value)
            )
        parent[route[-1]] = value
        return tomlkit.dumps(document)

    def delete(self, text: str, route: Route) -> str:
        kept: list[str] = []
        inside = False
        for line in re.split(r"(?<=\n)", text):
            if header := _HEADER.fullmatch(line):
                inside = tuple(key.strip(" \t\"'") for key in header[1].split("."))[: len(route)] == route
                if inside and kept and not kept[-1].strip():
                    kept.pop()
            if not inside or line.lstrip()[:1] in ("", "#"):
                kept.append(line)
        if (shorter := "".join(kept)) != text:
            return shorter
        document = tomlkit.parse(text)
        del _follow(document, route[:-1])[route[-1]]
        return tomlkit.dumps(document)


def _follow(container: Any, route: Route) -> Any:
    for step in route:
        container = container[step]
    return container
