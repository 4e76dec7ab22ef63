"""Secrets that are known by what they are called: `DB_PASSWORD=…`, `"token": "…"`, "the password is …"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from harkback.intake.secret_shapes import Span
from harkback.intake.secret_values import (
    is_code,
    is_keyword,
    is_location,
    is_name,
    is_ordinary_word,
    is_placeholder,
    looks_random,
    stands_out,
)

# A value is judged by its start, so that a long run full of names is not read again for each of them.
JUDGED_LENGTH = 120


class _Kind(Enum):
    """The more often a name means something else, the more a value must look like a secret."""

    PASSWORD = auto()
    TOKEN = auto()
    VAGUE = auto()


@dataclass(frozen=True, slots=True)
class _Value:
    text: str
    start: int
    end: int
    quoted: bool


_CUES = ("pass", "pw", "secret", "token", "key", "auth", "credential")
_NAME = re.compile(
    r"""(?: (?P<password> (?<!\b1)pass(?:word|wd|phrase|code) | (?<=;)pwd | (?<=require)pass
                        | (?<=\w_)(?<!cgi_)(?<!proxy_)(?:pass|pwd?) )
          | (?P<token> secret | token | (?:(?<=api)|(?<=api[_ -])|(?<=access[_ -])|(?<=secret[ ])) key )
          | (?<![a-z])(?:pass|pwd?) | (?<=_)auth | credentials?
          | (?:(?<=private.)|(?<=signing.)|(?<=encryption.)|(?<=master.)|(?<=app.)) key
          | (?:(?<=private)|(?<=signing)|(?<=account)|(?<=access)) key )
        (?: [_-]?(?:key|base|value|string|prod|production|staging|dev|test|\d{1,2}) (?![a-z]) ){0,3}+
        (?P<more> (?: _[a-z0-9]{1,20}+ ){0,3}+ ) (?![a-z0-9])""",
    re.VERBOSE,
)
_DESCRIBES_IT = re.compile(
    r"(?:id|name|hash|sha\d*|url|uri|file|path|type|arn|at|version|address|regex|pattern)$"
)

_SIGN = re.compile(
    r"""(?: \\{0,3}["'`] \]? | \*\* )? [ \t]{0,40}+
        (?: : [ ]? [&\w\[\]]{1,16}+ [ ] (?==) )?                       # a type annotation
        (?: := | => | [?]?=(?![=~]) | :(?![:/]) | ： ) (?:\*\*(?=\s))? [ \t]{0,40}+
        (?P<below> (?:[|>][+-]?)? \r?\n [ \t]{1,40}+ (?=\S{1,200}+[ \t]*+(?:\r?\n|$)) )?
      | ["']? ,? \r?\n? [ \t]{1,40}+ "?value"?: [ ]                     # Kubernetes' name and value
      | > (?=[^<\s]{1,200}+</)                                          # XML
    """,
    re.VERBOSE,
)
_VERB = re.compile(
    r"""[`"'*]{0,2}
        (?: [ ] (?:for|of|to|on|in|at|from|i|we|you) (?: [ ][\w.@'`/-]{1,40}+ ){1,6}? )?
        (?: (?: 's | [ ] (?: is | was | (?:will|should|must)[ ]be | to | as | --? | [–—→] ) )
            (?: [ ] (?:now|still|just|currently|actually|set[ ]to|changed[ ]to) ){0,2}+ (?::\s{0,4}+|[ ])
          | :\s{1,4}+ )""",
    re.VERBOSE | re.IGNORECASE,
)
_SPACE = re.compile(r"""[ \t]{1,8}+|["'], ?(?=["'])""")
_ROLE_GIVEN = re.compile(
    r" (?:as|is) (?:the|my|our|your|its) (?:[\w-]{1,20} ){0,2}$"
)  # "use … as the password"

_QUOTED = re.compile(
    r"""[bru]?(?:\\{1,3}"([^"\\\n]*+)\\ | "((?:[^"\\\n]|\\.)*+)" | '([^'\n]*+)' | `([^`\n]*+)`
        | “([^“”\n]*+)” | ‘([^‘’\n]*+)’ | \*\*([^*\s]++)\*\*)""",
    re.VERBOSE,
)
# Ends at white space, a closing quote, or the next field of a query or a connection string.
_BARE = re.compile(r"""["']?((?:(?![&;,][A-Za-z_]{2,30}[= ]|\\n|</)[^\s"'`，。]|["'](?=\w))++)""")
_PUNCTUATION = ".,;:)]}"
_LINE_END = re.compile(r"[ \t]*+(?:\r?\n|$|#)")
_CLAUSE_END = re.compile(r"[.,;!)]|[ \t]*+(?:\r?\n|$)| (?:and|but|so|if|for|on|now) ")
_LINE_START = re.compile(r"(?:^|\n)[ \t>*-]*+[\w.-]*+$")
_FLAG_OR_VARIABLE = re.compile(r"(?:--[\w-]*|ENV \w*|require)$")


def named_secrets(text: str, folded: str) -> Iterator[Span]:
    """`folded` is the text in lower case, character for character."""
    covered = 0
    for at in sorted(_cue_positions(folded)):
        if at >= covered and (name := _NAME.match(folded, at)) and (value := _Mention(text, name).secret()):
            covered = value.end
            yield value.start, value.end


def _cue_positions(folded: str) -> Iterator[int]:
    # Many times faster than letting the pattern search.
    for cue in _CUES:
        at = -1
        while (at := folded.find(cue, at + 1)) >= 0:
            yield at


def _letters(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


class _Mention:
    """One place where a secret's name stands."""

    def __init__(self, text: str, name: re.Match[str]) -> None:
        self._text = text
        self._name = name
        self._before = text[max(0, name.start() - JUDGED_LENGTH) : name.start()]
        self._kind = _Kind.PASSWORD if name["password"] else _Kind.TOKEN if name["token"] else _Kind.VAGUE
        if name["more"]:  # TOKEN_GITHUB, but also TOKEN_LIMIT
            self._kind = _Kind.VAGUE

    def secret(self) -> _Value | None:
        if _DESCRIBES_IT.search(self._name["more"]):
            return None
        for link, accepts in (
            (_SIGN, self._is_assigned),
            (_VERB, self._is_told),
            (_SPACE, self._is_adjacent),
        ):
            linked = link.match(self._text, self._name.end())
            if linked and (value := self._value_at(linked.end())) and accepts(value, linked[0]):
                return self._whole(value)
        if self._kind is not _Kind.VAGUE and (role := _ROLE_GIVEN.search(self._before)):
            word_start = self._before.rfind(" ", 0, role.start()) + 1
            value = self._value_at(self._name.start() - len(self._before) + word_start)
            if value and stands_out(value.text) and not is_code(value.text):
                return value
        return None

    def _value_at(self, at: int) -> _Value | None:
        """The value that starts here, unless it is plainly no secret."""
        if found := _QUOTED.match(self._text, at):
            group = found.lastindex or 0
            value = _Value(found[group][:JUDGED_LENGTH], *found.span(group), quoted=True)
        elif (found := _BARE.match(self._text, at, at + JUDGED_LENGTH)) and not is_placeholder(found[1]):
            bare = found[1].rstrip(_PUNCTUATION)
            value = _Value(bare, found.start(1), found.start(1) + len(bare), quoted=False)
        else:
            return None
        if (
            len(value.text) < 3
            or is_keyword(value.text)
            or is_placeholder(value.text)
            or is_location(value.text)
        ):
            return None
        if self._kind is _Kind.VAGUE and (value.text.isdigit() or not stands_out(value.text)):
            return None
        return value

    def _whole(self, value: _Value) -> _Value:
        if value.quoted or value.end - value.start < JUDGED_LENGTH // 2:
            return value
        rest = _BARE.match(self._text, value.end)
        return replace(value, end=value.end + len(rest[0].rstrip(_PUNCTUATION))) if rest else value

    def _is_assigned(self, value: _Value, sign: str) -> bool:
        if value.quoted:
            return self._is_literal(value.text) and not value.text.endswith("()")
        if sign == "=" and self._text[self._name.start() : self._name.end()].isupper():
            # An environment variable, whose value needs no quotes.
            return not (is_code(value.text) and re.search(r"[(\[]|\.env\.|\.[A-Z_]+$", value.text))
        if is_code(value.text) or is_ordinary_word(value.text):
            return False
        # A plain word is a secret in a settings file, where it has its line to itself, but not in code.
        ends_line = _LINE_END.match(self._text, value.end)
        if is_name(value.text):
            return bool(ends_line and sign == ": " and value.text.islower() and "_" in value.text)
        if stands_out(value.text):
            return True
        if self._kind is _Kind.PASSWORD:
            return bool(re.fullmatch(r"[A-Za-z0-9-]{4,}", value.text) and (ends_line or sign == "="))
        is_setting = ends_line and _LINE_START.search(self._before) and sign != " = "
        return bool(is_setting and re.fullmatch(r"[a-z0-9-]{8,}", value.text))

    def _is_told(self, value: _Value, verb: str) -> bool:
        if is_code(value.text) or (is_name(value.text) and not value.quoted):
            return False
        if value.quoted:
            return self._is_literal(value.text) and not is_ordinary_word(value.text)
        return stands_out(value.text) or bool(
            self._kind is _Kind.PASSWORD
            and re.search(r"(?: is|'s)(?: now| still)?:? $", verb)
            and re.fullmatch(r"[A-Za-z-]{6,}|\d{4,}", value.text)
            and not is_ordinary_word(value.text.rpartition("-")[2])
            and _CLAUSE_END.match(self._text, value.end)
        )

    def _is_adjacent(self, value: _Value, gap: str) -> bool:
        if is_code(value.text) or is_name(value.text) or value.text.startswith("-"):
            return False
        if self._kind is not _Kind.PASSWORD:
            return looks_random(value.text) and len(value.text) >= 16
        if gap.isspace() and (value.quoted or _FLAG_OR_VARIABLE.search(self._before)):
            return self._is_literal(value.text) and not is_ordinary_word(value.text)
        return stands_out(value.text)

    def _is_literal(self, literal: str) -> bool:
        """Whether a quoted value is a secret, and not a field's own name or a message about it."""
        if _letters(self._before + self._name[0]).endswith(_letters(literal)):
            return False
        if " " in literal:
            is_message = is_name(literal) or re.fullmatch(r"[A-Z][a-z]*+ .*|\D*[.:!?] ?", literal)
            return self._kind is _Kind.PASSWORD and not is_message
        if self._kind is _Kind.PASSWORD or stands_out(literal):
            return True
        return len(literal) >= 8 and not (literal.islower() and is_name(literal))  # "my_access_token"
