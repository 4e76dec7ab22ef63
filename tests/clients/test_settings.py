import io
import json

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from harkback.harness.settings.document import Document
from harkback.harness.settings.entries import Entry, ListItem
from harkback.harness.settings.tree import SettingsError

SERVER = Entry(
    ("servers", "ours"), {"command": '/opt/Zoë\'s "tools" #1/run', "args": ["mcp"], "env": {"A": "b"}}
)
ITEM = ListItem(("allow",), "ours", is_ours=lambda item: item == "ours")

KEYS = st.text("abé用🎉.-'\"#[", min_size=1, max_size=4)
SCALARS = st.booleans() | st.integers(-9, 9) | st.text("ab é#/*:,\"'{}[]\n\\", max_size=6)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)
SETTINGS = st.fixed_dictionaries(
    {},
    optional={
        "first": VALUES,
        "servers": st.dictionaries(KEYS.filter("ours".__ne__), VALUES, min_size=1, max_size=2),
        "allow": st.lists(SCALARS, min_size=1, max_size=2),
        "last": VALUES,
    },
)


def as_yaml(data, flow=False, offset=0):
    writer, stream = YAML(), io.StringIO()
    writer.default_flow_style, writer.width = flow, 1000
    writer.indent(mapping=2 + offset, sequence=2 + offset, offset=offset)
    writer.dump(data, stream)
    return stream.getvalue()


WRITERS = {
    "compact json": ("json", lambda data: json.dumps(data, separators=(",", ":"))),
    "indented json": ("json", lambda data: json.dumps(data, indent=4, ensure_ascii=False) + "\n"),
    "commented json": ("json5", lambda data: json.dumps(data, indent="\t").replace("\n", ' // a, "b" }\n')),
    "block yaml": ("yaml", as_yaml),
    "indented yaml": ("yaml", lambda data: as_yaml(data, offset=2)),
    "flow yaml": ("yaml", lambda data: as_yaml(data, flow=True)),
    "toml": ("toml", tomlkit.dumps),
}


def edited(text, language, *, add=(), remove=()):
    document = Document(text.encode(), language)
    for entry in add:
        entry.add_to(document)
    for entry in remove:
        entry.remove_from(document)
    return document.content.decode()


@pytest.mark.parametrize("style", WRITERS)
@settings(max_examples=40)
@given(data=SETTINGS, bom=st.sampled_from(["", "\ufeff"]), newline=st.sampled_from(["\n", "\r\n"]))
def test_adding_changes_only_our_entries_and_removing_restores_every_byte(style, data, bom, newline):
    language, write = WRITERS[style]
    original = bom + write(data).replace("\n", newline)
    entries = [SERVER] if language == "toml" else [SERVER, ITEM]
    expected = Document(original.encode(), language).data
    expected.setdefault("servers", {})["ours"] = SERVER.value
    if ITEM in entries:
        expected.setdefault("allow", []).append("ours")

    added = edited(original, language, add=entries)

    assert Document(added.encode(), language).data == expected
    assert edited(added, language, add=entries) == added
    assert edited(added, language, remove=entries) == original


@given(VALUES, st.sampled_from(["json", "json5"]), st.booleans())
def test_json_is_read_as_the_standard_library_reads_it(value, language, ascii_only):
    text = json.dumps({"key": value}, ensure_ascii=ascii_only)
    assert Document(text.encode(), language).data == json.loads(text)


