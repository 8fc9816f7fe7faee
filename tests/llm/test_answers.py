"""Reading a model's answer, and holding it to its source."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.capture.grounding import Source
from scrubjay.llm.call import BadReply, Busy
from scrubjay.llm.forms import read
from scrubjay.recall.agentic import Step

SOURCE = Source(
    "The gateway on port 8080 waits 30 seconds and retries 3 times."
    " We moved the queue to Redis 7.2.4, in src/jobs/queue.py."
    " It is released from stable-7 on Mondays, with MAX_JOBS=1500. Ada owns the gateway. 队列在端口 6379"
)


@pytest.mark.parametrize(
    "fact",
    [
        "The gateway listens on port 8080.",
        "The gateway waits 30s, and retries three times.",
        "Previously, the gateway threw on the Redis-backed queue.",
        "Redis 7.2.4 holds the queue.",
        "The queue is in `queue.py`.",
        "MAX_JOBS is 1500 for the queue.",
        "Ada's gateway is released from stable-7.",
        "队列在端口 6379",
    ],
)
def test_a_rewording_is_borne_out(fact):
    assert SOURCE.bears_out(fact)


@pytest.mark.parametrize(
    "fact",
    [
        "The gateway is on port 80.",
        "The gateway waits 30 minutes.",
        "The gateway retries five times.",
        "The queue moved to Redis 7.2.",
        "The queue moved to rabbitmq.",
        "Grzegorz owns the gateway.",
        "The gateway is owned by Bob.",
        "The queue is in src/queue.py.",
        "It is released from stable-3.",
        "It is released on Fridays.",
        "The queue has MAX_WORKERS=1500.",
        "The gateway waits 8080 seconds.",
        "The gateway retries fifty times.",
        "The gateway waits for 30% of the queue.",
        "The queue moved to Redis through sqlalchemy.",
        "Caching makes pages load sooner.",
        "队列在端口 6380",
        "",
    ],
)
def test_another_value_or_another_subject_is_not(fact):
    assert not SOURCE.bears_out(fact)


@given(st.text(), st.text())
def test_any_text_can_be_checked(source, fact):
    assert 0 <= Source(source).share_of(fact) <= 1 and Source(source, "port 80").has_values_of("port 80")
    assert not Source("port 80").has_values_of(f"It is 8181 \n{fact}")


@given(
    st.lists(st.text()),
    st.sampled_from(["{}", "```json\n{}\n```", "<think>Is it {{a}}?</think>\n{}", "Here it is: {} Done.", "\ufeff {}"]),
)
def test_an_answer_is_read_however_it_is_wrapped(searches, wrapping):
    searches = [each for each in searches if "</think" not in each]
    assert read(Step, wrapping.format(json.dumps({"keep": [], "searches": searches}))).searches == searches


@given(st.text() | st.text('{}[]":,keepsarch '))
def test_any_other_answer_is_a_failure_of_ours_and_no_crash(text):
    with suppress(BadReply, Busy):
        assert read(Step, text) and "keep" in text
