"""A test that takes `host` runs against each OpenCode's database."""

import json
import os
from contextlib import closing

import pytest
from models import providing
from opencode_databases import OpenCode1, OpenCode2
from support import everything, repository

from scrubjay.caretaker import Caretaker
from scrubjay.service import Service
from scrubjay.worker import routes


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
    """Catches up, and gives the records that are not in the trash. Summaries have to be asked for."""

    def captured(kind=None):
        keyword_memory.catch_up()
        records = [record for record in everything(keyword_memory, home) if not record.trashed_at]
        return [record for record in records if (record.kind == kind if kind else record.kind != "summary")]

    return captured


@pytest.fixture
def save(keyword_memory, shop):
    def save(text, **more):
        id = keyword_memory.save(text, directory=shop, **more).id
        keyword_memory.catch_up()
        return id

    return save


@pytest.fixture
def status(keyword_memory):
    return lambda *ids: [record.status for record in keyword_memory.get(ids)]


@pytest.fixture
def provider(home):
    with providing(home) as provider:
        yield provider


@pytest.fixture
def observed(captured):
    return lambda: [each for each in captured() if each.is_observation]


@pytest.fixture
def caretaker(keyword_memory, home):
    with Caretaker(home, os.environ) as caretaker:
        yield caretaker


class Doors:
    """The worker's routes, with no HTTP between."""

    def __init__(self, service, host):
        self.service, self.host, self.session = service, host, host.session()

    def api(self, operation, **arguments):
        body = json.dumps({"directory": str(self.host.directory), **arguments})
        return routes.operate(self.service, body, operation)

    def plugin(self, route, name=None, **body):
        handler = routes.ROUTES[f"/plugin/v1/{route}" + "/{name}" * bool(name)]
        return handler(
            self.service, json.dumps({**self.host.address(self.session), **body}), **({"name": name} if name else {})
        )

    def tool(self, tool, /, **arguments):
        return self.plugin("tool", tool, arguments=arguments)["text"]

    def client(self, tool, arguments, **place):
        return routes.client(self.service, json.dumps({"arguments": arguments, **place}), tool)["text"]

    def turn(self, prompt, *parts, **marker):
        """With whatever is recalled for it."""
        id = self.host.prompt(self.session, prompt, aside=self.plugin("recall", prompt=prompt)["text"])
        for part in parts:
            self.host.reply(self.session, part)
        self.host.mark(self.session, id, **marker)
        self.service.catch_up()


@pytest.fixture
def doors(keyword_memory, home, host):
    with Service(home, os.environ) as service:
        yield Doors(service, host)
