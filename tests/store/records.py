"""Small records for the store tests."""

from dataclasses import replace

from harkback.records.events import AssemblyEvent
from harkback.records.memory import Entry, Memory, Tombstone, fingerprint, key_of
from harkback.store.protocol import Batch

NOW = 1_000_000.0  # decades from the server's own time, which must not matter


def entry(text, **fields):
    key = key_of("user", text)
    memory = Memory(key=key, agent_id="a", content=text, role="user", created_at=NOW, decay_clock=NOW)
    return Entry(key, replace(memory, **fields))


def buried(live, at=NOW):
    tombstone = Tombstone(
        key=live.key,
        fingerprint=fingerprint(live.memory.content),
        tier="episodic",
        importance_at_death=0.5,
        confidence_at_death=0.5,
        evidence_count=0,
        dismissal_count=0,
        tombstoned_at=at,
        reason="policy",
    )
    return replace(live, tombstone=tombstone, burials=live.burials + 1)


def erased(held):
    return Entry(held.key, revision=held.revision)


def event(event_id, ts=NOW, ttl=600.0, **fields):
    return AssemblyEvent(event_id=event_id, agent_id="a", ts=ts, expires_at=ts + ttl, **fields)


def batch(*entries, now=NOW, **parts):
    return Batch(now, {each.key: each for each in entries}, **parts)


def put(store, agent, *entries):
    """Writes the entries, and returns them as the store now holds them."""
    store.write(agent, batch(*entries))
    held = store.read(agent, [each.key for each in entries])
    return [held[each.key] for each in entries]


def scan_all(store, agent, limit=100, model=None):
    entries, vectors, after = {}, {}, ""
    while after is not None:
        page = store.scan(agent, after, limit, model)
        entries |= {each.key: each for each in page.entries}
        vectors |= page.vectors
        after = page.next
    return entries, vectors
