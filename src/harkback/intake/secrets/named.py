"""Secrets that are known by what they are called: `DB_PASSWORD=…`, `"token": "…"`, "the password is …"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from harkback.intake.secrets.names import Kind, Name, names_in
from harkback.intake.secrets.values import (
    JUDGED_LENGTH,
    could_be_secret,
    has_uuid,
    is_code,
    is_generated,
    is_identifier,
    is_name,
    is_ordinary_word,
    is_placeholder,
    looks_like_password,
    looks_random,
    stands_out,
)
from harkback.text.spans import Span


@dataclass(frozen=True, slots=True)
class _Value:
    text: str
    start: int
    end: int
    quoted: bool
    is_code: bool


_SIGN = re.compile(
    r"""(?: \\{0,3}["'`] \]? | \*\* )? [ \t]{0,40}+
        (?: : [ ]? [&\w\[\]]{1,16}+ [ ] (?==) )?                       # a type annotation
        (?: := | => | [?]?=(?![=~]) | :(?![:/]) | ： ) (?:\*\*(?=\s))? [ \t]{0,40}+
        (?P<below> (?:[|>][+-]?)? \r?\n [ \t]{1,40}+ (?=\S{1,200}+[ \t]*+(?:\r?\n|$)) )?
      | ["']? ,? \s{0,40}+ (?<=[\s,]) "?[vV]alue"? (?::[ ]?|=)          # a pair of name and value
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
# A value that stands further off must look all the more like a secret. These ways to it are syntax:
_BOUND = re.compile(
    r"""["'<\s] (?:(?!/>|(?<!/)\bname\b)[^}]){0,100}?                   # name="password" value="…"
        (?<![a-z]) (?:\w{0,12}?value|default|(?<=<)string) \\?["']? (?:[ ]?[:=>][ ]{0,20}+|(?<=--value)[ ])
      | ["']? (?:[ ][\w:]{1,20}+="[^"\n]{0,200}+"){0,3}+ > \s{0,20}+    # an element's text
        (?: <!\[CDATA\[ | (?=[^<]{1,200}+</) )
      | [\]"'`)]{0,4}+                                                  # field("password").fill("…")
        (?: [ .(\[!=:|?<-] | \$?\w{1,30}+ (?=[.(\[]|::|[ ]?(?:\|\||\?\?|=|or\b)) | \bor\b | \bN ){1,24}+
        (?=[bru]?["'])
      | :-                                                              # the shell's default
      | [`*]{0,3}+ (?: [ ]{1,40}+[|│][ ]{1,40}+ | \t{1,4}+ | [ ]{2,40}+ )  # the next cell of a table
    """,
    re.VERBOSE | re.IGNORECASE,
)
# And these are prose: a sentence that announces it, perhaps for the next line, and one that leads up to it.
_WORDS = r"""(?:[^\n.:="{};|]|\.(?=\w))"""
_ANNOUNCED = re.compile(
    rf"""[`"'*]{{0,2}}+ (?: {_WORDS}{{0,80}}+ [:：] \**+ | (?=\r?\n) )
        \s{{0,16}}+ (?: (?:```|~~~) \w{{0,12}}+ \s{{1,16}}+ )?""",
    re.VERBOSE,
)
_LED_UP_TO = re.compile(
    rf"""[ ]?[是为為は는은][ ]?
      | [`"'*]{{0,2}}+ {_WORDS}{{0,60}}? (?: \b(?:is|was|it['’]?s|now|to|ist|est?|é) | [-=]> | [–—→] ) [ ]
        (?!(?:now|set|to)[ ])""",
    re.VERBOSE | re.IGNORECASE,
)
_LONG_RUN = re.compile(
    r"(?:[\w+/%~.-]{0,15}+[^\w+/%~.-]){0,120}+[\w+/%~.-]{16}"
)  # spares most names the rest
_SCHEME = re.compile(r"""["']?(?:[A-Za-z][\w-]{1,15}[ ])?""")  # as in "Authorization: SSWS …"
_COOKIE = re.compile(r"""[\s;,{"':=]{1,8}+([\w.-]{1,60}+)["']?[=:] ?["']?([^\s;,"']{1,4096}+)""")
_ROLE_GIVEN = re.compile(
    r" (?:as|is) (?:the|my|our|your|its) (?:[\w-]{1,20} ){0,2}$"
)  # "use … as the password"

_QUOTED = re.compile(
    r"""[bru]?(?:```\w{0,12}+\s{1,9}+([^\s`]++)\s{1,9}+```
        | \\{1,3}"([^"\\\n]*+)\\ | "((?:[^"\\\n]|\\.)*+)" | '([^'\n]*+)' | `([^`\n]*+)`
        | “([^“”\n]*+)” | ‘([^‘’\n]*+)’ | \*\*([^*\s]++)\*\*)""",
    re.VERBOSE,
)
# Ends at white space, a closing quote, or the next field of a query or a connection string.
_BARE = re.compile(
    r"""["']?((?:(?![&;,][A-Za-z_][\w -]{1,30}=|\]\(http|\]\]>|\\n|</)[^\s"'`，。]|["'](?=\w))++)"""
)
_PUNCTUATION = ".,;:)]}"
_LINE_END = re.compile(r"[ \t]*+(?:\r?\n|$|#)")
_CLAUSE_END = re.compile(r"[.,;!)]|[ \t]*+(?:\r?\n|$)| (?:and|but|so|if|for|on|now) ")
_LINE_START = re.compile(r"(?:^|\n)[ \t>*-]*+[\w.-]*+$")
_VARIABLE = re.compile(r"[A-Z]++(?:_[A-Z]++)++(?:=.*)?")
_FLAG_OR_VARIABLE = re.compile(r"(?:--[\w-]*|ENV \w*|require)$")


def named_secrets(text: str, folded: str) -> Iterator[Span]:
    """`folded` is the text in lower case, character for character."""
    covered = 0
    for name in names_in(folded):
        if name.start < covered or (name.kind is Kind.KEY and not _LONG_RUN.match(text, name.end)):
            continue
        if folded.startswith("cookie", name.start):
            yield from _cookies(text, name.end)
        if value := _Mention(text, name).secret():
            covered = value.end
            yield value.start, value.end


def _cookies(text: str, position: int) -> Iterator[Span]:
    """Whatever it is called, a cookie with a generated value may be a session's."""
    while (cookie := _COOKIE.match(text, position)) and "cookie" not in cookie[1].lower():
        if is_generated(cookie[2]):
            yield cookie.span(2)
        position = cookie.end()


def _letters(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


class _Mention:
    """One place where a secret's name stands."""

    def __init__(self, text: str, name: Name) -> None:
        self._text, self._name, self._kind = text, name, name.kind
        self._before = text[max(0, name.start - JUDGED_LENGTH) : name.start]
        self._spelling = text[name.start : name.end]

    def secret(self) -> _Value | None:
        value = self._beside() or self._further_off() or self._before_its_role()
        return value and self._whole(value)

    def _beside(self) -> _Value | None:
        for link, accepts in (
            (_SIGN, self._is_assigned),
            (_VERB, self._is_told),
            (_SPACE, self._is_adjacent),
        ):
            if not (linked := link.match(self._text, self._name.end)):
                continue
            value = self._value_at(linked.end())
            if self._kind is Kind.KEY:
                if key := self._key(value, linked[0], linked.end()):
                    return key
            elif value and accepts(value, linked[0]):
                return value
        return None

    def _key(self, value: _Value | None, link: str, at: int) -> _Value | None:
        if self._spelling.lower().startswith("authori") and (scheme := _SCHEME.match(self._text, at)):
            value = self._value_at(scheme.end())
        if not (value and is_generated(value.text)):
            return None
        # Records and sessions have UUIDs for keys, so the name must say whose key it is.
        whose = re.search(r"\w[_-]?$" if "=" in link else r"\w[_ -]?$", self._before)
        return None if has_uuid(value.text) and (not whose or self._spelling[0] in "sS") else value

    def _further_off(self) -> _Value | None:
        for way in (_BOUND, _ANNOUNCED, _LED_UP_TO):
            gap = way.match(self._text, self._name.end)
            if gap and (value := self._value_at(gap.end())) and self._is_convincing(value, way):
                return value
        return None

    def _is_convincing(self, value: _Value, way: re.Pattern[str]) -> bool:
        if not is_generated(value.text):
            is_surely_named = self._kind is Kind.PASSWORD or (self._name.is_of_password and way is _BOUND)
            return is_surely_named and looks_like_password(value.text) and not value.is_code
        if self._kind is Kind.KEY:
            return not (has_uuid(value.text) if way is _BOUND else is_identifier(value.text))
        return not (way is _LED_UP_TO and is_identifier(value.text))

    def _before_its_role(self) -> _Value | None:
        if self._kind in (Kind.PASSWORD, Kind.TOKEN) and (role := _ROLE_GIVEN.search(self._before)):
            word_start = self._before.rfind(" ", 0, role.start()) + 1
            value = self._value_at(self._name.start - len(self._before) + word_start)
            if value and stands_out(value.text) and not value.is_code:
                return value
        return None

    def _value_at(self, at: int) -> _Value | None:
        """The value that starts here, unless it is plainly no secret."""
        if found := _QUOTED.match(self._text, at):
            (start, end), after = found.span(found.lastindex or 0), ""
        elif (found := _BARE.match(self._text, at, at + JUDGED_LENGTH)) and not is_placeholder(found[1]):
            start, end = found.start(1), found.start(1) + len(found[1].rstrip(_PUNCTUATION))
            after = self._text[end : end + JUDGED_LENGTH].partition("\n")[0].rstrip()
        else:
            return None
        text = self._text[start : min(end, start + JUDGED_LENGTH)]
        if not could_be_secret(text) or (
            self._kind is Kind.VAGUE and (text.isdigit() or not stands_out(text))
        ):
            return None
        return _Value(text, start, end, quoted=found.re is _QUOTED, is_code=is_code(text, after))

    def _whole(self, value: _Value) -> _Value:
        if value.quoted or value.end - value.start < JUDGED_LENGTH // 2:
            return value
        rest = _BARE.match(self._text, value.end)
        return replace(value, end=value.end + len(rest[0].rstrip(_PUNCTUATION))) if rest else value

    def _is_assigned(self, value: _Value, sign: str) -> bool:
        if value.quoted:
            return self._is_literal(value.text) and not value.text.endswith("()")
        if sign == "=" and self._spelling.isupper():
            # An environment variable, whose value needs no quotes.
            return not (value.is_code and re.search(r"[(\[]|\.env\.|\.[A-Z_]+$", value.text))
        if value.is_code or is_ordinary_word(value.text):
            return False
        # A plain word is a secret in a settings file, where it has its line to itself, but not in code.
        ends_line = _LINE_END.match(self._text, value.end)
        if is_name(value.text):
            return bool(ends_line and sign == ": " and value.text.islower() and "_" in value.text)
        if stands_out(value.text):
            return True
        if self._kind is Kind.PASSWORD:
            return bool(re.fullmatch(r"[A-Za-z0-9-]{4,}", value.text) and (ends_line or sign == "="))
        is_setting = ends_line and _LINE_START.search(self._before) and sign != " = "
        return bool(is_setting and re.fullmatch(r"[a-z0-9-]{8,}", value.text))

    def _is_told(self, value: _Value, verb: str) -> bool:
        if value.is_code or (is_name(value.text) and not value.quoted) or _VARIABLE.fullmatch(value.text):
            return False
        # After a mere colon, a fence more often holds a command.
        if value.quoted and not (verb.lstrip("`\"'*").startswith(":") and "\n" in verb):
            return self._is_literal(value.text) and not is_ordinary_word(value.text)
        return stands_out(value.text) or bool(
            self._kind is Kind.PASSWORD
            and re.search(r"(?: is|'s)(?: now| still)?:? $", verb)
            and re.fullmatch(r"[A-Za-z-]{6,}|\d{4,}", value.text)
            and not is_ordinary_word(value.text.rpartition("-")[2])
            and _CLAUSE_END.match(self._text, value.end)
        )

    def _is_adjacent(self, value: _Value, gap: str) -> bool:
        if value.is_code or is_name(value.text) or value.text.startswith("-"):
            return False
        is_flag_or_variable = gap.isspace() and _FLAG_OR_VARIABLE.search(self._before)
        is_given_as_token = self._kind is Kind.TOKEN and is_flag_or_variable and not value.text.isdigit()
        if is_given_as_token and stands_out(value.text):
            return True
        if self._kind is not Kind.PASSWORD:
            return looks_random(value.text) and len(value.text) >= 16
        if is_flag_or_variable or (gap.isspace() and value.quoted):
            return self._is_literal(value.text) and not is_ordinary_word(value.text)
        return stands_out(value.text)

    def _is_literal(self, literal: str) -> bool:
        """Whether a quoted value is a secret, and not a field's own name or a message about it."""
        if _letters(self._before + self._spelling).endswith(_letters(literal)):
            return False
        if " " in literal:
            is_message = is_name(literal) or re.fullmatch(r"[A-Z][a-z]*+ .*|\D*[.:!?] ?", literal)
            return self._kind is Kind.PASSWORD and not is_message
        if self._kind is Kind.PASSWORD or stands_out(literal):
            return True
        return len(literal) >= 8 and not (literal.islower() and is_name(literal))  # "my_access_token"
