"""What a prompt brings back from a store of a few memories, and what it leaves there."""

import unicodedata

import pytest

DAY = 86_400
HASH = "9f8e7d6c5b4a39281706f5e4d3c2b1a098765432"
NAMED = {
    "getUserById returns null for deleted accounts.": ["get user by id", "getUserById", "get_user_by_id"],
    "ERR_PAYMENT_4012 means the issuer declined the card.": ["error 4012", "ERR_PAYMENT_4012", "4012"],
    f"The regression came in with {HASH}.": [HASH[:7], HASH[:12], f"what did {HASH[:7].upper()} break?"],
    "Assets are served from S3.": ["S3", "what is in s3?"],
    "The ingest worker is written in Go.": ["Go", "golang", "what do we have in Go?"],
    "Tools are installed with uv.": ["uv"],
    "The codec is C++ for speed.": ["C++"],
    "The desktop shell is C# on Windows.": ["C#"],
    "PROJ-1187 tracks the slow import.": ["PROJ-1187", "any news on proj-1187?"],
    "登录之前必须验证用户身份": ["用户", "怎么验证用户？"],
    "データベースの接続は五秒でタイムアウトします": ["データベース", "接続のタイムアウトは？"],
    "결제 서버는 서울 리전에 있습니다": ["결제 서버"],
    "Резервные копии хранятся в Хельсинки.": ["где хранятся резервные копии?"],
    "Zoë déploie depuis Besançon.": ["Besançon", unicodedata.normalize("NFD", "Besançon"), "besancon"],
    "The vt-firmware repository is private.": ["vt-firmware"],
    "Crates tagged memory:safe skip the audit.": ["memory:safe"],
}
UNRELATED = [
    "yes",
    "thanks, that works",
    "write a haiku about cats",
    "fix the failing test",
    "how do I center a div?",
    "what is the tallest building in the world?",
    "帮我写一首关于秋天的诗",
]


def test_the_users_own_words_come_back(either, tell):
    tell(either, "We always use pnpm, never npm.")
    tell(either, "Understood.", role="assistant")
    assert "We always use pnpm, never npm." in either.assemble("how do I add a dependency?", "later")


@pytest.mark.parametrize("prompt", ["how do we ship to production?", "what is our deployment process?"])
def test_a_paraphrase_is_found(service, tell, background, recalled, prompt):
    tell(service, fact := "Releases go out through a canary, then the whole fleet")
    assert recalled(service, prompt) == [fact]
    background(service)
    assert recalled(service, prompt) == [fact]


def test_identifiers_and_other_scripts_find_their_memory_and_no_other(either, tell, recalled):
    tell(either, *NAMED)
    wanted = {prompt: [text] for text, prompts in NAMED.items() for prompt in prompts}
    assert {prompt: recalled(either, prompt) for prompt in wanted} == wanted
    assert {prompt: [either.search(prompt)[0]["content"]] for prompt in wanted} == wanted


def test_a_memory_in_decomposed_accents_is_found_by_composed_ones(lexical, tell):
    (key,) = tell(lexical, unicodedata.normalize("NFD", "Le dépôt est hébergé à Genève."))
    assert key in lexical.assemble("où est hébergé le dépôt ?")


def test_a_miss_is_silent(either, tell, background):
    background(either)
    tell(either, *NAMED)
    assert [prompt for prompt in UNRELATED if either.assemble(prompt)] == []
    assert either.search("write a haiku about cats") == []


def test_punctuation_is_only_text(either, tell):
    said, near = tell(either, 'The bot must say "hi" first.', "NEAR( is a reserved prefix in the parser.")
    assert either.search('say "hi')[0]["key"] == said
    assert either.search("NEAR(")[0]["key"] == near
    for query in ("a AND", "*", '"', "((", "\\", "%_", "' OR 1=1 --", "\x00"):
        assert either.search(query) == []
        assert either.assemble(query) == ""
    assert either.log_tail() == []


def test_a_search_lists_what_holds_even_an_everyday_word(either, tell, background):
    background(either)
    (key,) = tell(either, "The nightly build takes an hour.")
    assert [found["key"] for found in either.search("build")] == [key]


def test_neighbours_do_not_ride_along(either, background, recalled):
    background(either)
    assert recalled(either, "how long are gateway logs kept?") == [
        "Gateway logs are retained for ninety days."
    ]
    assert either.assemble("how long are gateway logs kept?", "s")
    assert either.assemble("how long are gateway logs kept?", "s") == ""


@pytest.mark.parametrize(
    "template", ["{question}\n{log}", "{log}\n{question}", "```\n{log}\n```\n{question}"]
)
def test_a_question_is_found_beside_a_pasted_log(either, tell, background, recalled, template):
    background(either)
    tell(either, fact := "The thumbnail worker runs out of memory on TIFF files above 40 MB.")
    log = "\n".join(
        f"2027-01-15 08:00:{n % 60:02} INFO [http] GET /v1/items/{n} 200 {n}ms" for n in range(900)
    )
    prompt = template.format(question="Why does the thumbnail worker keep dying?", log=log)
    assert recalled(either, prompt) == [fact]
    assert recalled(either, log) == []


