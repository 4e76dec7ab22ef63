"""From a URL to its store."""

from collections.abc import Callable

from harkback.store.protocol import Store
from harkback.urls import sqlite_path


def open_store(url: str, on_damage: Callable[[str], None] | None = None) -> Store:
    """Does not connect yet. `on_damage` is told of each unreadable record, and must not use the store."""
    if path := sqlite_path(url):
        from harkback.store.sqlite import SqliteStore

        return SqliteStore(path, on_damage)
    from harkback.store.valkey.store import ValkeyStore

    return ValkeyStore(url, on_damage)
