"""How things stand, even with everything broken."""

import time
from collections.abc import Callable
from typing import Any

from harkback.config import unknown_settings
from harkback.errors import HarkbackError
from harkback.service import review_backlog
from harkback.service.engine import Engine
from harkback.service.failures import describe
from harkback.service.settling import settle
from harkback.urls import hide_password

LOG_LINES = 5


def status(engine: Engine) -> dict[str, Any]:
    config = engine.config
    report: dict[str, Any] = {
        "enabled": config.enabled,
        "paused": False,
        "url": hide_password(config.url),
        "url_source": config.url_source,
        "agent_id": config.agent_id,
        "max_items": config.max_items,
        "max_tokens": config.max_tokens,
        "max_rules": config.max_rules,
        "max_records": config.max_records,
        "ingest": config.ingest,
        "log_path": str(config.log_path),
        "reachable": False,
        "server": None,
        "ping_ms": None,
        "retrieval_mode": config.retrieval_mode,
        "query_blind": config.retrieval_mode == "composite",
        "model": config.model,
        "record_count": 0,
        "tombstone_count": 0,
        "spooled": 0,
        "unembedded": 0,
        "unreviewed": 0,
        "counters": {},
        "last_success": {},
        "errors": [],
        "warnings": [],
        "fixes": {},
        "log_tail": [],
    }
    for name in unknown_settings(config):
        _add(report, "warnings", f"config.toml sets `{name}`, which is no setting", "Correct or remove it.")
    parts = (_store, _recall, _local) if config.enabled else (_local,)
    for part in parts:
        _read(part, engine, report)
    return report


def _read(part: Callable[[Engine, dict[str, Any]], None], engine: Engine, report: dict[str, Any]) -> None:
    try:
        part(engine, report)
    except Exception as error:  # noqa: BLE001 - reporting it is this module's job
        _add(report, "errors", describe(error), error.fix if isinstance(error, HarkbackError) else "")


def _add(report: dict[str, Any], kind: str, problem: str, fix: str) -> None:
    report[kind].append(problem)
    if fix:
        report["fixes"][problem] = fix


def _store(engine: Engine, report: dict[str, Any]) -> None:
    health = engine.ledger.store.health()
    report.update(reachable=True, server=health.server)
    for problem, fix in health.warnings:
        _add(report, "warnings", problem, fix)
    settle(engine)
    started = time.perf_counter()
    tally = engine.ledger.tally()
    report.update(
        ping_ms=round((time.perf_counter() - started) * 1000, 2),
        record_count=tally.live,
        tombstone_count=tally.buried,
        counters=tally.counters,
        last_success=tally.last_success,
    )


def _recall(engine: Engine, report: dict[str, Any]) -> None:
    report["retrieval_mode"] = engine.retriever.mode
    if not report["reachable"]:
        return
    recall = engine.retriever.describe()
    report["unembedded"] = recall["unembedded"]
    if problem := recall["model_problem"]:
        fix = "Run `harkback reindex` with a network, or set HARKBACK_MODEL to a folder that holds the model."
        _add(report, "warnings", f"recall uses keywords only: {problem}", fix)


def _local(engine: Engine, report: dict[str, Any]) -> None:
    report["enabled"] = engine.listening
    report["paused"] = engine.enabled and not engine.listening
    report["spooled"] = len(engine.spool.waiting())
    report["unreviewed"] = review_backlog.waiting(engine)
    report["log_tail"] = engine.failures.tail(LOG_LINES)
    report["counters"] = report["counters"] | engine.failures.counts()
