from datetime import timedelta

import pytest

from scrubjay.errors import BadInput
from scrubjay.record import now


def test_it_is_read_newest_first_by_project_agent_and_dates(shop, agent):
    shop.diary_write("First.", agent="Build"), shop.diary_write("Elsewhere.", project="other")
    last = shop.diary_write("Last.")

    def read(**filters):
        return [entry.text for entry in shop.diary_read(**filters)]

    assert read() == ["Last.", "Elsewhere.", "First."] and read(project="shop") == ["Last.", "First."]
    assert read(agent="build") == read(offset=2) == ["First."] and read(since=last.happened_at)[0] == "Last."
    assert read(until=(now() - timedelta(2)).date()) == read(since=now() + timedelta(1)) == []
    assert "First." in (told := agent("diary_read")) and "Elsewhere" not in told


@pytest.mark.parametrize("entry", [" ", "<private>all</private>", pytest.param("x" * 4001, id="long")])
def test_a_batch_with_a_bad_entry_stores_nothing(shop, entry):
    with pytest.raises(BadInput):
        shop.save_batch([{"text": "Jobs retry."}], diary=entry)
    assert shop.status().records == 0
