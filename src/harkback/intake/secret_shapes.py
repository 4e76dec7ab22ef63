"""Secrets that give themselves away by their form: provider tokens, keys, card numbers, URL passwords.

A pattern consumes what it has looked at, and leaves the verdict to a function. Were it to fail late
instead, the search would read the same run again from each later start, in quadratic time.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from harkback.intake.secret_values import is_placeholder, looks_random, stands_out

Span = tuple[int, int]

# Not in the middle of a word, though an escape such as \n, %3D or a colour code may come just before.
_WORD_START = re.compile(r"(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[0-9\[]m)")
_BASE64 = "[A-Za-z0-9+/=]"
_KEY_LABEL = r"[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_LINE_BREAK = r"(?:[\s\"'+>#,]|\\+[nr]){1,40}+"  # also as it looks in JSON, code and quoted mail


@dataclass(frozen=True, slots=True)
class _Shape:
    pattern: re.Pattern[str]
    cue: str  # lower-case text without which the pattern is not tried
    accepts: Callable[[str], object]


def _shape(pattern: str, *, cue: str = "", accepts: Callable[[str], object] = bool) -> _Shape:
    """The secret is the pattern's group, or else its whole match."""
    return _Shape(re.compile(pattern, re.ASCII), cue, accepts)


def _is_not_a_slug(token: str) -> bool:
    return bool(re.search(r"[A-Za-z0-9]{16}|[a-z][A-Z]", token)) or looks_random(token)


def _is_filled_in(value: str) -> bool:
    return not is_placeholder(value)


def _has_key_material(block: str) -> bool:
    return bool(re.search(rf"{_BASE64}{{16}}|MII", block))


def _passes_luhn(number: str) -> bool:
    digits = [int(character) for character in reversed(number) if character.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


# Most start with a literal, which `re` finds as fast as `str.find` would.
_TOKENS = (
    _shape(r"sk-[\w-]{20,}+", cue="sk-", accepts=_is_not_a_slug),  # Anthropic, OpenAI
    _shape(r"gh[pousr]_[A-Za-z0-9]{20,}+", cue="_"),
    _shape(r"github_pat_\w{20,}+", cue="_"),
    _shape(
        r"gl(?:pat|dt|rt|cbt|ptt|ft|imt|agent|oas|soat|ffct)-[\w-]{16,}+(?:\.\w{2}\.\w++)?",
        cue="-",
        accepts=_is_not_a_slug,
    ),
    _shape(r"A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16,}+|AIza[\w-]{30,}+"),  # AWS, Google
    _shape(r"ya29\.[\w-]++(?:\.[\w-]++)*+", cue="9", accepts=_is_not_a_slug),  # Google OAuth
    _shape(r"GOCSPX-[\w-]{20,}+", cue="-"),
    _shape(r"1//0[\w-]{30,}+", cue="/"),
    _shape(r"x(?:ox[abcdeoprs]|oxe\.xox[bp]|app)-[\w-]{10,}+", cue="-", accepts=_is_filled_in),  # Slack
    _shape(
        r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,}+)", cue="/", accepts=_is_filled_in
    ),
    _shape(r"(?:[sr]k_(?:live|test|prod)|whsec)_[A-Za-z0-9]{10,}+", cue="_", accepts=_is_filled_in),  # Stripe
    _shape(r"(?:npm|hf|gsk|dop_v1)_[A-Za-z0-9]{24,}+", cue="_"),  # npm, Hugging Face, Groq, DigitalOcean
    _shape(r"pypi-AgE[\w-]{40,}+", cue="-"),
    _shape(r"SG\.[\w-]{22}\.[\w-]{43}"),  # SendGrid
    _shape(r"eyJ[\w-]{6,}+(?:={0,2}\.{1,2}[\w-]++)*+", cue="j", accepts=lambda token: "." in token),  # JWT
)

