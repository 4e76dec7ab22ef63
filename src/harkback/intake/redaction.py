"""Replaces secrets by a marker, and leaves the text around them as it was."""

from harkback.intake.named_secrets import named_secrets
from harkback.intake.secret_shapes import Span, shaped_secrets

MARKER = "[REDACTED]"


def redact(text: str) -> str:
    return mask(text, find_secrets(text))


def find_secrets(text: str) -> list[Span]:
    """Where the secrets are: in order, and not overlapping."""
    # `str.lower` can change the length of a text, and with it every position.
    folded = text.encode("ascii", errors="replace").lower().decode()
    merged: list[Span] = []
    for start, end in sorted([*shaped_secrets(text, folded), *named_secrets(text, folded)]):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def mask(text: str, secrets: list[Span]) -> str:
    starts = [0, *(end for _, end in secrets)]
    ends = [*(start for start, _ in secrets), len(text)]
    return MARKER.join(text[start:end] for start, end in zip(starts, ends, strict=True))
