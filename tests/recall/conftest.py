import pytest

BACKGROUND = (
    "Billing keeps its invoices in Postgres.",
    "Gateway logs are retained for ninety days.",
    "The mobile team meets on Thursday mornings.",
)


@pytest.fixture(params=["hybrid", "lexical"])
def either(request, make_service):
    """A service with the model, and one without."""
    return make_service(retrieval_mode=request.param)


@pytest.fixture
def tell(clock):
    """Has the user say each text in one earlier session, a minute apart."""

    def say(service, *texts, role="user", session="earlier"):
        keys = []
        for text in texts:
            keys += service.capture(text, session, role=role)
            clock.advance(60)
        return keys

    return say


@pytest.fixture
def background(tell):
    """Adds a few memories about other things."""
    return lambda service: tell(service, *BACKGROUND)


@pytest.fixture
def recalled():
    """The texts that a prompt would bring back, in the order of the block."""
    return lambda service, prompt: [memory.content for memory in service.assembler.assemble(prompt).records]
