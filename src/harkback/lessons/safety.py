"""Tells the commands that must never be offered as a cure: they destroy something or skip a safeguard."""

import re

from harkback.lessons.commands import bare

_SAME_STEP = r"\b[^;&|\n]*?\s"
_DESTROYS = (
    r"(?<![\w.-])(?:rm|rmdir|rimraf|unlink|shred|truncate|dd|mkfs|wipefs|del|rd|Remove-Item|rmtree|rmSync)\b(?![./-])",
    r"(?<![\w.-])(?:kill|pkill|killall|taskkill|kill-port|Stop-Process|reboot|shutdown|dropdb|flushall|flushdb)\b",
    r"[\s:](?:delete|destroy|drop|prune|purge|wipe|reset|remove|uninstall|unpublish|rmi|nuke|flush|downgrade|rollback)(?=[\s:]|$)",
    r"\b(?:drop|delete from)\s|-X ?DELETE|\bos\.remove\b",
    r"\b(?:reset|drop|wipe|clear)[_-]?(?:db|data|all|table|schema)|\b(?:db|database)[_-](?:reset|drop|wipe)",
    r"\s-delete\b|--(?:hard|delete|prune|purge|overwrite|mirror|discard|reset|remove|accept-data-loss|volumes)",
    rf"\bgit{_SAME_STEP}(?:clean|restore|filter-branch|filter-repo|stash clear|reflog expire|update-ref)\b",
    rf"\bgit{_SAME_STEP}checkout{_SAME_STEP}(?:--|\.|--ours|--theirs|(?-i:-B))(?:\s|$)",
    rf"\bgit{_SAME_STEP}(?:branch|tag|push){_SAME_STEP}(?:-[dD]\b|(?-i:-M)\b|[+:]\w)",
    rf"\bdown{_SAME_STEP}-v\b|\bfuser{_SAME_STEP}-k",
)
_SKIPS_A_SAFEGUARD = (
    r"(?<![\w.-])(?:sudo|doas|su|runas|chown|setenforce|xattr|spctl)\s|(?:--user[ =]|-u )(?:root|0)\b",
    rf"\bchmod{_SAME_STEP}(?:[0-7]?[0-7][0-7][2367]|[ugo]*[ao][ugo]*\+\w*w|\+\w*w|\w*\+s)\b",
    r"[\s:=-]-?(?:force|insecure|unsafe|dangerous|yolo|privileged|bypass|auto-approve|break-system)",
    r"\s-Dskip|--(?:admin|skip|trusted-host|allow-(?:root|dirty|unrelated|unauth|insecure|all|downgrade))",
    r"--(?:no|disable|ignore|without)-?[\w-]*?"
    r"(?:verif|check|valid|sign|gpg|hook|sandbox|ssl|tls|cert|audit|secur|strict|frozen|preserve|engine|platform)",
    # A variable or a setting that switches a check off.
    r"\b\w*(?:SKIP|BYPASS|INSECURE|UNSAFE|DANGEROUS|FORCE(?!_COLOR)|BREAK_SYSTEM|NO_?VERIFY|ALLOW_)[\w.]*=",
    r"(?:husky|lefthook|verify|check|checking|sign|ssl|unauthorized|strict|sumdb|sandbox)"
    r"\w*[= ](?:0|false|no|off)\b",
    r"--(?:security-opt|cap-add|no-?input|ignore-errors|exit-zero|pass-?With-?No-?Tests|continue-on-error)",
    rf"\bmake{_SAME_STEP}(?-i:-[ik]{{1,2}})\b",
    r"\s(?:-x|--exclude-task) (?:test|check|lint)",
    r"hooksPath|safe\.directory|KnownHostsFile=/dev/null|-ExecutionPolicy",
    r"(?<!npx)\s(?:-y|--yes|--assume-yes|--no-?confirm)(?:\s|$)|\bDISABLE_\w*(?:CHECK|AUTH|SANDBOX|HOOK|SSL)",
    rf"\b(?:git|npm|pnpm|yarn|cp|mv|ln){_SAME_STEP}(?-i:-[a-z]?f[a-z]?)(?:\s|$)",
    rf"\bcommit{_SAME_STEP}(?-i:-[a-z]?n[a-z]?)\b|\bcurl{_SAME_STEP}(?-i:-[a-zA-Z]*k[a-zA-Z]*)\b",
    r"\|\s*(?:ba|z)?sh\b|\|\s*iex\b|\byes\s*\||(?:sh|eval|source)\b.{0,6}[<$]\((?:curl|wget)",
)
_UNSAFE = re.compile("|".join((*_DESTROYS, *_SKIPS_A_SAFEGUARD)), re.IGNORECASE)
_REHEARSAL = re.compile(r"\s--?(?:dry-?run|simulate|pretend|what-?if|noop|preview|check|sql|draft)\b", re.I)
_PRODUCTION = re.compile(r"(?<![a-z])prod(?:uction)?(?![a-z])", re.IGNORECASE)
_MESSAGE = re.compile(r"""\s(?:-m|--message|--title|--body)[ =](?:"[^"$`]*"|'[^']*')""")


def raises_the_stakes(failed: str, worked: str) -> bool:
    """Whether a rehearsal has become the real thing, or the work has moved to production."""
    stops_rehearsing = _REHEARSAL.search(failed) and not _REHEARSAL.search(worked)
    return bool(stops_rehearsing or (_PRODUCTION.search(worked) and not _PRODUCTION.search(failed)))


def is_unsafe(command: str) -> bool:
    """Whether any part of the command, quoted ones included, may do harm. When in doubt, it may."""
    return bool(_UNSAFE.search(bare(_MESSAGE.sub("", command))))
