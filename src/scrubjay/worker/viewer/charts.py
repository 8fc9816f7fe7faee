"""A bar for each day."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from scrubjay.memory.browsing import Day


@dataclass(frozen=True)
class Chart:
    title: str
    total: str
    empty: str
    """What to say in place of the bars, if there are none."""
    values: list[tuple[date, int | None]]
    unit: str = ""

    @property
    def top(self) -> int:
        """A round figure, at or above the highest bar. 0 if there is nothing to draw."""
        values = [value for _, value in self.values if value is not None]
        if self.unit == "%" or not any(values):
            return 100 if self.unit == "%" and values else 0
        step = 10 ** math.floor(math.log10(max(values)))
        return int(math.ceil(max(values) / step) * step)


def of(days: Sequence[Day]) -> list[Chart]:
    def summed(title: str, name: str, empty: str) -> Chart:
        values: list[tuple[date, int | None]] = [(each.day, getattr(each, name)) for each in days]
        return Chart(title, f"{sum(value or 0 for _, value in values):,}", empty, values)

    prompts, hits = sum(each.prompts for each in days), sum(each.recalls for each in days)
    rates = [(each.day, round(100 * each.recalls / each.prompts) if each.prompts else None) for each in days]
    no_prompts = "No prompt was seen in these days."
    return [
        summed("Records", "records", "Nothing was recorded in these days."),
        Chart("Prompts that were given a memory", f"{hits / prompts:.0%}" if prompts else "–", no_prompts, rates, "%"),
        summed("Tokens injected", "tokens_injected", "Nothing was injected in these days."),
        summed("Tokens spent on the provider", "tokens_spent", "No language model was called. None is needed."),
    ]
