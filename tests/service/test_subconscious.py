import copy

import pytest

from harkback import SubconsciousMemory

FACT, QUESTION = "Billing keeps its invoices in Postgres.", "Where does billing keep invoices?"


@pytest.fixture
def memory(lexical):
    memory = SubconsciousMemory(lexical)
    memory.extract_memories(FACT)
    return memory


def test_the_block_goes_after_the_prompt_and_the_input_is_untouched(memory):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": QUESTION}]
    before = copy.deepcopy(messages)
    injected, result = memory.inject_context(messages)
    assert injected == [before[0], {"role": "user", "content": f"{QUESTION}\n\n{result.formatted}"}]
    assert (messages, [record.content for record in result.records]) == (before, [FACT])


def test_content_in_parts(memory):
    parts = [{"type": "image", "source": {}}, {"type": "text", "text": QUESTION}]
    injected, result = memory.inject_context([{"role": "user", "content": parts}])
    assert injected[0]["content"] == [*parts, {"type": "text", "text": result.formatted}]
    assert len(parts) == 2


def test_after_a_tool_call_the_block_is_a_message_of_its_own(memory):
    messages = [
        {"role": "user", "content": QUESTION},
        {"role": "assistant", "content": None},
        {"role": "tool", "content": "42"},
    ]
    injected, result = memory.inject_context(messages)
    assert injected == [*messages, {"role": "user", "content": result.formatted}]


def test_the_system_position(memory):
    injected, result = memory.inject_context([{"role": "user", "content": QUESTION}], position="system")
    assert injected == [
        {"role": "system", "content": result.formatted},
        {"role": "user", "content": QUESTION},
    ]
    with pytest.raises(ValueError, match="position"):
        memory.inject_context([], position="middle")


def test_what_the_conversation_holds_is_not_added_again(memory):
    question = {"role": "user", "content": QUESTION}
    injected, _ = memory.inject_context([question])
    for messages in ([*injected, question], [{"role": "assistant", "content": FACT}, question], []):
        assert memory.inject_context(messages)[0] == messages


def test_outcomes_are_applied_once(memory):
    _, result = memory.inject_context([{"role": "user", "content": QUESTION}])
    assert memory.report_outcomes(result, "acted") == 1
    memory.report_outcomes(result, "acted")
    assert memory.service.get(result.records[0].key).evidence_count == 1


def test_the_reply_to_an_off_the_record_prompt_is_not_stored(memory):
    memory.inject_context([{"role": "user", "content": "Off the record: I am leaving in May."}])
    assert memory.extract_memories("Good luck with leaving in May.") == []
    memory.inject_context([{"role": "user", "content": "What is next?"}])
    assert memory.extract_memories("Next comes the schema migration.")
