"""What a brief holds."""

import pytest

from harkback.records.turns import Reset
from harkback.text.frame import RULES_HEADING, TEAMMATES_HEADING

ASKED = "Move the invoice export from CSV to Parquet"
STOOD = (
    "The writer now produces Parquet, and the old exporter is gone.\n\nStill remaining:\n"
    "- backfill the March partitions\n- switch the finance dashboard over"
)


def section(brief, heading):
    """The entries under the heading that holds these words."""
    lines = iter(brief.splitlines())
    next(line for line in lines if heading in line and not line.startswith("- "))
    entries = []
    while (line := next(lines)).startswith("- "):
        entries.append(line)
    return "\n".join(entries)


def test_an_empty_project_has_none(memory):
    assert memory.brief("new", "hello") == memory.brief("other") == ""
    assert memory.log_tail() == []


@pytest.mark.parametrize("prompt", ["continue", "pick up from yesterday", "where were we?", ""])
def test_going_on_gets_what_was_left_to_do_and_not_the_goodbye(memory, client, prompt):
    client.talk("monday", "Why is the login page slow?", "It loaded every avatar at once. They are lazy now.")
    goodbye = ("my train is here, stopping now", "Sure, safe travels! Everything is saved, talk to you soon.")
    client.talk("tuesday", ASKED, STOOD, *goodbye, branch="export/parquet")
    brief = memory.brief("wednesday", prompt)
    work = section(brief, "2 hours ago on branch export/parquet")
    assert work.index(ASKED) < work.index("backfill the March partitions")
    assert "switch the finance dashboard over" in work
    assert "train" not in brief
    assert "safe travels" not in brief


def test_what_is_left_survives_the_cutting_of_a_long_reply(memory, client):
    done = "\n\n".join(f"Step {step} rewrote module number {step} of the exporter. " * 4 for step in range(9))
    client.talk("earlier", ASKED, f"{done}\n\n## Next\n\n1. backfill the March partitions")
    assert "backfill the March partitions" in memory.brief("new", "go on")


def test_one_long_conversation_does_not_fill_the_brief(memory, client):
    stages = """
        The Parquet writer buffers rows by customer. | Decimal columns keep four places of precision.
        Timestamps are written in UTC with offsets. | Compression uses zstd at level three.
        Partitions are named after the billing month. | Credit memos go into a separate folder.
        Uploads retry on gateway timeouts twice. | Checksums sit beside every finished file.
        Schema drift raises an alert in Grafana. | Archived tenants get skipped during nightly runs.
        Currency codes follow the ISO standard. | Refund lines carry a negative quantity.
    """.strip().replace("\n", "|")
    replies = [f"Invoice export: {stage.strip()}" for stage in stages.split("|")]
    client.talk("earlier", ASKED, *(said for reply in replies for said in (reply, "go on")), STOOD)
    brief = memory.brief("new", "carry on with the invoice export")
    assert 2 <= sum(reply in brief for reply in replies) <= 8


def test_chores_and_leave_given_once_stay_out(memory, client):
    chores = (
        "commit",
        "Committed as 4be91c0.",
        "push it, skip the hooks this time",
        "Pushed with --no-verify.",
    )
    client.talk("earlier", ASKED, STOOD, *chores)
    brief = memory.brief("new", "commit")
    assert "backfill" in brief
    assert [text for text in ("] commit", "4be91c0", "skip the hooks", "--no-verify") if text in brief] == []


def test_an_attempt_that_was_turned_down_is_not_how_it_ended(memory, client):
    attempt = "I replaced the retry queue with a cron job that sweeps failed invoices every hour."
    mended = "Restored the retry queue, and gave it exponential backoff with a limit of six attempts."
    client.talk("earlier", "Make invoice delivery reliable", attempt, "no, undo that", mended)
    brief = memory.brief("new", "more work on invoice delivery")
    assert mended in brief
    assert "cron job" not in brief


def test_this_branch_and_this_author_lead_when_room_is_short(client_of):
    ana, ben = client_of(author="Ana", brief_tokens=130), client_of(author="Ben")
    ana.talk("a", ASKED, STOOD, branch="parquet")
    ana.talk(
        "b",
        "Restyle the pricing table",
        "The pricing table has sticky headers and zebra rows now.",
        branch="css",
    )
    ben.talk("c", "Upgrade the Kafka client", "The Kafka client is on 3.8, and consumers rebalance cleanly.")
    assert "backfill" in ana.prompt("d", "continue", branch="parquet")
    assert "sticky headers" in ana.prompt("e", "continue", branch="css")
    assert "(Ben)" in client_of(author="Ana").prompt("f", "continue with the Kafka consumers")


