"""Two machines, one memory."""

import shutil

import pytest

from harkback import MemoryLifecycle
from harkback.recall.encoder import Encoder
from harkback.store import protocol
from tests.support.relay import Relay
from tests.support.running import block_of, files_holding, prompt, run_hook, stop
from tests.support.servers import PATIENT, Server
from tests.team.machines import found

PORT = "The staging gateway listens on port 8443."
ABOUT_THE_PORT = "Which port does the staging gateway listen on?"
NOTES = [
    PORT,
    "Releases go out through a canary, then the whole fleet.",
    "Always run the migrations before you deploy the billing service.",
    "The billing service keeps invoices in Postgres.",
    "Search keeps its index in a bucket that is rebuilt every night.",
    "ERR_PAYMENT_4012 means that the card issuer timed out.",
    "The staging gateway now listens on port 9443.",
    *(f"Worker {n} of the billing service drains queue {n % 7} after a deploy." for n in range(60)),
]
QUESTIONS = [
    ABOUT_THE_PORT,
    "how do we ship to production?",
    "error 4012",
    "deploy billing",
    "queue 3",
    "cats",
]


def tell(service, notes):
    for n, note in enumerate(notes):
        service.capture(note, f"session {n // 4}", role="user", turn_id=str(n))


def test_the_block_names_a_teammate_but_not_the_reader(machine, url):
    ana, ben = machine("ana", url), machine("ben", url)
    run_hook(prompt(PORT, "hers"), env=ana.variables)
    run_hook(stop("Understood.", "hers"), env=ana.variables)

    his = block_of(run_hook(prompt(ABOUT_THE_PORT, "his"), env=ben.variables))
    assert "(ana)" in next(line for line in his.splitlines() if PORT in line)
    assert "ana" not in next(line for line in ana.assemble(ABOUT_THE_PORT).splitlines() if PORT in line)


def test_another_project_on_the_server_sees_nothing(machine, url):
    (key,) = machine("ana", url).capture(PORT)
    other = machine("ben", url, agent_id="example.com/acme/blog")
    assert (other.search(ABOUT_THE_PORT), other.get(key), other.correct(key)) == ([], None, False)
    assert other.status()["errors"] == []


@pytest.mark.parametrize("mode", ["lexical", "hybrid"])
def test_ranking_is_identical_on_both_stores_and_for_a_newcomer(machine, url, tmp_path, clock, mode):
    settings = {"clock": clock, "retrieval_mode": mode, "author": "ana"}
    alone, shared = (
        machine("alone", f"sqlite:///{tmp_path}/own.db", **settings),
        machine("ana", url, **settings),
    )
    for service in (alone, shared):
        tell(service, NOTES)
        service.correct(service.search("queue 3")[0]["key"], "contradicted")
    clock.advance(86_400 * 3)

    def answers(service):
        return [(service.search(question, 20), service.assemble(question)) for question in QUESTIONS]

    expected = answers(alone)
    assert "9443" in expected[0][1]
    assert answers(shared) == expected
    assert answers(machine("newcomer", url, **settings)) == expected


def test_a_teammate_does_not_embed_anything_again(machine, url, monkeypatch):
    tell(machine("ana", url, retrieval_mode="hybrid"), NOTES[:6])
    embedded, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, text: embedded.append(text) or encode(self, text))

    ben = machine("ben", url, retrieval_mode="hybrid")
    assert found(ben, "how do we ship to production?")[0] == NOTES[1]
    ben.capture("His own note about the office printer.")
    assert embedded == ["His own note about the office printer."]


def test_a_warm_prompt_takes_three_round_trips(machine, server, url):
    tell(ana := machine("ana", url, retrieval_mode="hybrid"), NOTES[:6])
    with Relay(server) as relay:
        ben = machine("ben", f"{relay.url}?{PATIENT}", retrieval_mode="hybrid")
        ben.assemble("error 4012", "his", "1")
        ana.capture(NOTES[6], role="user")
        before = relay.requests
        assert "9443" in ben.assemble(ABOUT_THE_PORT, "his", "2")
        assert relay.requests - before <= 3