@pytest.mark.parametrize("language", ["json", "json5", "toml", "yaml"])
@given(
    st.lists(st.sampled_from([*"{}[]:,=\"'#\n\\&*-", "servers", "ours", "  ", "1", "//", ": ", "a"])).map(
        "".join
    )
)
def test_any_text_is_edited_correctly_or_refused(language, text):
    try:
        added = edited(text, language, add=[SERVER])
    except SettingsError:
        return
    assert Document(added.encode(), language).data["servers"]["ours"] == SERVER.value


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("json", '// mine\n{\n  "servers": {\n    "a": 1 // about a\n    // "b": 2\n  } /* end */\n}'),
        ("json", '{\n  "servers": {\n    // none yet\n  }\n}\n'),
        ("json", '{\r\n  "a": 1,\n  "b": 2\r\n}\n'),
        ("json5", "{\n  servers: {\n    a: 'it\\'s \\x41',\n  },\n  n: [0x1F, .5, +1,],\n}\n"),
        ("yaml", "# mine\nservers:\n    a:   {command: x}  # about a\n\n# about b\nb: 'yes'\n"),
        ("yaml", "---\nservers:  # none yet\nb: 1\n...\n"),
        ("yaml", "base: &base {a: 1}\nservers:\n  a: *base\n  text: |\n    two\n    lines\nb:\n"),
        ("yaml", "servers:\n  a:\n\n# the end\n"),
        ("yaml", "# only a comment\n"),
        ("toml", '# mine\n[servers.a]\ncommand = "x"  # about a\n\n# about b\n[b]\nc = 1\n'),
        ("toml", 'servers.a.command = "x"\n'),
    ],
)
def test_comments_and_layout_survive(language, text):
    added = edited(text, language, add=[SERVER])
    assert Document(added.encode(), language).data["servers"]["ours"] == SERVER.value
    assert edited(added, language, remove=[SERVER]) == text


def test_a_toml_table_can_be_added_to_an_inline_one():
    added = edited('servers = {a = {command = "x"}}  # mine\n', "toml", add=[SERVER])
    assert tomlkit.parse(added)["servers"] == {"a": {"command": "x"}, "ours": SERVER.value}
    removed = edited(added, "toml", remove=[SERVER])
    assert (tomlkit.parse(removed), "# mine" in removed) == ({"servers": {"a": {"command": "x"}}}, True)


def test_a_comment_below_our_toml_table_stays():
    added = edited("a = 1\n", "toml", add=[SERVER]) + "\n# about b\n[b]\nc = 1\n"
    assert edited(added, "toml", remove=[SERVER]) == "a = 1\n\n# about b\n[b]\nc = 1\n"


@pytest.mark.parametrize("style", WRITERS)
def test_an_update_keeps_what_the_user_added_to_our_entry(style):
    language, write = WRITERS[style]
    old = {"command": "old", "args": ["a", "b"], "timeout": 5, "env": {"A": "old", "GONE": "x", "MINE": "y"}}
    entry = Entry(SERVER.route, SERVER.value | {"env": {"A": "b", "GONE": None}})

    updated = edited(write({"servers": {"ours": old}, "z": 1}), language, add=[entry])

    ours = SERVER.value | {"timeout": 5, "env": {"A": "b", "MINE": "y"}}
    assert Document(updated.encode(), language).data == {"servers": {"ours": ours}, "z": 1}


@pytest.mark.parametrize(
    ("language", "content", "cause"),
    [
        ("json", b'{\n"a": 1,\n}', r"not valid JSON \(line 3\)"),
        ("json", b'{"a": ', "ends too early"),
        ("json", b"[]", "does not hold named settings"),
        ("json", b'{"servers": "none"}', "unexpected kind of value at servers"),
        ("json", '{"a": 1}'.encode("utf-16"), "not saved as UTF-8"),
        pytest.param("json", b'{"a":' * 5000, "nested too deeply", id="deep"),
        ("toml", b"a = = 1", "not valid TOML.*line 1"),
        ("yaml", b"a: 1\n\tb: 2", r"not valid YAML \(line 2\)"),
        ("yaml", b"base: &base {a: 1}\nservers: *base\n", "takes 'servers' from an alias"),
    ],
)
def test_what_cannot_be_edited_is_refused_with_its_cause(language, content, cause):
    with pytest.raises(SettingsError, match=cause):
        SERVER.add_to(Document(content, language))
