"""Real hubs on loopback, on each database, and members with homes of their own."""

import os
import threading
from contextlib import ExitStack, closing, contextmanager

import pytest
import uvicorn
from support import configure, eventually

from hub import postgres as postgresql
from scrubjay import Memory, system
from scrubjay.home import Home
from scrubjay.hub.app import Hub
from scrubjay.hub.database import open_database
from scrubjay.hub.tokens import Tokens
from scrubjay.hub.wire import Member

RELEASES, QUESTION = "Releases are cut from stable-7.", "Which branch are releases cut from?"


@pytest.fixture(scope="session")
def postgres():
    with postgresql.postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def address(request, tmp_path):
    is_sqlite = request.param == "sqlite"
    return str(tmp_path / "hub.db") if is_sqlite else request.getfixturevalue("postgres").new_database()


class Team:
    def __init__(self, address, folder, stack):
        self.address, self.folder, self.stack, self.homes = address, folder, stack, {}
        self.database = stack.enter_context(closing(open_database(address)))
        self.tokens = Tokens(self.database)
        self.app = Hub(self.database, per_minute=100_000)
        self.loses_reply = lambda path: False
        self.url = stack.enter_context(listening(self.serve))

    async def serve(self, scope, receive, send):
        """In front of the hub, as a proxy is. It may lose a reply after the hub has done the work."""

        async def lost(message):
            await send({**message, "status": 502} if "status" in message else message)

        await self.app(scope, receive, lost if self.loses_reply(scope["path"]) else send)

    def token(self, name, **rights):
        return self.tokens.add(Member(name=name, **rights))

    def member(self, name, settings=(), **rights):
        """A second of one name is that person's other machine."""
        (home := Home(self.folder / f"{name}-{len(self.homes)}")).create()
        configure(home, **{"serverUrl": self.url, "semanticSearchEnabled": False, **dict(settings)})
        home.hub_key.write_text(self.token(name, **rights))
        memory = self.stack.enter_context(Memory.open(home.path))
        self.homes[memory] = home
        return memory

    def agent_of(self, member):
        return self.stack.enter_context(Memory(self.homes[member], {**os.environ, "SCRUBJAY_SESSION_ID": "ses_1"}))

    def rows(self, sql="select * from entry order by seq"):
        with self.database.reading() as db:
            return db.rows(sql)


@contextmanager
def listening(app, **options):
    listener = system.listen("127.0.0.1", 0)
    config = uvicorn.Config(app, lifespan="off", ws="none", log_config=None, interface="asgi3", **options)
    server = uvicorn.Server(config)
    (thread := threading.Thread(target=server.run, args=[[listener]])).start()
    try:
        eventually(lambda: server.started)
        yield f"http{'s' * bool(options)}://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture
def team(address, tmp_path):
    with ExitStack() as stack:
        yield Team(address, tmp_path, stack)


@pytest.fixture
def ada(team):
    return team.member("ada")


@pytest.fixture
def bob(team):
    return team.member("bob")


def recalled(member, prompt=QUESTION):
    member.catch_up()
    return member.recall(prompt, project="shop").text


def sync(*members):
    """Twice round, so that each has heard from all."""
    for member in members * 2:
        member.sync()


def shared(member, text, personal=False, **fields):
    id = member.save(text, **fields if "directory" in fields else {"project": "shop", **fields}).id
    member.share([id], personal=personal)
    return id


def one(member, id):
    return next(iter(member.get([id])), None)
