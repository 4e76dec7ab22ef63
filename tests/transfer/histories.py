"""Writes the same conversation as each client keeps it, in the client's usual place."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import zstandard

from harkback import MemoryConfig
from harkback.store.ledger import Ledger
from harkback.store.opening import open_store

CAPTURED = Path(__file__).parents[1] / "fixtures" / "history"
HARNESSES = ("claude-code", "codex", "hermes", "openclaw", "gemini", "opencode")
START = 1_760_000_000.0


def write_history(harness, texts, *, session="s1", folder=None, start=START):
    """`texts` alternate between the user and the assistant, a minute apart. Returns the file."""
    turns = [
        ("assistant" if index % 2 else "user", text, start + 60 * index, f"{session}-t{index // 2}")
        for index, text in enumerate(texts)
    ]
    return globals()[f"_{harness.replace('-', '_')}"](turns, session, str(folder or Path.cwd()))


def write_lines(path, rows):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def iso(at):
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def stored(url=None):
    """{agent: {key: entry}}, without the store's revisions."""
    with closing(open_store(url or MemoryConfig().url)) as store:
        return {
            agent: {
                entry.key: replace(entry, revision=0)
                for page in Ledger(store, agent, float).pages()
                for entry in page
            }
            for agent in store.agents()
        }


def live(url=None):
    memories = (entry.live for entries in stored(url).values() for entry in entries.values() if entry.live)
    return sorted(memories, key=lambda memory: (memory.created_at, memory.part))


def _database(path, schema):
    path.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript("PRAGMA synchronous = OFF;" + schema.replace("TABLE", "TABLE IF NOT EXISTS"))
    return closing(connection)


def _claude_code(turns, session, folder):
    rows = [
        {
            "type": role,
            "uuid": f"{turn}-{role}",
            "sessionId": session,
            "cwd": folder,
            "timestamp": iso(at),
            "message": {"role": role, "id": turn, "content": [{"type": "text", "text": text}]},
        }
        | ({"promptId": turn} if role == "user" else {})
        for role, text, at, turn in turns
    ]
    return write_lines(Path.home() / ".claude" / "projects" / "-a-project" / f"{session}.jsonl", rows)


def _codex(turns, session, folder):
    rows = [
        {"timestamp": iso(turns[0][2]), "type": "session_meta", "payload": {"id": session, "cwd": folder}}
    ]
    for role, text, at, turn in turns:
        content = [{"type": "text", "text": text}]
        item = {"type": "UserMessage" if role == "user" else "AgentMessage", "content": content}
        event = {"type": "item_completed", "turn_id": turn, "item": item}
        message = {"type": "message", "role": role, "content": content}
        rows.append({"timestamp": iso(at), "type": "response_item", "payload": message})
        rows.append({"timestamp": iso(at), "type": "event_msg", "payload": event})
    return write_lines(Path.home() / ".codex/sessions/2025/10/09" / f"rollout-{session}.jsonl", rows)


def _hermes(turns, session, folder):
    path = Path.home() / ".hermes" / "state.db"
    schema = """
        CREATE TABLE sessions (id, source, parent_session_id, end_reason, started_at, cwd);
        CREATE TABLE messages (
            id INTEGER PRIMARY KEY, session_id, role, content, timestamp,
            tool_calls, active DEFAULT 1, compacted DEFAULT 0
        );
    """
    with _database(path, schema) as db:
        db.execute("INSERT INTO sessions VALUES (?, 'cli', NULL, NULL, ?, ?)", (session, turns[0][2], folder))
        db.executemany(
            "INSERT INTO messages (session_id, role, content, timestamp) VALUES (?, ?, ?, ?)",
            [(session, role, text, at) for role, text, at, _ in turns],
        )
    return path


def _openclaw(turns, session, folder):
    path = Path.home() / ".openclaw/agents/main/agent/openclaw-agent.sqlite"
    schema = """
        CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd);
        CREATE TABLE session_windows (session_id, session_key);
    """
    events = [{"type": "session", "id": session, "timestamp": iso(turns[0][2]), "cwd": folder}]
    for role, text, at, turn in turns:
        run = {"__openclaw": {"runId": turn}} if role == "assistant" else {}
        events.append(
            {"type": "message", "timestamp": iso(at), "message": {"role": role, "content": text} | run}
        )
    with _database(path, schema) as db:
        db.execute("INSERT INTO session_windows VALUES (?, 'agent:main:main')", (session,))
        for number, event in enumerate(map(json.dumps, events)):
            columns = (None, zstandard.compress(event.encode())) if number % 2 else (event, None)
            db.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?)", (session, number, *columns))
    return path


def _gemini(turns, session, folder):
    rows = [{"sessionId": session, "projectHash": "0" * 64, "startTime": iso(turns[0][2]), "kind": "main"}]
    for role, text, at, turn in turns:
        kind, content = ("user", [{"text": text}]) if role == "user" else ("gemini", text)
        rows.append({"id": f"{turn}-{role}", "timestamp": iso(at), "type": kind, "content": content})
    project = Path.home() / ".gemini" / "tmp" / Path(folder).name
    path = write_lines(project / "chats" / f"session-{session}.jsonl", rows)
    (project / ".project_root").write_text(folder)
    return path


def _opencode(turns, session, folder):
    path = Path.home() / ".local/share/opencode/opencode.db"
    schema = """
        CREATE TABLE session (id, parent_id, directory, time_created);
        CREATE TABLE message (id, session_id, time_created, data);
        CREATE TABLE part (id, message_id, data);
    """
    with _database(path, schema) as db:
        db.execute("INSERT INTO session VALUES (?, NULL, ?, ?)", (session, folder, turns[0][2] * 1000))
        for role, text, at, turn in turns:
            name = turn if role == "user" else f"{turn}-reply"
            info = {"role": role, "time": {"created": at * 1000}}
            info |= {"parentID": turn, "finish": "stop"} if role == "assistant" else {}
            db.execute(
                "INSERT INTO message VALUES (?, ?, ?, ?)", (name, session, at * 1000, json.dumps(info))
            )
            db.execute(
                "INSERT INTO part VALUES (?1, ?1, ?2)", (name, json.dumps({"type": "text", "text": text}))
            )
    return path