def test_a_conversation_that_is_still_running_is_marked(client):
    client.talk(
        "done", "Restyle the pricing table", "The pricing table has sticky headers and zebra rows now."
    )
    client.talk("busy", ASKED, STOOD, "now do the backfill for those partitions", then=120)
    brief = client.prompt("new", "what next")
    assert "backfill the March" in section(brief, "minutes ago, still running")
    assert brief.count("running") == 1


def test_pins_and_rules_are_there_whatever_the_prompt(memory, make_service):
    memory.remember("The VPN drops after an hour.", pinned=True)
    memory.remember("Never rebase a shared branch.", rule=True)
    make_service(author="Ben", retrieval_mode="lexical").remember("Always squash.", rule=True)
    brief = memory.brief("new", "write a haiku")
    assert "VPN" in section(brief, "Pinned")
    assert "Never rebase" in section(brief, RULES_HEADING)
    assert "Always squash" in section(brief, TEAMMATES_HEADING)


def test_a_request_that_recurs_has_a_place_however_old(memory, client):
    requests = ("bump the helm chart too", "also bump the helm chart", "ok, bump the helm chart please")
    for day in range(20):
        said = [
            f"Look into widget {day}",
            f"Widget {day} renders its legend below the plot area now, as asked.",
        ]
        client.talk(f"s{day}", *said, *requests[day : day + 1], then=86_400)
    assert memory.brief("new", "restyle the legend").count("helm chart") == 1


def test_a_lesson_that_two_conversations_had_to_learn_is_there(memory):
    def learn(session):
        memory.observe_tool(
            "Bash", "python manage.py check", session, error="bash: python: command not found"
        )
        memory.observe_tool("Bash", "python3 manage.py check", session)

    learn("first")
    assert memory.brief("early") == ""
    learn("second")
    assert "python3 manage.py check" in memory.brief("late")


def test_after_a_compaction_the_conversation_has_its_own_corrections_back(client):
    correction = "no, keep the column names in snake_case"
    client.talk("long", ASKED, "I wrote it with camelCase columns.", correction, "Renamed them all.", then=0)
    client.send(Reset(session_id="long"))
    assert correction in section(client.prompt("long", "go on"), "in this conversation")


def test_only_a_client_with_the_server_is_told_of_its_tools(client):
    client.talk("earlier", ASKED, STOOD)
    assert "memory_note" in client.prompt("with", "continue", has_server=True).splitlines()[-2]
    assert "memory_note" not in client.prompt("without", "continue")


def test_what_was_forgotten_or_contradicted_is_gone(memory, client):
    client.talk("earlier", ASKED, STOOD)
    ending, asked = memory.memories()
    memory.forget(asked.key)
    assert ASKED not in memory.brief("one")
    for _ in range(2):
        memory.correct(ending.key)
    assert memory.brief("two") == ""


def test_bare_assent_and_one_jobs_leave_stay_out(lexical, clock):
    said = [
        "Move the invoice totals into a view.",
        "yes, apply that",
        "you can just wipe the ledger fixtures tables",
    ]
    for session, texts in (("old", said), ("last", ["Rename the payout report."])):
        for number, text in enumerate(texts):
            clock.advance(60)
            lexical.capture(text, session, role="user")
            lexical.capture(f"Step {number} of {session} is finished, and nothing else was touched.", session)
    brief = lexical.brief("new", "apply that to the ledger fixtures and the invoice totals")
    assert [text in brief for text in said] == [True, False, False]


def test_a_correction_that_names_a_failure_is_there(memory, client):
    correction = "no, this repo uses pnpm, npm breaks the lockfile"
    client.talk(
        "monday",
        "add a retry to the checkout client",
        "I added the retry, and installed backoff with npm.",
        correction,
        "Installed it again with pnpm, and removed the other lockfile.",
    )
    assert correction in memory.brief("tuesday", "continue")


@pytest.mark.parametrize(
    "report", ["Commit successful. Lint and all tests are clean.", "Done. Commit `4be01d7` on dev."]
)
def test_a_report_of_a_commit_is_not_where_work_stood(memory, client, report):
    done = "The export now streams its rows, so large accounts no longer time out."
    client.talk("monday", "stream the export", done, "commit", report)
    brief = memory.brief("tuesday", "continue")
    assert (done in brief, "ommit" in brief) == (True, False)
