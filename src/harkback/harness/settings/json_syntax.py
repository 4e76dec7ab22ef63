"""JSON with comments, and JSON5. The standard library's parser gives no positions, which a splice needs."""

import json
import re
from dataclasses import dataclass
from typing import Any

from harkback.harness.settings import spans
from harkback.harness.settings.spans import Span
from harkback.harness.settings.tree import Route, SettingsError

_GAP = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_TOKEN = re.compile(r""""(?:[^"\\\n]+|\\.)*+"|'(?:[^'\\\n]+|\\.)*+'|[\w$.+-]+|.|\Z""", re.DOTALL)
_JSON5_NAME = re.compile(r"(?!\d)[\w$]+")
_JSON5_NUMBER = re.compile(
    r"[+-]?(?:0[xX][0-9a-fA-F]+|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|Infinity|NaN)"
)
_JSON5_ESCAPE = re.compile(r'\\(?:x[0-9a-fA-F]{2}|.)|"', re.DOTALL)
_AS_JSON = {'"': '\\"', "\\\n": "", "\\v": "\\u000b", "\\0": "\\u0000"}
_INDENT = re.compile(r"^[ \t]+(?=[\"'\w])", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class JsonSyntax:
    json5: bool = False

    def parse(self, text: str) -> Any:
        return _Reader(text, self.json5).document()[0]

    def put(self, text: str, route: Route, value: Any) -> str:
        root = _Reader(text, self.json5).document()[1]
        if root is None:
            return self.put(text + "\n" * (not text.endswith("\n") and bool(text)) + "{}\n", route, value)
        parent = root.follow(route[:-1])
        if route[-1] in parent.children:
            return spans.replace(text, parent.children[route[-1]], value)
        indent = _INDENT.search(text)
        return spans.append(text, parent, route[-1], value, indent=indent[0] if indent else "  ")

    def delete(self, text: str, route: Route) -> str:
        root = _Reader(text, self.json5).document()[1]
        assert root is not None
        return spans.remove(text, root.follow(route[:-1]), route[-1])


class _Reader:
    def __init__(self, text: str, json5: bool) -> None:
        self._text, self._json5 = text, json5
        self._token, self._start, self._end = "", 0, 0
        self._advance()

    def document(self) -> tuple[Any, Span | None]:
        if not self._token:
            return {}, None
        value, span = self._value()
        self._expect("")
        return value, span

    def _value(self) -> tuple[Any, Span]:
        span = Span(self._start, self._end, self._start)
        if self._token not in ("{", "["):
            return self._scalar(), span
        closing = "}" if self._advance() == "{" else "]"
        members: dict[str | int, Any] = {}
        while self._token != closing:
            if members:
                self._expect(",")
                if self._json5 and self._token == closing:
                    break
            member_start = self._start
            step = self._key() if closing == "}" else len(members)
            members[step], span.children[step] = self._value()
            span.children[step].member_start = member_start
        span.end = self._end
        self._advance()
        return (members if closing == "}" else list(members.values())), span

    def _key(self) -> str:
        if self._json5 and _JSON5_NAME.fullmatch(self._token):
            key = self._advance()
        elif self._token.startswith(('"', "'")):
            key = self._scalar()
        else:
            raise self._unexpected()
        self._expect(":")
        return key

    def _scalar(self) -> Any:
        try:
            value = json.loads(_as_json(self._token) if self._json5 else self._token, strict=not self._json5)
        except ValueError:
            if not (self._json5 and _JSON5_NUMBER.fullmatch(self._token)):
                raise self._unexpected() from None
            value = self._token  # no entry of ours holds such a number, so its spelling is enough
        self._advance()
        return value

    def _expect(self, token: str) -> None:
        if self._token != token:
            raise self._unexpected()
        self._advance()

    def _advance(self) -> str:
        """Moves to the next token and returns the one left behind."""
        gap = _GAP.match(self._text, self._end)
        found = gap and _TOKEN.match(self._text, gap.end())
        assert found
        left, self._token, (self._start, self._end) = self._token, found[0], found.span()
        return left

    def _unexpected(self) -> SettingsError:
        line = self._text.count("\n", 0, self._start) + 1
        where = f"line {line}" if self._token else "it ends too early"
        return SettingsError(f"is not valid JSON ({where})")


def _as_json(token: str) -> str:
    """A JSON5 string in JSON's spelling. Any other token is unchanged."""
    if len(token) < 2 or token[0] not in "\"'":
        return token
    return '"' + _JSON5_ESCAPE.sub(_json_escape, token[1:-1]) + '"'


def _json_escape(found: re.Match[str]) -> str:
    escape = found[0]
    if escape in _AS_JSON:
        return _AS_JSON[escape]
    if len(escape) > 2:
        return "\\u00" + escape[2:]
    return escape if escape[1] in '"\\bfnrtu' else escape[1]
