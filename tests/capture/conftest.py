"""A test that takes `host` runs against each OpenCode's database."""

import os
from contextlib import closing

import pytest
from opencode_databases import OpenCode1, OpenCode2
from support import everything, repository

from scrubjay.caretaker import Caretaker


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


@pytest.fixture(params=[OpenCode1, OpenCode2])
def host(request, user_folder, shop, home):
    (data := user_folder / ".local/share/opencode").mkdir(parents=True)
    with closing(request.param(data / "opencode.db", shop, home)) as host:
        yield host


@pytest.fixture
def captured(keyword_memory, home):
    """Catches up, and gives the records that are not in the trash."""

    def captured(kind=None):
        keyword_memory.catch_up()
        records = everything(keyword_memory, home)
        return [record for record in records if not record.trashed_at and kind in (None, record.kind)]

    return captured


@pytest.fixture
def caretaker(keyword_memory, home):
    with Caretaker(home, os.environ) as caretaker:
        yield caretaker
