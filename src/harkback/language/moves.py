"""What a turn does, going by its English wording: it orders, objects, revises, permits or reports."""

import re

OPENING = 160  # characters; an objection or a report comes first
SHORT_REPORT = 240

_LEAD_IN = (
    r"(?:(?:ok|okay|yes|yeah|so|now|then|also|and|just|please|pls|cool|great|nice|good|hm+|oh|ah)\W+){0,4}"
)
_ORDER = re.compile(
    rf"{_LEAD_IN}(?:let['’]?s|let us|(?:can|could|would|will) (?:you|we)|i (?:want|need|would like) you"
    r"|add|apply|build|bump|change|check|clean|commit|continue|create|delete|deploy|do|fix|format"
    r"|go|implement"
    r"|install|make|merge|move|open|proceed|pull|push|put|rebase|refactor|remove|rename|replace|rerun|retry"
    r"|review|run|ship|start|try|update|verify|write)\b(?! (?:is|are|was|were|not|fails?|failed|takes)\b)",
    re.I,
)
_OBJECTION = re.compile(
    r"^(?:(?:hm+|oh|ah|ugh|sorry|ok|okay)\W+)?(?:no+(?=\s*(?:[,.!:;-]|$)| (?:no|wait|i|it|that|this"
    r"|we|you)\b)"
    r"|nope|nah|wait\W|wrong|stop\W|but\b|actually\b|not (?:that|this|like|quite|what|really)|don['’]?t\b)"
    r"|\b(?:revert(?:ed)?|undo|undid|roll(?:ed)? (?:\w+ )?back|(?:put|change|switch|set) (?:\w+ )?back)\b"
    r"|\b(?:(?:that|this|it)(?:['’]?s| is| was)|(?:is|are|was)) (?:not (?:right|correct|accurate"
    r"|good|true|what)"
    r"|wrong|incorrect|worse|too (?:many|much|few|high|low|slow|long|short|big|small))\b"
    r"|\b(?:did|does|is)(?: ?n['’]?t| not) (?:work|help|fix)|\bnot working\b|\b(?:that|this|it|you) broke\b"
    r"|\bstill (?:\w+ )?(?:fail|broken|crash|wrong|there|not|no\b|the same|get|see|happen|does ?n|slow|error)"
    r"|\bsame (?:error|problem|issue)\b|\bi (?:disagree|said|meant|don['’]?t (?:like|want))\b|\bwhy did you\b"
    r"|\b(?:that|this|it) should(?: ?n['’]?t| not)\b|\bmade (?:it|things) worse\b",
    re.I,
)
_REVISION = re.compile(
    r"\b(?:back to|no longer|any ?more|instead|these days|as of|correction|scratch that"
    r"|(?:changed|moved|switched|renamed|raised|lowered|bumped|reduced|increased|migrated) (?:\S+ ){0,4}to"
    r"|(?:is|are|it['’]?s|they['’]re) now|now (?:is|it['’]?s|uses?|runs?|lives?|on|at|in))\b"
    r"|(?<!for )(?<!right )\bnow\s*(?:[.,!;]|$)",
    re.I,
)
_FAILURE = re.compile(
    r"(?:error|exception)s?\b|\b(?:fail(?:s|ed|ing|ure)?|crash(?:es|ed|ing)?|broken?|breaks|panic|traceback"
    r"|mismatch|denied|refused|timed out|times out|timing out|hangs|hanging|stuck|flaky|leak(?:s"
    r"|ing)?|segfault"
    r"|not (?:found|working|defined)|(?:does|did|is|wo)(?: ?n['’]?t| not) (?:work|load|start|build"
    r"|compile)\w*"
    r"|cannot|unable to|could not|(?:returns?|returning|getting|got|gives?) (?:an? )?[45]\d\d)\b",
    re.I,
)
_WAIVER = re.compile(
    r"--(?:no-verify|force|admin|skip)\b|\b(?:skip|bypass|ignor|disabl|overrid|force[- ]?push)\w*"
    r"|\bwithout (?:\w+ ){0,2}(?:test|review|ask|check|hook)"
    r"|\bno need (?:to|for) (?:\w+ ){0,2}(?:test|review)"
    r"|\b(?:straight|directly) (?:on|in)?to (?:main|master|prod)",
    re.I,
)
_ONCE = re.compile(
    r"\b(?:this (?:one )?time|(?:this|for) once|for now|for this (?:one|commit|pr|push|change|fix)"
    r"|just today|for today|temporarily|as an exception|one[- ]off)\b",
    re.I,
)
_LEAVE = re.compile(
    r"\b(?:you (?:can|may)|allow(?:ed)? (?:you|to)|permission|feel free|go ahead|(?:ok|okay|fine) to|just"
    r"|anyway|no need)\b|^\W*(?:commit|push|merge|skip|bypass|use)\b",
    re.I,
)
# Leave of any kind, which is for the job at hand.
_GRANT = re.compile(
    r"\bno need\b|\bdisregard\b|\bwithout (?:paus|stop|wait|ask|confirm)"
    r"|\byou(?: have|['’]ve got| are|['’]re) (?:my |full )?(?:permission|allow\w+|free to)"
    r"|\b(?:you|we) can (?:just |safely )?(?:delete|drop|wipe|nuke|overwrite|force)\b",
    re.I,
)
_SAFEGUARD = re.compile(r"hook|test|lint|check|review|verify|\bci\b|force|main\b|master\b|prod", re.I)
_LASTING = re.compile(r"\b(?:always|never|from now on|whenever|every time|do not|don['’]?t)\b", re.I)
_CHORE_DONE = re.compile(
    r"\W*(?:(?:done|all set|all done|ok|okay)\W+)?(?:(?:i|i['’]ve|successfully|changes|everything|all) ){0,2}"
    r"(?:committed|pushed|merged|rebased|staged|(?:pr|pull request|commit|branch)\W+(?:\S+ )?"
    r"(?:is up|created|opened|updated|merged|pushed)|(?:created|opened) (?:the |a )?(?:pr"
    r"|pull request|commit)"
    r"|(?:commit|push|merge)\W+(?:(?:is |was )?(?:succe\w+|done|complete)|[0-9a-f]{7,}\b)"
    r"|(?:\d+ )?(?:tests|checks) (?:pass|are green))",
    re.I,
)
_COMMAND = re.compile(r"\s*/[a-z][\w:-]*(?:\s|$)")
_POINTING = re.compile(
    r"\b(?:this(?! (?:repo|project|codebase))|these|those|above|them|do (?:it|that))\b"
    r"|^\W*(?:it|that)\b|\bit\W*$",
    re.I,
)
_PATH = re.compile(r"@[\w.]|\w/[\w.(\[-]+/|\w\.[a-z]{2,4}\b")
_AGREEMENT = re.compile(r"\W*(?:y|yes|yeah|yep|ok|okay|sure|nice|great|good|cool|perfect|go ahead)\b", re.I)
_DEED_DONE = re.compile(r"\W*(?:done\W+)?i(?:['’]ve| have)? (?:\w{2,}ed|made|ran|wrote|written)\b", re.I)
_CLAUSE_END = re.compile(r"[.!?\n]\s")