def test_a_forget_and_its_undoing_reach_another_machine_at_its_next_read(machine, url):
    ana, ben = machine("ana", url), machine("ben", url)
    (key,) = ana.capture(PORT)
    assert found(ben, ABOUT_THE_PORT) == [PORT]
    MemoryLifecycle(ana).tombstone(key)
    assert (found(ben, ABOUT_THE_PORT), ben.assemble(ABOUT_THE_PORT)) == ([], "")
    MemoryLifecycle(ana).restore(key)
    assert found(ben, ABOUT_THE_PORT) == [PORT]


@pytest.mark.parametrize("reader", ["library", "hook"])
@pytest.mark.parametrize("log_length", [protocol.LOG_LENGTH, 2], ids=["within the log", "beyond the log"])
def test_a_hard_forget_scrubs_another_machine_at_its_next_read(
    machine, server, url, monkeypatch, log_length, reader
):
    ana, ben = machine("ana", url), machine("ben", url)
    (key,) = ana.capture("Never deploy the zanzibar build on a Friday.", role="user")
    tell(ana, NOTES)
    assert found(ben, "zanzibar")
    ben.close()
    assert files_holding(ben.config.home, key)

    monkeypatch.setattr(protocol, "LOG_LENGTH", log_length)
    assert MemoryLifecycle(ana).forget_hard(key)
    tell(ana, ["Lunch is at noon.", "The printer is on the second floor."])
    if reader == "hook":
        assert PORT not in run_hook(prompt("When is lunch?"), env=ben.variables)
    else:
        assert found(ben, "zanzibar") == []
    for folder in (ana.config.home, ben.config.home):
        assert files_holding(folder, key) == files_holding(folder, "zanzibar") == []
    assert files_holding(server.folder, "zanzibar") == []


def test_an_index_that_fell_behind_the_log_rebuilds(machine, url, monkeypatch):
    monkeypatch.setattr(protocol, "LOG_LENGTH", 2)
    ana, ben = machine("ana", url), machine("ben", url)
    (key,) = ana.capture(PORT)
    assert found(ben, "gateway") == [PORT]
    lifecycle = MemoryLifecycle(ana)
    lifecycle.purge_tombstone(lifecycle.tombstone(key).key)
    tell(ana, NOTES[1:6])
    assert (found(ben, "gateway"), found(ben, "canary")[0]) == ([], NOTES[1])


@pytest.mark.parametrize("restored", [True, False], ids=["restored", "emptied"])
def test_an_index_notices_a_server_that_went_back_in_time(machine, tmp_path, restored):
    with Server(tmp_path / "server") as server:
        ana, ben = (machine(name, f"{server.url}?{PATIENT}") for name in ("ana", "ben"))
        ana.capture("The gateway has a backup.")
        server.call("SAVE")
        shutil.move(server.folder / "dump.rdb", tmp_path)
        ana.capture("The gateway forgets this.")
        assert len(found(ben, "gateway")) == 2

        with server.down():
            if restored:
                shutil.move(tmp_path / "dump.rdb", server.folder)
        # Enough to take the log past the place that the index knew.
        later = {f"The gateway has a new {part}." for part in ("owner", "certificate", "dashboard")}
        for text in later:
            ana.capture(text)
        assert set(found(ben, "gateway")) == later | ({"The gateway has a backup."} if restored else set())


def test_doctor_explains_a_wrong_password_and_shows_it_nowhere(tmp_path, cli, home, monkeypatch):
    with Server(tmp_path, requirepass="right") as server:
        monkeypatch.setenv("HARKBACK_URL", f"{server.url.replace('://', '://:hunter2@')}?{PATIENT}")
        monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "lexical")
        run_hook(prompt(PORT))
        results = [cli("doctor"), cli("doctor", "--json"), cli("search", "port")]
    for result in results:
        assert result.exit_code == 1
        assert "user name or password" in " ".join((result.stdout + result.stderr).split())
        assert "hunter2" not in result.stdout + result.stderr
    assert files_holding(home, "hunter2") == []


def test_doctor_warns_of_a_server_that_may_lose_data(tmp_path, cli, monkeypatch):
    with Server(tmp_path, maxmemory_policy="allkeys-lru") as server:
        monkeypatch.setenv("HARKBACK_URL", f"{server.url}?{PATIENT}")
        monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "lexical")
        result = cli("doctor")
    assert result.exit_code == 0
    assert "appendonly" in result.stdout
    assert "noeviction" in result.stdout
