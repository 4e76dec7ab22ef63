"""Reading JSON Lines of any size, one bounded line at a time."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import msgspec
import zstandard

from harkback.errors import HarkbackError
from harkback.transfer.report import Report

LONGEST_LINE = 32 * 2**20  # characters
UNREADABLE = (OSError, UnicodeError, zstandard.ZstdError)

Row = dict[str, Any]
Located = tuple[str, Row]  # where it stands, for messages


def read_lines(path: Path, report: Report) -> Iterator[Located]:
    """Damage is reported and skipped."""
    read_before = report.bytes_read
    try:
        with path.open("rb") as file, _as_text(file, path) as text:
            measurable = file.seekable()
            for number, line in enumerate(_bounded_lines(text), start=1):
                if measurable and number % 100 == 1:
                    report.bytes_read = read_before + file.tell()
                if line.isspace():
                    continue
                try:
                    row = parse(line)
                except HarkbackError as error:
                    report.error(f"{path}, line {number}", error)
                else:
                    yield f"{path}, line {number}", row
            if measurable:
                report.bytes_read = read_before + file.tell()
    except UNREADABLE as error:
        report.error(str(path), _explain(error))


def read_document(path: Path, report: Report) -> Iterator[Located]:
    """A file that is one JSON object, on any number of lines."""
    try:
        with path.open("rb") as file, _as_text(file, path) as text:
            row = parse(text.read(LONGEST_LINE + 1))
    except HarkbackError as error:
        report.error(str(path), error)
    except UNREADABLE as error:
        report.error(str(path), _explain(error))
    else:
        yield str(path), row


def parse(text: str) -> Row:
    if len(text) > LONGEST_LINE:
        raise HarkbackError(f"longer than {LONGEST_LINE // 2**20} MB")
    try:
        data = text.lstrip("\ufeff").encode()  # files joined end to end keep their byte order marks
        try:
            row = msgspec.json.decode(data)
        except msgspec.DecodeError:
            row = json.loads(data)  # slower, but takes the lone surrogates that JavaScript writes
    except UnicodeError:
        raise HarkbackError("not UTF-8 text") from None
    except (ValueError, RecursionError):
        raise HarkbackError("not valid JSON") from None
    if not isinstance(row, dict):
        raise HarkbackError("not a JSON object")
    return row


def _as_text(file: io.BufferedReader, path: Path) -> TextIO:
    if path.suffix.lower() == ".zst":
        reader: Any = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        file = io.BufferedReader(reader)
    start = file.peek(4)[:4]
    # Zeros are what a crash leaves behind, and no sign of a wide encoding.
    encoding = json.detect_encoding(start) if start.strip(b"\0") else "utf-8"
    return io.TextIOWrapper(file, encoding, errors="surrogateescape")


def _bounded_lines(text: TextIO) -> Iterator[str]:
    """Of a line that is too long, only enough to tell that it is."""
    while line := text.readline(LONGEST_LINE + 1):
        yield line
        while line and not line.endswith("\n"):
            line = text.readline(2**20)


def _explain(error: Exception) -> str:
    reason = error.strerror if isinstance(error, OSError) else "damaged"
    return f"cannot be read to its end ({reason})"
