import json
import os

import pytest
from models import providing
from support import configure

from scrubjay import Memory
from scrubjay.service import Service
from scrubjay.worker import routes


@pytest.fixture
def shop(home, monkeypatch):
    """A person's memory, in which the project is `shop` unless another is named."""
    monkeypatch.setenv("SCRUBJAY_PROJECT", "shop")
    monkeypatch.setenv("SCRUBJAY_SEMANTIC_SEARCH_ENABLED", "false")
    configure(home, sandboxEnabled=True)
    with Memory.open(home.path) as memory:
        yield memory


@pytest.fixture
def agent(shop, home):
    """Calls a tool as a model does over MCP, and gives its text."""
    with Service(home, os.environ) as service:

        def call(tool, /, **arguments):
            return routes.client(service, json.dumps({"arguments": arguments, "project": "shop"}), tool)["text"]

        yield call


@pytest.fixture
def provider(shop, home):
    with providing(home) as provider:
        provider.set_up(home, sandboxEnabled=True)
        yield provider
