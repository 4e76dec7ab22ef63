"""YAML, spliced at the parser's positions. Dumping a loaded file would reformat the user's lines."""

import json
import warnings
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from harkback.harness.settings import spans
from harkback.harness.settings.spans import Span, line_end, line_start
from harkback.harness.settings.tree import Route, SettingsError

_INDENT = "  "


class YamlSyntax:
    def parse(self, text: str) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):
                data = YAML(typ="safe", pure=True).load(text)
        except (YAMLError, ValueError, TypeError) as error:
            mark = getattr(error, "problem_mark", None)
            raise SettingsError("is not valid YAML" + (f" (line {mark.line + 1})" if mark else "")) from None
        return {} if data is None else data

    def put(self, text: str, route: Route, value: Any) -> str:
        step = route[-1]
        parent = _root(text).follow(route[:-1])
        if step in parent.children:
            return _replace(text, parent, step, value)
        if _is_flow(text, parent):
            return spans.append(text, parent, step, value, indent=None)
        if len(route) == 1 and not (parent.children and text.rstrip().endswith("\n...")):
            return text + "\n" * (bool(text) and not text.endswith("\n")) + _block(step, value, "") + "\n"
        if not parent.children:
            raise SettingsError(f"takes {route[-2]!r} from an alias")
        return _add_line(text, parent.end - 1, _block(step, value, _margin(text, parent)))

    def delete(self, text: str, route: Route) -> str:
        parent = _root(text).follow(route[:-1])
        member = parent.follow(route[-1:])
        if _is_flow(text, parent):
            return spans.remove(text, parent, route[-1])
        return text[: line_start(text, member.member_start)] + text[line_end(text, member.end - 1) + 1 :]


def _replace(text: str, parent: Span, step: str | int, value: Any) -> str:
    old = parent.children[step]
    if _is_flow(text, parent) or _is_flow(text, old) or (old.start < old.end and not old.children):
        return spans.replace(text, old, value)
    margin = _margin(text, parent)
    if isinstance(value, dict) and not old.children:
        lines = "\n".join(_block(key, item, margin + _INDENT) for key, item in value.items())
        return _add_line(text, old.member_start, lines)
    return text[: line_start(text, old.member_start)] + _block(step, value, margin) + text[old.end :]


def _block(step: str | int, value: Any, margin: str) -> str:
    """Our own keys need no quotes, and a value in JSON's spelling is valid YAML."""
    lead = f"{margin}{step}:" if isinstance(step, str) else f"{margin}-"
    if isinstance(value, dict) and value and isinstance(step, str):
        return "\n".join([lead, *(_block(key, item, margin + _INDENT) for key, item in value.items())])
    return f"{lead} {json.dumps(value, ensure_ascii=False)}"


def _add_line(text: str, position: int, line: str) -> str:
    end = line_end(text, position)
    return f"{text[:end]}\n{line}{text[end:]}"


def _margin(text: str, block: Span) -> str:
    line = text[line_start(text, block.last.member_start) :]
    return line[: len(line) - len(line.lstrip(" "))]


def _is_flow(text: str, span: Span) -> bool:
    return span.start < span.end and text[span.start] in "{["


def _root(text: str) -> Span:
    stream = iter(YAML(typ="safe", pure=True).parse(text))
    first = next((event for event in stream if isinstance(event, events.NodeEvent)), None)
    return _span(text, first, stream) if first else Span(0, 0)


def _span(text: str, first: Any, stream: Iterator[Any]) -> Span:
    span = Span(first.start_mark.index, first.end_mark.index, first.start_mark.index)
    if not isinstance(first, events.CollectionStartEvent):
        return span
    while not isinstance(event := next(stream), events.CollectionEndEvent):
        child = _span(text, event, stream)
        step: str | int = len(span.children)
        if isinstance(first, events.MappingStartEvent):
            key, child = child, _span(text, next(stream), stream)
            step, child.member_start = getattr(event, "value", step), key.start
            if child.start == child.end:  # a key with no value, which the parser places at the next token
                child.start = child.end = key.end + text.startswith(":", key.end)
        span.children[step] = child
    if first.flow_style:
        span.start, span.end = first.end_mark.index - 1, event.end_mark.index
    else:
        span.end = span.last.end  # its end event stands after any comments that follow
    return span
