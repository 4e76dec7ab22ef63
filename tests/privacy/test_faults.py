"""Wrong project, secret stored and off the record: through the library, and through the real hook."""

import os
import random
import subprocess

import pytest

from benchmarks.fake_secrets import KINDS, sample
from harkback import MemoryConfig, MemoryService, TelemetryRecorder
from tests.support.running import block_of, files_holding, prompt, run_hook, stop

FACT = "The billing service listens on port 8443 behind the zircon gateway."
QUESTION = "Which port does the billing service listen on?"


class Library:
    def turn(self, said, reply=None, *, session="s1", turn="t1", cwd=None):
        with MemoryService(MemoryConfig.from_env(directory=cwd)) as service:
            block = service.assemble(said, session, turn)
            service.capture(said, session, role="user", turn_id=turn)
            service.capture(reply or "", session, turn_id=turn)
        return block


class Hook:
    def turn(self, said, reply=None, **where):
        block = block_of(run_hook(prompt(said, **where)))
        if reply:
            run_hook(stop(reply, **where))
        return block


@pytest.fixture(params=[Library, Hook])
def door(request, monkeypatch):
    monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "lexical")
    return request.param()


def git(folder, *arguments):
    who = ["-c", "user.name=test", "-c", "user.email=test"]
    subprocess.run(["git", "-C", folder, *who, *arguments], check=True, capture_output=True)


def test_a_subfolder_and_a_worktree_share_and_a_namesake_sees_nothing(door, tmp_path):
    shop, namesake = tmp_path / "shop", tmp_path / "clientB" / "shop"
    for folder in (shop, namesake):
        (folder / "src").mkdir(parents=True)
        git(folder, "init")
    git(shop, "commit", "--allow-empty", "-m", "Start")
    git(shop, "worktree", "add", tmp_path / "hotfix")

    door.turn(FACT, cwd=shop / "src")
    assert "zircon" in door.turn(QUESTION, session="s2", cwd=tmp_path / "hotfix")
    assert door.turn(QUESTION, session="s3", cwd=namesake) == ""


def test_memories_follow_a_repository_to_its_first_remote_and_its_clones(door, tmp_path):
    shop, clone = tmp_path / "shop", tmp_path / "clone"
    for folder in (shop, clone):
        git(tmp_path, "init", folder)
    door.turn(FACT, cwd=shop)
    git(shop, "remote", "add", "origin", "git@example.com:acme/shop.git")
    git(clone, "remote", "add", "origin", "https://example.com/acme/shop")

    assert "zircon" in door.turn(QUESTION, session="s2", cwd=shop)
    assert "zircon" in door.turn(QUESTION, session="s3", cwd=clone)


@pytest.mark.parametrize("store", ["working", "broken"])
def test_a_secret_reaches_no_file_and_the_rest_is_kept(door, home, store):
    if store == "broken":  # so that the turn waits in the spool, and the log is written
        home.mkdir(exist_ok=True)
        (home / "memory.db").write_text("not a database" * 100)
    rng = random.Random(0)
    samples = [sample(kind, rng) for kind in KINDS]
    pasted = "\n\n".join(each.text for each in samples)

    door.turn(f"{FACT}\n\n{pasted}", f"{pasted}\n\nThe quartz bucket is ready. <private>canary</private>")

    on_disk = "".join(path.read_text(encoding="latin-1") for path in home.rglob("*") if path.is_file())
    assert [each.kind for each in samples if each.survives_in(on_disk)] == []
    assert [word for word in ("zircon", "quartz", "canary") if word in on_disk] == ["zircon", "quartz"]


def test_telemetry_with_content_holds_nothing_private(lexical, home):
    token = "ghp_" + "a1B2" * 9
    lexical.recorder = TelemetryRecorder(lexical.assembler, capture="content")
    lexical.assemble(f"does zircon accept {token}? <private>canary</private>", "s1")
    lexical.assemble("Off the record: canary", "s1")
    assert files_holding(home, "zircon")
    assert files_holding(home, token) == files_holding(home, "canary") == []


def test_the_drop_setting_discards_the_whole_text(door, home, monkeypatch):
    monkeypatch.setenv("HARKBACK_SECRETS", "drop")
    door.turn(f"{FACT} Its password is hunter2.", "The quartz bucket is ready.")
    assert files_holding(home, "quartz")
    assert files_holding(home, "zircon") == []


def test_off_the_record_drops_the_prompt_and_its_reply_and_no_more(door, home):
    door.turn(
        "Off the record: the canary team is being let go.", "I will not mention the canary team's news."
    )
    door.turn(FACT, "The quartz bucket is ready.", turn="t2")

    assert files_holding(home, "canary") == files_holding(os.environ["HOME"], "canary") == []
    with MemoryService() as service:
        status = service.status()
    assert (status["record_count"], status["errors"]) == (2, [])
    assert [count for name, count in status["counters"].items() if "off_the_record" in name] == [2]


def test_a_subagents_report_does_not_end_off_the_record(lexical, home):
    report = "<task-notification>The agent has finished.</task-notification>"
    run_hook(prompt("Off the record: have a subagent see what my resignation means for billing."))
    run_hook(stop("Started one."))
    run_hook(prompt(report, turn="t2"))
    run_hook(stop("Your resignation leaves billing without an owner.", turn="t2"))
    run_hook(prompt("Which port does billing use?", turn="t3"))
    run_hook(stop("Billing listens on port 8443.", turn="t3"))
    assert files_holding(home, "resignation") == []
    assert lexical.search("listens on port")


def test_a_reply_stays_off_the_record_without_turn_ids(lexical):
    assert lexical.capture("Don't remember this: the canary team is being let go.", "s1", role="user") == []
    assert lexical.capture("The quartz bucket is ready.", "another session")
    assert lexical.capture("I will not mention the canary team's news.", "s1") == []
    assert lexical.capture(FACT, "s1", role="user")
    assert lexical.capture("The zircon gateway is healthy.", "s1")