_OTHERS = (
    _shape(
        rf"-{{4,5}} ?BEGIN{_KEY_LABEL}(?:[^-]++|-(?!---))*+-{{4,5}} ?END{_KEY_LABEL}",
        cue="private key",
        accepts=_has_key_material,
    ),
    # A key that was pasted without its last line, and one without its first.
    _shape(
        rf"-{{4,5}} ?BEGIN{_KEY_LABEL}(?:\s{{1,4}}[\w-]{{1,20}}: [^\n]{{1,80}}+){{0,4}}"
        rf"(?:(?:{_LINE_BREAK})?{_BASE64}{{16,}}+)++",
        cue="private key",
    ),
    _shape(
        rf"(?:{_BASE64}{{16,}}+(?:{_LINE_BREAK})?)++"
        rf"(?:(?:{_BASE64}{{1,15}}+{_LINE_BREAK}){{0,2}}-{{4,5}} ?END{_KEY_LABEL})?",
        cue="private key-",
        accepts=lambda block: "PRIVATE KEY" in block,
    ),
    # AWS's secret half has no prefix, so it counts only in a text that speaks of AWS or holds the other half.
    *(
        _shape(
            r"(?<![\w+/.-])[A-Za-z0-9+/]{40}(?![\w+/=-])",
            cue=cue,
            accepts=lambda key: key.lower() != key != key.upper() and looks_random(key),
        )
        for cue in ("aws", "akia")
    ),
    # To the last "@", since people leave special characters in a password unescaped.
    _shape(
        r"://[^\s:/\[\"']{0,128}+:(?!\d{1,5}[/?#,)])([^\s/\"<>]{1,256}|[^\s@\"'<>]{1,128}+)@(?=[\w\[$<{/])",
        cue="@",
        accepts=_is_filled_in,
    ),
    _shape(r"://([\w-]{20,}+)@", cue="@", accepts=looks_random),
    _shape(r"(?i:bearer) ++([\w.~+/=-]{12,}+)(?<!\.)", cue="bearer ", accepts=looks_random),
    _shape(
        r"(?i:authorization)\W{1,6}(?i:basic|bearer|token) ([\w~+/=-]{8,}+(?:\.[\w~+/=-]++)*+)",
        cue="authorization",
        accepts=stands_out,
    ),
    _shape(r" (?:-u|--user) ?[\"']?[\w.@-]{1,64}+:([^\s\"']++)", cue="curl ", accepts=_is_filled_in),
    _shape(r"mysql\w{0,8} [^\n]{0,120}?(?<= )-p[\"']?([^\s\"'`]{4,}+)", cue="mysql", accepts=_is_filled_in),
    _shape(
        r"(?i:identified (?:with \w{1,40} )?by) '([^'\n]{1,256}+)'", cue="identified ", accepts=_is_filled_in
    ),
    # Card numbers, by issuer and length: one number in ten passes the check digit by chance.
    _shape(
        r"[2-6](?:(?<![\w+].)(?<!\w[.-].)|(?<=\\[nrt].))(?:"
        r"(?:(?<=4)\d{3}|(?<=5)[1-5]\d\d|(?<=2)[2-7]\d\d|(?<=6)[0245]\d\d|(?<=3)5\d\d)"
        r"(?:(?:[ .-]\d{4}){3}|\d{12})"
        r"|(?<=3)[04678]\d\d(?:[ .-]\d{6}[ .-]\d{4,5}|\d{10,11})"
        r")(?!\w|[.-]\w)",
        accepts=_passes_luhn,
    ),
    _shape(r"[3-6](?<![\w.-].)\d{3}(?:[ -]?\d){9,15}(?!\w)", cue="card n", accepts=_passes_luhn),
)


def shaped_secrets(text: str, folded: str) -> Iterator[Span]:
    """`folded` is the text in lower case."""
    yield from (span for span in _spans(_TOKENS, text, folded) if _WORD_START.match(text, span[0]))
    yield from _spans(_OTHERS, text, folded)


def _spans(shapes: tuple[_Shape, ...], text: str, folded: str) -> Iterator[Span]:
    for shape in shapes:
        if shape.cue in folded:
            for found in shape.pattern.finditer(text):
                if shape.accepts(found[found.lastindex or 0]):
                    yield found.span(found.lastindex or 0)
