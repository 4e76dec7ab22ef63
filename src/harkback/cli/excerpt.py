"""A memory's text, short enough for a list."""

WIDTH = 80


def excerpt(text: str, width: int = WIDTH) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width - 3]}..."
