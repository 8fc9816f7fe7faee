"""A test that takes `host` runs against each OpenCode's database."""

from contextlib import closing

import pytest
from opencode_databases import OpenCode1, OpenCode2
from support import everything, repository


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


@pytest.fixture(params=[OpenCode1, OpenCode2])
def host(request, tmp_path, shop, home):
    with closing(request.param(tmp_path / "opencode.db", shop, home)) as host:
        yield host


@pytest.fixture
def captured(keyword_memory, home):
    """Catches up, and gives the records that are not in the trash."""

    def captured(kind=None):
        keyword_memory.catch_up()
        records = everything(keyword_memory, home)
        return [record for record in records if not record.trashed_at and kind in (None, record.kind)]

    return captured
