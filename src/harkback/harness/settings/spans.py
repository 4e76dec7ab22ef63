"""Where each value stands in a text, and splices between brackets, for JSON and YAML's flow style."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from harkback.harness.settings.tree import Route, SettingsError

# Between two tokens of a text that parses there is nothing else, so one pattern serves both languages.
_GAP = re.compile(r"(?:\s+|//[^\n]*|#[^\n]*|/\*.*?\*/)*+", re.DOTALL)


@dataclass(slots=True)
class Span:
    start: int
    end: int
    member_start: int = 0  # where its key begins; for a list item, the same as `start`
    children: dict[str | int, "Span"] = field(default_factory=dict)

    def follow(self, route: Route) -> "Span":
        span = self
        for step in route:
            if step not in span.children:
                raise SettingsError(f"takes {step!r} from an alias")
            span = span.children[step]
        return span

    @property
    def last(self) -> "Span":
        return max(self.children.values(), key=lambda child: child.end)


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    found = text.find("\n", position)
    return len(text) if found < 0 else found


def replace(text: str, span: Span, value: Any) -> str:
    return text[: span.start] + json.dumps(value, ensure_ascii=False) + text[span.end :]


def append(text: str, parent: Span, step: str | int, value: Any, *, indent: str | None) -> str:
    """Adds a last member, laid out like its neighbours. Without `indent` it takes one line."""
    opening, closing = parent.start + 1, parent.end - 1
    position = opening + len(text[opening:closing].rstrip())
    position += text.startswith("\r", position)
    member = json.dumps(step, ensure_ascii=False) + ": " if isinstance(step, str) else ""
    if "\n" not in text[opening:closing] and (parent.children or indent is None):
        addition = " " * bool(parent.children) + member + json.dumps(value, ensure_ascii=False)
    else:
        outer = _margin(text, parent.start)
        margin = outer + (indent or "  ")
        if parent.children and line_start(text, parent.last.member_start) > parent.start:
            margin = _margin(text, parent.last.member_start)
        addition = f"\n{member}{json.dumps(value, ensure_ascii=False, indent=indent)}".replace(
            "\n", "\n" + margin
        )
        if "\n" not in text[position:closing] and not parent.children:
            addition += "\n" + outer
    if not parent.children:
        return text[:position] + addition + text[position:]
    end = parent.last.end
    if _comma_after(text, end) is not None:
        return text[:position] + addition + "," + text[position:]
    return text[:end] + "," + text[end:position] + addition + text[position:]


def remove(text: str, parent: Span, step: str | int) -> str:
    """Takes out a member and one comma. The comments around it stay."""
    member = parent.children[step]
    start, end = member.member_start, member.end
    earlier = [child.end for child in parent.children.values() if child.end <= start]
    before, after = text[:start], text[end:]
    if (comma := _comma_after(text, end)) is not None:
        after = text[end:comma] + text[comma + 1 :]
    elif earlier and (comma := _comma_after(text, max(earlier))) is not None:
        before = text[:comma] + text[comma + 1 : start]

    if before.rstrip() == text[: parent.start + 1] and after.lstrip() == text[parent.end - 1 :]:
        return before.rstrip() + after.lstrip()
    line = line_start(before, len(before))
    if not before[line:].strip() and not after[: line_end(after, 0)].strip():
        return before[:line] + after[line_end(after, 0) + 1 :]
    return before.removesuffix(" ") + after


def _comma_after(text: str, position: int) -> int | None:
    gap = _GAP.match(text, position)
    return gap.end() if gap and text.startswith(",", gap.end()) else None


def _margin(text: str, position: int) -> str:
    line = text[line_start(text, position) : position]
    return line[: len(line) - len(line.lstrip(" \t"))]
