"""How time and feedback move a memory among equal matches."""

import pytest

from harkback import ContextAssembler

DAY = 86_400
TWINS = "Thumbnails are cached in the alder bucket.", "Thumbnails are cached in the birch bucket."
PROMPT = "where are thumbnails cached?"


@pytest.mark.parametrize("doubted", [0, 1])
def test_a_memory_contradicted_five_times_ranks_below_an_equal_match(either, tell, doubted):
    keys = [tell(either, text, session=text)[0] for text in TWINS]
    if doubted and either.get(keys[0]).superseded_by:
        either.reinstate(keys[0])
    for _ in range(5):
        either.correct(keys[doubted])
    assert either.search(PROMPT)[0]["key"] == keys[1 - doubted]
    assert either.assembler.assemble(PROMPT).records[0].key == keys[1 - doubted]


def test_age_alone_never_hides_the_only_relevant_memory(either, tell, background, recalled, clock):
    tell(either, TWINS[0], session="long ago")
    clock.advance(3650 * DAY)
    background(either)
    assert recalled(either, PROMPT) == [TWINS[0]]


@pytest.mark.parametrize(
    ("earlier", "later", "prompt"),
    [
        ("The port is 8443.", "The port is now 9443.", "which port?"),
        (
            "Test coverage is at 71%.",
            "With the parser done, test coverage reached 78%.",
            "what is the test coverage?",
        ),
        ("Der Server läuft auf Port 8443.", "Der Server läuft jetzt auf Port 9443.", "Port vom Server?"),
        ("服务器的端口是8443", "服务器的端口改成了9443", "服务器的端口是多少？"),
    ],
)
def test_the_later_statement_comes_first(either, tell, recalled, clock, earlier, later, prompt):
    tell(either, earlier, session="one")
    clock.advance(DAY)
    tell(either, later, session="two")
    assert recalled(either, prompt)[0] == either.search(prompt)[0]["content"] == later


def test_the_composite_mode_ignores_the_query(make_service, recalled):
    service = make_service(retrieval_mode="composite", max_items=1)
    service.capture(TWINS[0], importance=0.2)
    service.capture("The office closes in August.", importance=0.9)
    assert recalled(service, PROMPT) == ["The office closes in August."]


def test_a_signal_can_be_scaled(lexical):
    lexical.capture(TWINS[0], importance=0.9)

    def signals(**scale):
        result = ContextAssembler(lexical, score_weights=scale).assemble(PROMPT)
        return result.metadata["candidates"][0]["signals"]

    usual = signals()
    assert signals(keywords=2, strength=0) == pytest.approx(
        usual | {"keywords": 2 * usual["keywords"], "strength": 0}, abs=1e-3
    )
    with pytest.raises(ValueError, match="keywords, vectors"):
        signals(keyword=2)


@pytest.mark.parametrize(
    "names",
    [("q0x", "q1x", "q2x"), ("A", "B", "C"), ("staging", "production", "preview"), ("4411", "4412", "4413")],
)
def test_a_later_look_alike_does_not_pass_the_one_that_was_asked_for(either, tell, names):
    keys = tell(
        either, *(f"The nightly report queue for {name} is drained by two workers." for name in names)
    )
    prompts = [f"how many workers drain the nightly report queue for {name}?" for name in names]
    assert [either.search(prompt)[0]["key"] for prompt in prompts] == keys
    assert [either.assembler.assemble(prompt).records[0].key for prompt in prompts] == keys
