"""How the shared store behaves on its server and on the wire."""

import os
import socket
import threading

import pytest

from harkback.errors import ConflictError, StoreError
from harkback.records.session import SESSION_TTL, Session
from harkback.store.protocol import Cursor, Tally
from tests.store.records import NOW, batch, buried, entry, erased, event, put
from tests.support.relay import Relay
from tests.support.running import files_holding, wait_until
from tests.support.servers import DURABLE, PATIENT, Server

BOTH = pytest.mark.parametrize("program", ["valkey-server", "redis-server"])


def everyday_calls(store, agent):
    fact = entry("fact")
    return [
        lambda: store.write(agent, batch(fact, session=Session("s"), events=[event("e")], counts={"n": 1})),
        lambda: store.put_vectors(agent, "model", {fact.key: b"v"}),
        lambda: store.read(agent, [fact.key]),
        lambda: store.scan(agent, "", 10, "model"),
        lambda: store.vitals(agent, "", 10),
        lambda: store.head(agent),
        lambda: store.changes(agent, Cursor(), 10, "model", ("s", NOW)),
        lambda: store.session(agent, "s", NOW),
        lambda: store.buried(agent, None),
        lambda: store.models(agent),
        lambda: store.vectors(agent, "model", [fact.key]),
        lambda: store.event(agent, "e", NOW),
        lambda: store.events(agent, NOW, 0, None),
        lambda: store.tally(agent),
    ]


def test_each_call_is_one_round_trip_from_the_first(valkey, connect, agent):
    with Relay(valkey) as relay:
        for trips, call in enumerate(everyday_calls(connect(f"{relay.url}?{PATIENT}"), agent), start=1):
            call()
            assert relay.requests == trips


def test_it_keeps_to_its_prefix_and_its_database(tmp_path, connect):
    with Server(tmp_path) as server:
        server.call("SET", "theirs", "kept")
        for call in everyday_calls(store := connect(f"{server.url}?{PATIENT}"), "a}b"):
            call()
        assert store.agents() == ["a}b"]
        assert connect(f"{server.url}/1?{PATIENT}").agents() == []
        assert not [name for name in server.info("commandstats") if "_keys" in name or "flush" in name]
        prefixes = {key.partition(b"}:")[0] for key in server.call("KEYS", "*")}
        assert prefixes == {b"theirs", b"harkback:{a%7Db"}


def test_the_server_expires_sessions_and_events_by_itself(valkey, connect, agent):
    def lifetimes():
        keys = valkey.call("KEYS", f"harkback:{{{agent}}}:[se]*")
        return {key.decode().partition("}:")[2]: valkey.call("TTL", key) for key in keys}

    events = [event("long", ttl=9_000), event("short", ttl=0.05)]
    connect(f"{valkey.url}?{PATIENT}").write(agent, batch(session=Session("s"), events=events))
    wait_until(lambda: "event:short" not in lifetimes())
    expected = {"session:s": SESSION_TTL, "event:long": 9_000, "event-times": 9_000, "event-expiry": 9_000}
    assert lifetimes() == pytest.approx(expected, abs=120)


def test_a_write_whose_reply_is_lost_is_not_sent_again(valkey, connect, agent):
    with Relay(valkey) as relay:
        store = connect(f"{relay.url}?{PATIENT}")
        relay.lose_reply_to(b"EVAL")
        with pytest.raises(StoreError):
            store.write(agent, batch(counts={"n": 1}))
        assert store.tally(agent).counters == {"n": 1}


def test_a_write_that_timed_out_cannot_undo_a_later_one(tmp_path, connect):
    with Server(tmp_path) as server:
        store, patient = connect(f"{server.url}?socket_timeout=0.1"), connect(f"{server.url}?{PATIENT}")
        with server.frozen(), pytest.raises(StoreError, match="did not answer in time"):
            store.write("a", batch(entry("fact"), counts={"n": 1}))
        wait_until(lambda: patient.tally("a").live)  # it was waiting in the socket
        with pytest.raises(ConflictError):
            patient.write("a", batch(entry("fact"), counts={"n": 1}))
        assert patient.tally("a") == Tally(live=1, counters={"n": 1})