def is_order(sentence: str) -> bool:
    return _ORDER.match(sentence) is not None


def runs_command(text: str) -> bool:
    return _COMMAND.match(text) is not None


def points(text: str) -> bool:
    return _POINTING.search(text, 0, OPENING) is not None


def names_file(text: str) -> bool:
    return _PATH.search(text) is not None


def agrees(text: str) -> bool:
    return _AGREEMENT.match(text) is not None


def objects(text: str) -> bool:
    """Whether it opens by turning down what was just said or done."""
    return _OBJECTION.search(text, 0, OPENING) is not None


def revises(text: str) -> bool:
    return _REVISION.search(text) is not None


def reports_problem(text: str) -> bool:
    return _FAILURE.search(text) is not None


def waives(text: str) -> bool:
    return _WAIVER.search(text) is not None


def permits_once(text: str) -> bool:
    """Whether a sentence lets a safeguard be passed over, and does not say that this is to last."""
    return waives(text) and any(
        waives(sentence)
        and not _LASTING.search(sentence)
        and (_ONCE.search(sentence) or (_LEAVE.search(sentence) and _SAFEGUARD.search(sentence)))
        for sentence in _CLAUSE_END.split(text)
    )


def grants_leave(text: str) -> bool:
    """Whether a sentence allows something, and does not say that this is to last."""
    return any(_GRANT.search(each) and not _LASTING.search(each) for each in _CLAUSE_END.split(text))


def tells_of_deed(text: str) -> bool:
    return _DEED_DONE.match(text) is not None


def reports_chore(text: str) -> bool:
    """Whether it says that something was committed, pushed or passed, and little else."""
    return len(text) <= SHORT_REPORT and _CHORE_DONE.match(text) is not None
