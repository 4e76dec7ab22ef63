"""Templates. Everything that they are given is escaped."""

from pathlib import Path
from typing import Any

import jinja2

from harkback.dashboard import formats
from harkback.days import local_time
from harkback.records.memory import is_held_back
from harkback.records.note import KINDS, LONGEST_NOTE
from harkback.telemetry.explanations import outcome_name, why
from harkback.telemetry.markdown import period
from harkback.telemetry.spans import text_given

STATIC = Path(__file__).with_name("static")

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("harkback.dashboard"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {
    "ago": formats.ago,
    "counted": formats.counted,
    "excerpt": formats.excerpt,
    "given": text_given,
    "outcome_name": outcome_name,
    "period": period,
    "local_time": local_time,
    "milliseconds": formats.milliseconds,
    "moment": formats.moment,
    "project_name": formats.project_name,
    "reason": formats.reason,
    "with_code": formats.with_code,
    "number": "{:,}".format,
    "fixed": "{:.2f}".format,
    "percent": "{:.0%}".format,
}
_templates.globals |= {"why": why, "is_held_back": is_held_back, "kinds": KINDS, "longest_note": LONGEST_NOTE}


def compile_all() -> None:
    """So that no page's first visitor waits for it."""
    for name in _templates.list_templates():
        _templates.get_template(name)


def render(template: str, context: dict[str, Any]) -> bytes:
    # A project named after a folder may hold bytes that are no text.
    return _templates.get_template(template).render(context).encode(errors="replace")