def test_a_name_lookup_that_hangs_is_given_up(valkey, connect, monkeypatch):
    finished = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: finished.wait() and [])
    with pytest.raises(StoreError, match="did not answer in time"):
        connect(f"{valkey.url}?socket_timeout=0.1").head("a")
    finished.set()


def test_a_restart_between_two_calls_goes_unnoticed(tmp_path, connect):
    with Server(tmp_path, **DURABLE) as server:
        store = connect(f"{server.url}?{PATIENT}")
        held = put(store, "a", *(entry(f"fact {n}") for n in range(600)))
        first = store.scan("a", "", 300)
        with server.down():
            pass
        assert first.entries + store.scan("a", first.next, 300).entries == sorted(held, key=lambda e: e.key)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_makes_its_own_connection(tmp_path, connect):
    with Server(tmp_path) as server:
        store = connect(f"{server.url}?{PATIENT}")
        store.head("a")
        before = int(server.info()["total_connections_received"])
        if (child := os.fork()) == 0:
            try:
                store.write("a", batch(counts={"n": 1}))
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        assert store.tally("a").counters == {"n": 1}
        assert int(server.info()["total_connections_received"]) == before + 2  # the child's, and INFO's


@BOTH
def test_a_full_server_still_reads_and_erases(tmp_path, connect, program):
    with Server(tmp_path, program) as server:
        store = connect(f"{server.url}?{PATIENT}")
        (held,) = put(store, "a", entry("fact"))
        server.call("CONFIG", "SET", "maxmemory", 1)
        for call in (store.health, lambda: put(store, "a", entry("more"))):
            with pytest.raises(StoreError, match="is out of memory"):
                call()
        assert store.read("a", [held.key]) == {held.key: held}
        put(store, "a", erased(held))
        assert store.tally("a") == Tally()


@BOTH
@pytest.mark.parametrize(
    ("obstacle", "message"),
    [
        (("ACL", "SETUSER", "default", "-xadd"), "denies this user a command"),
        (("ACL", "SETUSER", "default", "-hget"), "denies this user a command"),
        (
            ("ACL", "SETUSER", "default", "resetkeys", "~harkback:{other}:*"),
            "denies this user a command or a key",
        ),
        (("SET", "harkback:{a}:successes", "theirs"), "another program's data"),
        (("HSET", "harkback:{a}:meta", "format", 99), "newer Harkback"),
    ],
)
def test_a_write_that_meets_an_obstacle_leaves_nothing_behind(tmp_path, connect, program, obstacle, message):
    with Server(tmp_path, program) as server:
        server.call(*obstacle)
        before = server.info()["rdb_changes_since_last_save"]
        with pytest.raises(StoreError, match=message):
            connect(f"{server.url}?{PATIENT}").write("a", batch(entry("fact"), successes={"capture": NOW}))
        assert server.info()["rdb_changes_since_last_save"] == before


@BOTH
def test_erased_text_is_in_no_file_of_the_server_after_a_scrub(tmp_path, connect, program):
    settings = DURABLE | {"save": "3600 1", "rdbcompression": "no"}
    with Server(tmp_path, program, **settings) as server:
        store = connect(f"{server.url}?{PATIENT}")
        (held,) = put(store, "a", entry("canary"))
        (held,) = put(store, "a", buried(held))
        server.call("SAVE")
        assert {path.suffix for path in files_holding(tmp_path, "canary")} == {".aof", ".rdb"}
        put(store, "a", erased(held))
        store.scrub("a")
        assert files_holding(tmp_path, "canary") == []


def test_a_scrub_writes_no_file_on_a_server_that_keeps_none(valkey, connect, agent):
    connect(f"{valkey.url}?{PATIENT}").scrub(agent)
    assert [path.name for path in valkey.folder.iterdir()] == ["server.log"]
