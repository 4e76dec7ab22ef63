"""The words that recall knows, nearly all English. Text in other languages is ranked without them."""

from harkback.text.terms import character_pairs, term_id, terms


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _ids(text: str) -> frozenset[int]:
    return frozenset(map(term_id, terms(text)))


def _unspaced_ids(text: str) -> frozenset[int]:
    """Not through `terms`, which would compile its slow patterns on every start."""
    return frozenset(term_id(term) for word in text.split() for term in character_pairs(word))


MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")

FIRST_PERSON = _words("i my me mine we our us")
PREFERENCES = _words("prefer prefers preferred preference rather favourite favorite dislike hate always")
NEGATIONS = _words("no not never t cannot without")
NUMBER_WORDS = _words("twice dozen twenty thirty forty fifty hundred thousand") | set(COUNTS[1:])
TIME_WORDS = (
    _words(
        "yesterday today tonight tomorrow ago last next recently since week weeks weekend month months year"
    )
    | _words("years days")
    | {*MONTHS, *WEEKDAYS}
) - {"may"}
REQUEST_OPENERS = _words(
    """
    what whats why how where which who can could would does explain find figure investigate check look show
    tell describe summarize summarise list debug diagnose fix review analyze analyse help
    """
)

# They say how something is asked, not what about.
FRAMING = _ids(
    """
    mention say tell remind remember recall discuss talk ask chat conversation previous earlier kind type sort
    many much ever thing something anything way please help want need like know think wonder suggest recommend
    tip advice give provide describe explain consider specific detail currently recently usually exactly
    actually maybe perhaps quick quickly hey hi hello thanks ok okay yes sure let according based regarding
    """
) | _unspaced_ids(
    "什么 多少 怎么 如何 哪里 哪个 为什么 我们 请 帮 你 这 那 一个 在 有 ですか ますか ください 教えて 何"
)
# So frequent in any talk or any code that a small store cannot tell how little they mean.
COMMON = _ids(
    """
    use get make go take come see look put set keep try start work run add write read create change update
    remove delete fix show find check call move turn open close handle clean improve implement build new old
    good great nice better best bad big small long short right wrong first last next one two time day today
    people lot bit well still even always never every another different able etc file code function method
    class line variable value name list test error issue problem bug project app program script module
    example simple
    """
)
# The stuff of routine requests. Sharing these alone with a memory says little, though it orders matches.
ROUTINE = (
    FRAMING
    | COMMON
    | _ids(
        """
        import export commit push pull merge branch rebase revert undo diff review refactor rename extract
        move split replace convert format lint linter comment docstring documentation readme print log debug
        fail pass crash break compile install upgrade dependency package library config setting option flag
        argument command input output result return loop condition case edge empty null string number array
        object data field type helper handler request response query route call folder directory path source
        version unit mock fast slow faster simplify optimize performance unused duplicate safe message check
        validate parse generate search sort count stop step server process feature user
        """
    )
)
# A message that differs from another by these alone says the same.
FILLERS = _ids(
    "ok okay yes great good nice cool done still successfully fine confirmed indeed finally note fyi reminder"
)
# What is left of "what did we work on last week?" once the date is taken out.
RECAP = FRAMING | _ids(
    "work happen decide change go fix finish get make summarize summarise recap learn leave"
)
