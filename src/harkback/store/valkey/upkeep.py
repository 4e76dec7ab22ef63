"""Looking after the servers themselves. Commands that an ACL or a host may forbid are optional."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from harkback.store.protocol import Health
from harkback.store.valkey.url import IN_A_CLUSTER, Address

if TYPE_CHECKING:
    from harkback.store.valkey.servers import Servers

REWRITE_SECONDS = 5.0  # the longest that a scrub waits for each of a server's files
POLL_SECONDS = 0.02

# A script that does not declare itself read-only is refused whenever a write would be.
_WRITE_PROBE = "#!lua\nreturn 1"


def health(servers: "Servers") -> Health:
    names, warnings = [], []
    for address in servers.primaries():
        servers.send_to(address, "EVAL", _WRITE_PROBE, 0)
        info = _info(servers, address)
        names.append(_name(info))
        risks = list(_risks(info, _takes_snapshots(servers, address)))
        if info.get("cluster_enabled") == "1" and not servers.url.cluster:
            risks.append(IN_A_CLUSTER)
        warnings += [(f"the server {address} {problem}", fix) for problem, fix in risks]
    cluster = f", cluster of {len(names)} primaries" if len(names) > 1 else ""
    return Health(names[0] + cluster, tuple(warnings))


def rewrite_files(servers: "Servers", address: Address) -> None:
    """Deleted text stays in the append-only file and the snapshot until they are written anew."""
    if _info(servers, address).get("aof_enabled") == "1":
        _run_in_background(servers, address, "BGREWRITEAOF")
    if _takes_snapshots(servers, address):
        _run_in_background(servers, address, "BGSAVE")


def _run_in_background(servers: "Servers", address: Address, command: str) -> None:
    deadline = time.monotonic() + REWRITE_SECONDS
    _wait_for_files(servers, address, deadline)  # one that is under way may still hold the text
    if servers.send_to(address, command, optional=True):
        _wait_for_files(servers, address, deadline)


def _wait_for_files(servers: "Servers", address: Address, deadline: float) -> None:
    signs = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
    while time.monotonic() < deadline and "1" in map(_info(servers, address).get, signs):
        time.sleep(POLL_SECONDS)


def _info(servers: "Servers", address: Address) -> dict[str, str]:
    text: bytes = servers.send_to(address, "INFO", optional=True) or b""
    return dict(line.partition(":")[::2] for line in text.decode(errors="replace").splitlines())


def _takes_snapshots(servers: "Servers", address: Address) -> bool | None:
    setting = servers.send_to(address, "CONFIG", "GET", "save", optional=True)
    return bool(setting[1]) if setting else None


def _name(info: dict[str, str]) -> str:
    if "valkey_version" in info:
        return f"Valkey {info['valkey_version']}"
    return f"Redis {info['redis_version']}" if "redis_version" in info else "Valkey or Redis"


def _risks(info: dict[str, str], takes_snapshots: bool | None) -> Iterator[tuple[str, str]]:
    if not info:
        yield "does not show its persistence and eviction settings", "Allow this user the INFO command."
    if info.get("aof_enabled") == "0":
        problem = {
            False: "has no persistence: a restart loses every memory",
            True: "has only snapshots for persistence: a crash loses what was stored since the last",
            None: "has no append-only persistence: a restart may lose memories",
        }[takes_snapshots]
        yield problem, "Set `appendonly yes` in its configuration."
    if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        loss = "whole projects" if policy.startswith("allkeys") else "sessions and telemetry"
        yield (
            f"has the eviction policy {policy}: when full, it may lose {loss}",
            "Set `maxmemory-policy noeviction` in its configuration.",
        )
