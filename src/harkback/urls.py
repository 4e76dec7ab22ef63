"""Store URLs."""

import re
from pathlib import Path

from harkback.errors import ConfigError

SQLITE_PREFIX = "sqlite:///"
SERVER_SCHEMES = ("redis", "rediss", "valkey", "valkeys", "redis+cluster", "rediss+cluster")


def check_url(url: str) -> str:
    scheme, _, rest = url.partition("://")
    url = f"{scheme.lower()}://{rest}"
    if (scheme.lower() in SERVER_SCHEMES and rest) or url.removeprefix(SQLITE_PREFIX) not in (url, ""):
        return url
    raise ConfigError(
        f"expected {SQLITE_PREFIX}PATH or one of {', '.join(f'{s}://' for s in SERVER_SCHEMES)}"
    )


def sqlite_path(url: str) -> Path | None:
    """The file that a `sqlite:///PATH` URL names, or None for a server."""
    if not url.startswith(SQLITE_PREFIX):
        return None
    return Path(url.removeprefix(SQLITE_PREFIX)).expanduser().absolute()


def hide_password(url: str) -> str:
    if url.startswith(SQLITE_PREFIX):
        return url
    scheme, separator, rest = url.partition("://")
    rest = re.sub(r"(?i)(password=)[^&]*", r"\1***", rest)
    # Up to the last "@", since people leave special characters in a password unescaped.
    credentials, at, address = rest.rpartition("@")
    if at:
        user, colon, _ = credentials.partition(":")
        rest = f"{user if colon else ''}:***@{address}"
    return scheme + separator + rest
