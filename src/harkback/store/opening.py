"""From a URL to its store."""

from harkback.errors import ConfigError
from harkback.store.protocol import Store
from harkback.urls import sqlite_path


def open_store(url: str) -> Store:
    """Does not connect yet."""
    if path := sqlite_path(url):
        from harkback.store.sqlite import SqliteStore

        return SqliteStore(path)
    raise ConfigError("only sqlite:/// URLs are supported")
