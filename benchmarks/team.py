"""A hub on PostgreSQL, with two replicas. `speed.py` runs this."""

import multiprocessing
import socket
import sys
import tempfile
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from harness import DATA, Prose, new_user, spread, timed

from scrubjay import Memory
from scrubjay.hub.database import open_database
from scrubjay.hub.tokens import Tokens
from scrubjay.hub.wire import Member

MEMBERS, ROUNDS, NOTES, RECORDS = 50, 5, 4, 100_000


def notes(prose, count):
    return [{"text": prose.text(prose.rng.randrange(50, 350)), "kind": "decision"} for _ in range(count)]


def join(stack, url, token):
    user = stack.enter_context(new_user(serverUrl=url, semanticSearchEnabled=False))
    (user.home / "hub.key").write_text(token)
    return user


def take_part(home, seed, barrier):
    """Any error ends the process with a code."""
    prose = Prose(seed)
    with Memory.open(home) as memory:
        memory.share_always(["decision"], project="crowd")
        for _ in range(ROUNDS):
            memory.save_batch(notes(prose, NOTES), project="crowd")
            barrier.wait(300)
            assert not memory.sync().problems
        barrier.wait(300)
        assert not memory.sync().problems and memory.status().records == MEMBERS * ROUNDS * NOTES


def hub():
    sys.path.append(str(DATA.parents[1] / "tests"))
    from hub.postgres import postgres
    from hub.processes import Replica

    with ExitStack() as stack:
        address = stack.enter_context(postgres()).new_database()
        log = Path(stack.enter_context(tempfile.TemporaryDirectory()), "hub.log")
        urls = [stack.enter_context(Replica(address, log)).url for _ in range(2)]
        tokens = Tokens(stack.enter_context(closing(open_database(address))))

        def member(number, project):
            return join(stack, urls[number % 2], tokens.add(Member(name=f"member{number}", projects=[project])))

        context, homes = multiprocessing.get_context("spawn"), [member(n, "crowd").home for n in range(MEMBERS)]
        barrier = context.Barrier(MEMBERS)
        crowd = [context.Process(target=take_part, args=(home, n, barrier)) for n, home in enumerate(homes)]
        [each.start() for each in crowd], [each.join() for each in crowd]
        lines = [line.split() for line in log.read_text().splitlines()]
        answers = [(line[4], float(line[5])) for line in lines if line[3].startswith("/v1/")]
        print(f"{MEMBERS} members at once: {sum(bool(each.exitcode) for each in crowd)} failed;", end=" ")
        print(f"{sum(status != '200' for status, _ in answers)} of {len(answers)} requests failed;", end=" ")
        print("answered in", spread([millis for _, millis in answers]))

        author, newcomer, prose = member(100, "shop"), member(101, "shop"), Prose(1)
        with Memory.open(author.home) as memory:
            for _ in range(RECORDS // 1000):
                memory.save_batch(notes(prose, 1000), project="shop")
            memory.share_always(["decision"], project="shop")
        print(f"a member pushes {RECORDS:,}: {RECORDS / author.run('sync'):,.0f} a second")
        print(f"a new member pulls them: {newcomer.run('sync'):.1f} s")
        with Memory.open(newcomer.home) as memory:
            assert memory.status().records == RECORDS
        print(f"a sync with nothing to do, as a whole process: {newcomer.run('sync'):.1f} s")


def hung_hub():
    """Two workers, turn about. One's hub takes a call and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as silent, new_user() as plain, new_user() as waiting:
        waiting.configure(serverUrl=f"http://127.0.0.1:{silent.getsockname()[1]}")
        (waiting.home / "hub.key").write_text("sjhub_any")
        for user in (plain, waiting):
            user.load(Prose(1).history(3000)), user.embed_at_random(), user.start(), user.settle()
        with silent.accept()[0]:
            prompts = [Prose(seed).text(300) for seed in range(100)]
            turns = [
                [timed(partial(user.recall, project="shop"), [each])[0] for user in (plain, waiting)]
                for each in prompts
            ]
            print("recall, with no hub and a hung one:", *map(spread, zip(*turns, strict=True)), sep="  ")
