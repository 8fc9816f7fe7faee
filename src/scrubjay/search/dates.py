"""Dates that a query names, in English or as ISO 8601. They are read in the user's own time zone."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta

Period = tuple[date, date]
"""From the first day up to, but not including, the second."""

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
COUNTS = {"a": 1, "couple of": 2, "few": 3} | {word: count for count, word in enumerate(NUMBERS, 1)}
DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
# A month or a day with no year is that one in any of so many years.
YEARS_BACK = 10

MONTH = r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"  # noqa: E501
DAY, YEAR = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?", r"(?P<year>(?:19[7-9]|20[0-9])[0-9])"
COUNT, UNIT = rf"(?P<count>[0-9]{{1,3}}|{'|'.join(COUNTS)})", r"(?P<unit>day|week|month|year)s?"
# Most exact first. "May", "March" and a bare year mean other things too, so they need a word to go with them.
FORMS = [
    re.compile(rf"\b(?P<since>since )?(?:{form})\b")
    for form in (
        rf"{YEAR}-(?P<number>[01][0-9])(?:-{DAY}(?:t[0-9:.]+z?)?)?(?!-)",
        rf"{DAY} (?:of )?{MONTH},? ?{YEAR}",
        rf"{MONTH}\.? {DAY}, ?{YEAR}",
        rf"{MONTH}\.? {DAY} {YEAR}",
        rf"{MONTH},? (?:of )?{YEAR}",
        rf"(?:(?<=since )|(?:on|the) ){DAY} (?:of )?{MONTH}",
        rf"{MONTH}\.? {DAY}(?![.:-][0-9])",
        rf"(?:(?<=since )|(?:in|during|last|from|early|late|mid|(?:this|of)(?! may))[ -]){MONTH}",
        rf"(?:(?<=since )|(?:in|during) ){YEAR}(?![.-][0-9]| ?(?:ms|bytes|rows|lines))",
        rf"{COUNT} {UNIT} (?P<ago>ago)",
        rf"(?:last|past) {COUNT} {UNIT}|(?:the last|past) (?P<span>week|month|year)",
        rf"(?P<which>last|this) {UNIT}",
        rf"(?:(?<=since )|(?:last|on) )(?P<weekday>{'|'.join(WEEKDAYS)})",
        r"(?P<near>today|this morning|yesterday|last night)",
    )
]


def periods_in(text: str, today: date) -> tuple[list[Period], str]:
    """The periods, and the text without the words that named them."""
    periods: list[Period] = []
    rest = " ".join(text.lower().split())
    for form in FORMS:
        for match in form.finditer(rest):
            found = list(periods_of({name: value for name, value in match.groupdict().items() if value}, today))
            periods += [(found[0][0], today + timedelta(1))] if match["since"] and found else found
        rest = form.sub(" ", rest)
    return [(start, end) for start, end in periods if start < end], rest


def periods_of(named: dict[str, str], today: date) -> Iterator[Period]:
    if named.keys() & {"month", "number", "year"}:
        years = [int(named["year"])] if "year" in named else range(today.year, today.year - YEARS_BACK, -1)
        for year in years:
            with suppress(ValueError):
                if (period := on_calendar(named, year))[0] <= today or "year" in named:
                    yield period
    elif "weekday" in named:
        yield days(today - timedelta((today.weekday() - WEEKDAYS.index(named["weekday"]) - 1) % 7 + 1), 1)
    elif "near" in named:
        yield days(today - timedelta(named["near"] in ("yesterday", "last night")), 1)
    elif "which" in named:
        this = containing(today, named["unit"])
        yield this if named["which"] == "this" else containing(this[0] - timedelta(1), named["unit"])
    else:
        unit, count = named.get("unit") or named["span"], named.get("count", "1")
        back = min((COUNTS.get(count) or int(count)) * DAYS_IN[unit], 50 * 365)
        then = today - timedelta(back)
        yield days(then - timedelta(DAYS_IN[unit] // 2), DAYS_IN[unit]) if "ago" in named else days(then, back + 1)


def on_calendar(named: dict[str, str], year: int) -> Period:
    if "month" not in named and "number" not in named:
        return containing(date(year, 1, 1), "year")
    month = int(named["number"]) if "number" in named else MONTHS.index(named["month"][:3]) + 1
    return containing(date(year, month, int(named.get("day", 1))), "day" if "day" in named else "month")


def containing(day: date, unit: str) -> Period:
    match unit:
        case "week":
            return days(day - timedelta(day.weekday()), 7)
        case "month":
            return day.replace(day=1), (day.replace(day=28) + timedelta(4)).replace(day=1)
        case "year":
            return date(day.year, 1, 1), date(day.year + 1, 1, 1)
    return days(day, 1)


def days(first: date, count: int) -> Period:
    return first, first + timedelta(count)


def span_of(when: date) -> tuple[datetime, datetime]:
    """The start of a day or a moment, and the start of the next."""
    # Windows has no local time before 1970, and nothing has it at the ends of the calendar.
    if not 1970 < when.year < 3000:
        when = date(1970, 1, 3) if when.year <= 1970 else date(3000, 1, 1)
    if isinstance(when, datetime):
        return when.astimezone(), when.astimezone() + timedelta(milliseconds=1)
    return datetime.combine(when, time()).astimezone(), datetime.combine(when + timedelta(1), time()).astimezone()
