"""Reading a server URL. No error repeats a value from it, since any part may be a misplaced password."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from harkback.errors import StoreError
from harkback.store.protocol import WAIT_SECONDS

DEFAULT_PORT = 6379
IN_A_CLUSTER = ("is part of a cluster", "Start the `url` setting with redis+cluster:// or rediss+cluster://.")

_TLS_FILES = ("ssl_ca_certs", "ssl_ca_path", "ssl_certfile", "ssl_keyfile")
_TLS_OPTIONS = (*_TLS_FILES, "ssl_password", "ssl_cert_reqs", "ssl_check_hostname")
_OPTIONS = ("db", "username", "password", "socket_timeout", *_TLS_OPTIONS)  # named as in redis-py
_FIRST_OPTION = re.compile(rf"\?(?=(?:{'|'.join(_OPTIONS)})=)")


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


@dataclass(frozen=True, slots=True)
class ServerUrl:
    addresses: tuple[Address, ...]
    cluster: bool
    tls: bool
    wait: float
    options: dict[str, Any] = field(repr=False)  # for redis-py's connection


def parse(url: str) -> ServerUrl:
    scheme, _, rest = url.partition("://")
    # By hand, since people leave "@", "/", "?" and "#" in a password unescaped.
    location, *query = _FIRST_OPTION.split(rest, maxsplit=1)
    credentials, _, location = location.rpartition("@")
    hosts, _, database = location.partition("/")
    username, _, password = credentials.partition(":") if ":" in credentials else ("", "", credentials)

    given = {"username": username, "password": password, "db": database.rstrip("/")}
    given |= dict(pair.partition("=")[::2] for pair in "".join(query).split("&") if pair)
    options: dict[str, Any] = {name: unquote(value) for name, value in given.items() if value}
    if "?" in location or options.keys() - _OPTIONS:
        raise _bad(f"has an unknown option (these are known: {', '.join(_OPTIONS)})")

    tls, cluster = scheme.startswith(("rediss", "valkeys")), scheme.endswith("+cluster")
    if not tls and options.keys() & _TLS_OPTIONS:
        raise _bad("has TLS options, which need rediss:// or rediss+cluster://")
    if "," in hosts and not cluster:
        raise _bad("names several servers, which needs redis+cluster://")
    _convert_tls_options(options)
    try:
        addresses = tuple(map(_address, hosts.split(",")))
        options["db"] = int(options.get("db", 0))
        wait = float(options.pop("socket_timeout", WAIT_SECONDS))
    except ValueError:
        raise _bad("has a bad host, port, database number or socket_timeout") from None
    if not 0 < wait < math.inf:
        raise _bad("needs a positive socket_timeout")
    return ServerUrl(addresses, cluster, tls, wait, options)


def _address(text: str) -> Address:
    parts = urlsplit(f"//{text}")
    if not (parts.hostname and parts.hostname.encode("idna")):
        raise ValueError
    return Address(parts.hostname, DEFAULT_PORT if parts.port is None else parts.port)


def _convert_tls_options(options: dict[str, Any]) -> None:
    for name in options.keys() & _TLS_FILES:
        try:
            options[name] = Path(options[name]).expanduser().resolve(strict=True)
        except (OSError, RuntimeError, ValueError):
            raise _bad(f"has a TLS option, {name}, whose file does not exist") from None
    if "ssl_keyfile" in options and "ssl_certfile" not in options:
        raise _bad("has an ssl_keyfile without its ssl_certfile")
    if "ssl_certfile" in options:
        options.setdefault("ssl_password", "")  # or OpenSSL would ask for it on the terminal
    if options.get("ssl_cert_reqs", "required") not in ("none", "optional", "required"):
        raise _bad("needs an ssl_cert_reqs of none, optional or required")
    if "ssl_check_hostname" in options:
        options["ssl_check_hostname"] = options["ssl_check_hostname"].lower() not in ("0", "false", "no")


def _bad(problem: str) -> StoreError:
    return StoreError(f"the store's URL {problem}", fix="Write it as redis://USER:PASSWORD@HOST:PORT/DB.")