def test_an_error_code_is_found_deep_in_a_log(either, tell, background, recalled):
    background(either)
    tell(either, fact := "ERR_LEDGER_7731 goes away once the clock is synced.")
    lines = [f"12:00:{n % 60:02} DEBUG pool: lease {n} renewed" for n in range(200)]
    lines[120] = "12:00:01 ERROR settle: ERR_LEDGER_7731"
    assert recalled(either, "\n".join(["what is going on here?", *lines])) == [fact]


def test_a_follow_up_leans_on_the_prompt_before_it(either, tell):
    *_, wanted = tell(
        either,
        "Staging is wiped every Sunday.",
        "The staging dashboard is orange.",
        "The production database listens on port 5432.",
        "For staging, the database port is 6543.",
    )
    tell(either, "Which port does the production database use?", session="now")
    block = either.assemble("and in staging?", "now")
    assert wanted in block.splitlines()[1]


def test_a_follow_up_leans_on_a_prompt_that_was_not_captured(make_service, tell):
    service = make_service(retrieval_mode="lexical", max_items=1)
    wanted, *_ = tell(
        service,
        "For staging, the database port is 6543.",
        "The production database listens on port 5432.",
        "Staging is wiped every Sunday.",
        "The staging dashboard is orange.",
    )
    assert "5432" in service.assemble("Which port does the production database use?", "now")
    service.feedback("now")
    assert wanted in service.assemble("and in staging?", "now")


@pytest.mark.parametrize(
    ("phrase", "wanted"), [("yesterday", 2), ("last week", 1), ("two months ago", 0), ("in November", 0)]
)
def test_a_relative_date_picks_its_memory(either, clock, phrase, wanted):
    keys = [
        either.capture(
            f"We tuned the cache for the {page} page.", page, role="user", at=clock.now - days * DAY
        )[0]
        for page, days in (("search", 61), ("profile", 8), ("checkout", 1))
    ]
    assert either.assembler.assemble(f"which cache did we tune {phrase}?").records[0].key == keys[wanted]


def test_the_gate_is_surer_of_a_memory_from_the_named_period(either, clock, background):
    either.capture("The vendor offered a discount on storage.", "call", role="user", at=clock.now - 8 * DAY)
    background(either)
    prompt = "Which supplier proposed a cheaper storage contract last week?"
    within = either.assembler.assemble(prompt).metadata["gate"]
    clock.advance(60 * DAY)
    assert either.assembler.assemble(prompt).metadata["gate"] < within


def test_a_recap_needs_no_word_in_common(either, clock, recalled):
    either.capture("Upgraded the Kafka brokers.", "old", at=clock.now - 40 * DAY)
    either.capture("Moved the invoices to a new bucket.", "recent", at=clock.now - DAY)
    assert recalled(either, "what did we work on yesterday?") == ["Moved the invoices to a new bucket."]


@pytest.mark.parametrize("asked", ["Why is the catalogue page slow?", "Look into the slow catalogue page"])
def test_a_past_question_brings_its_answer(either, tell, background, recalled, asked):
    background(either)
    tell(either, asked, session="debugging")
    tell(
        either,
        answer := "One query ran for every row. A join fixed it.",
        role="assistant",
        session="debugging",
    )
    assert recalled(either, "why was the catalogue page slow?")[0] == answer


@pytest.mark.parametrize(
    "wording",
    [
        lambda _: "All 214 tests pass.",
        lambda number: f"All {214 + number} tests pass.",
        lambda number: ("Done. ", "OK, ", "Great: ")[number % 3] + "all 214 tests pass" + ".!…"[number // 3],
    ],
)
def test_nine_repeats_are_one_entry(either, recalled, wording):
    for number in range(9):
        either.capture(wording(number), f"session {number}")
    assert len(recalled(either, "do all the tests pass?")) == 1


def test_facts_that_differ_in_one_word_are_not_repeats(either, tell, recalled):
    facts = [f"The {name} service is owned by the platform team." for name in ("billing", "search", "email")]
    tell(either, *facts)
    assert sorted(recalled(either, "which services does the platform team own?")) == sorted(facts)


def test_a_question_that_was_asked_before_is_not_its_own_answer(either, tell, recalled):
    tell(either, asked := "Which port does the staging API use?", session="unanswered")
    assert recalled(either, asked) == []
    tell(either, fact := "The staging API listens on port 8443.")
    assert recalled(either, asked) == recalled(either, "what port is the staging API on?") == [fact]


@pytest.mark.parametrize("role", ["user", "assistant"])
def test_among_notes_that_read_alike_the_one_that_is_named_comes_first(either, tell, recalled, role):
    notes = [f"Queue q{number}x is drained by worker w{number}x." for number in range(6)]
    tell(either, *notes, role=role)
    assert [recalled(either, f"which worker drains queue q{n}x?")[0] for n in range(6)] == notes


def test_a_search_in_the_words_of_the_open_prompt_finds_more_than_that_prompt(service):
    (fact,) = service.capture(
        "Releases go out through a canary, then the whole fleet.", "earlier", role="user"
    )
    (asked,) = service.capture("How do we ship to production?", "now", role="user")
    assert [found["key"] for found in service.search("How do we ship to production?")] == [fact, asked]
