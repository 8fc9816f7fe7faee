from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.search.dates import periods_in, span_of

TODAY = date(2025, 6, 18)  # A Wednesday.


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("today", "2025-06-18", "2025-06-18"),
        ("what broke Yesterday?", "2025-06-17", "2025-06-17"),
        ("last night", "2025-06-17", "2025-06-17"),
        ("this week", "2025-06-16", "2025-06-22"),
        ("last week", "2025-06-09", "2025-06-15"),
        ("last week's outage", "2025-06-09", "2025-06-15"),
        ("last month", "2025-05-01", "2025-05-31"),
        ("last year", "2024-01-01", "2024-12-31"),
        ("in the last week", "2025-06-11", "2025-06-18"),
        ("the past 3 days", "2025-06-15", "2025-06-18"),
        ("the last couple of weeks", "2025-06-04", "2025-06-18"),
        ("two days ago", "2025-06-16", "2025-06-16"),
        ("ten days ago", "2025-06-08", "2025-06-08"),
        ("a week ago", "2025-06-08", "2025-06-14"),
        ("on Monday", "2025-06-16", "2025-06-16"),
        ("last Wednesday", "2025-06-11", "2025-06-11"),
        ("in March", "2025-03-01", "2025-03-31"),
        ("in May", "2025-05-01", "2025-05-31"),
        ("in December", "2024-12-01", "2024-12-31"),
        ("mid-Feb", "2025-02-01", "2025-02-28"),
        ("March 2024", "2024-03-01", "2024-03-31"),
        ("in 2023", "2023-01-01", "2023-12-31"),
        ("March 4", "2025-03-04", "2025-03-04"),
        ("on the 4th of March", "2025-03-04", "2025-03-04"),
        ("Mar. 4, 2024", "2024-03-04", "2024-03-04"),
        ("4 March 2024", "2024-03-04", "2024-03-04"),
        ("February 29", "2024-02-29", "2024-02-29"),
        ("2025-03-04", "2025-03-04", "2025-03-04"),
        ("2025-03-04T10:00:00Z", "2025-03-04", "2025-03-04"),
        ("in 2025-03", "2025-03-01", "2025-03-31"),
        ("since March", "2025-03-01", "2025-06-18"),
        ("since Monday", "2025-06-16", "2025-06-18"),
        ("since last week", "2025-06-09", "2025-06-18"),
        ("since 2025-06-01", "2025-06-01", "2025-06-18"),
    ],
)
def test_a_date_is_read_as_its_days(text, first, last):
    start, end = periods_in(text, TODAY)[0][0]
    assert (str(start), str(end - timedelta(1))) == (first, last)


@pytest.mark.parametrize(
    "text",
    [
        "we may need a lock",
        "this may break the build",
        "any of them may fail",
        "march through the tree",
        "it timed out in 2000 ms",
        "listen on port 2024",
        "version 2024.1",
        "2025-13-45",
        "February 30",
        "the last commit",
        "decode in marshal.py",
        "since 2031",
    ],
)
def test_what_only_looks_like_a_date_names_no_period(text):
    assert periods_in(text, TODAY)[0] == []


def test_a_month_with_no_year_is_also_that_of_earlier_years():
    assert (date(2023, 3, 1), date(2023, 4, 1)) in periods_in("in March", TODAY)[0]


def test_the_words_of_a_date_are_taken_out():
    periods, rest = periods_in("cache bug yesterday or on 2025-01-02", TODAY)
    assert len(periods) == 2 and rest.split() == ["cache", "bug", "or", "on"]


WORDS = (
    "since in on the last this past of ago a few day weeks month years may feb december monday today , - 0 29 31 999"
)
TALK = st.lists(st.sampled_from([*WORDS.split(), "1970", "2099", "2024-02-29", "2025-00-00"]) | st.text(max_size=3))


@given(TALK.map(" ".join), st.dates(date(2020, 1, 1), date(2090, 1, 1)))
def test_every_period_runs_forward_and_can_be_put_on_the_clock(text, today):
    for start, end in periods_in(text, today)[0]:
        assert start < end and span_of(start)[0] <= span_of(end)[0]


@given(st.dates(date(1971, 1, 1), date(2099, 12, 31)), st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y"]))
def test_a_day_written_in_full_is_read_back(day, form):
    assert periods_in(f"the outage of {day:{form}}", TODAY)[0] == [(day, day + timedelta(1))]


@given(st.dates() | st.datetimes(timezones=st.sampled_from([None, UTC])))
def test_any_day_or_moment_has_a_span(when):
    start, end = span_of(when)
    assert isinstance(start, datetime) and start < end
