"""What a harness reports, in terms that are the same for all of them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    """A turn begins."""

    session_id: str
    text: str
    turn_id: str | None = None  # None: one is made from `delivery`, and the session's next reply gets it
    delivery: str | None = None  # anything that is equal for a redelivery alone, such as a timestamp
    from_user: bool = True  # False for machine-written text, which is neither stored nor answered
    context_is_kept: bool = True  # whether the harness resends injected text with later turns


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    """A turn ends."""

    session_id: str
    text: str
    turn_id: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Reset:
    """The conversation was compacted or cleared."""

    session_id: str


TurnEvent = Prompt | Reply | Reset


@dataclass(frozen=True, slots=True)
class Answer:
    """What goes back to the harness after a prompt."""

    block: str = ""  # for the model
    notice: str = ""  # for the user
