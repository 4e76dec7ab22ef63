"""One name for all the ways of writing a remote's URL."""

import re
from urllib.parse import unquote

from harkback.project.git_config import Settings

_SCHEME = re.compile(r"(?:[a-z][a-z0-9+.-]*+::)?[a-z][a-z0-9+.-]*+://", re.IGNORECASE)
_SCP_FORM = re.compile(r"(?![a-zA-Z]:[\\/])[^/:]++:")  # "host:path", but not "C:\path"
# What precedes the first slash when that slash is part of a password: neither a port nor a host ends it.
_UNFINISHED_PASSWORD = re.compile(r"[^:\[]*+:(?!\d++$)(?:[^@]*+|.*@[^@.]*+)")
_HOST = re.compile(r"\[[^\]]*+\]|[^/:]*+")

# Hosts whose ssh and https addresses differ by more than the scheme.
_SAME_REPOSITORY = [
    (r"^(?:www|ssh|altssh)\.(github\.com|gitlab\.com|bitbucket\.org)/", r"\1/"),
    (r"^(?:ssh\.dev\.azure\.com|vs-ssh\.visualstudio\.com)/v3/", "dev.azure.com/"),
    (r"^([\w-]+)\.visualstudio\.com/(?:defaultcollection/)?", r"dev.azure.com/\1/"),
    (r"^(dev\.azure\.com/[^/]+/[^/]+)/_git/", r"\1/"),
    (r"^([^/]+)/scm/([^/]+/[^/]+)$", r"\1/\2"),  # Bitbucket Data Center
]


def normalise_remote(url: str) -> str:
    """`host/path` in lower case, without scheme, credentials, port or `.git`. A local path stays a path."""
    url = url.strip()
    if (path := local_path(url)) is not None:
        return _without_suffix(path)
    host, path = _host_and_path(url)
    name = _without_suffix("/".join(filter(None, [host, *unquote(path).split("/")])).lower())
    for pattern, replacement in _SAME_REPOSITORY:
        name = re.sub(pattern, replacement, name)
    return name


def local_path(url: str) -> str | None:
    """The path, where the remote is a folder on this machine."""
    if url.lower().startswith("file://"):
        return unquote(url[len("file://") :])
    return None if _SCHEME.match(url) or _SCP_FORM.match(url) else url


def is_alias(url: str) -> bool:
    """Whether it may be a shorthand such as `gh:acme/shop`.

    A rewrite of a full address is not followed: it points at one machine's mirror, and the project's
    name has to be the same for the whole team.
    """
    return local_path(url) is None and "." not in _host_and_path(url)[0]


def expand_alias(url: str, settings: Settings) -> str:
    """Applies the longest `url.<base>.insteadOf` that fits."""
    fitting = [
        (prefix, name.removeprefix("url.").removesuffix(".insteadof"))
        for name, prefix in settings
        if name.startswith("url.") and name.endswith(".insteadof") and url.startswith(prefix)
    ]
    prefix, base = max(fitting, key=lambda rewrite: len(rewrite[0]), default=("", ""))
    return base + url.removeprefix(prefix)


def _host_and_path(url: str) -> tuple[str, str]:
    scheme = _SCHEME.match(url)
    address = url[scheme.end() :] if scheme else url
    authority, slash, path = address.partition("/")
    if scheme and "@" in path and _UNFINISHED_PASSWORD.fullmatch(authority):
        authority, slash, path = path.rpartition("@")[2].partition("/")
    address = authority.rpartition("@")[2] + slash + path
    host = found[0] if (found := _HOST.match(address)) else ""
    path = address.removeprefix(host)
    path = re.sub(r"^:\d*|[?#].*", "", path) if scheme else path.removeprefix(":")
    return host.rstrip("."), path


def _without_suffix(name: str) -> str:
    return name.rstrip("/").removesuffix(".git").rstrip("/")
