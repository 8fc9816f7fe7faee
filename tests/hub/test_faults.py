"""Two replicas and three members, with one of them, or PostgreSQL, killed in mid-sync again and again."""

import os
import random
import subprocess
import sys
from contextlib import ExitStack, suppress

from support import configure, eventually, sql

from hub import postgres as postgresql
from hub.conftest import Team, sync
from hub.processes import Replica
from scrubjay.errors import StoreFailed, SyncFailed

ROUNDS = int(os.environ.get("HUB_KILLS", "9"))
# It says what it has done only once that is acknowledged. A load balancer is played by choosing a replica each time.
MEMBER = """
import random, sys
from pathlib import Path
from scrubjay import Memory, ScrubjayError
from scrubjay.sharing import client, exchange

home, *urls = sys.argv[1:]
exchange.MAX_CHANGES, post = 5, client.Client._post

def balanced(self, path, body):
    self._url = random.choice(urls)
    return post(self, path, body)

client.Client._post = balanced
with Memory.open(home) as memory, open(Path(home, "done.txt"), "a", buffering=1) as done:
    while True:
        ids = [each.id for each in memory.save_batch([{"text": "Walnuts are brown."}] * 12, project="shop")]
        print("saved", *ids[3:], file=done)
        for last in None, ids:
            if last:
                edit = memory.update(ids[0], text="Walnuts are green.").id
                memory.forget([ids[1]]), memory.forget([ids[2]], hard=True)
                print("changed", edit, *ids[:3], file=done)
            try:
                memory.sync()
            except ScrubjayError:
                pass
"""
STANDING = "select id, text, status, trashed_at, valid_until from record where status != 'erased' order by id"


def test_nothing_is_lost_or_doubled(tmp_path):
    rng = random.Random(1)
    with ExitStack() as stack:
        postgres = stack.enter_context(postgresql.postgres())
        team = Team(postgres.new_database(), tmp_path, stack)
        replicas = [stack.enter_context(Replica(team.address, tmp_path / f"{n}.log", "--rate", "100000")) for n in "ab"]
        members = [team.member(name) for name in ("ada", "bob", "cy")]
        homes, running = [team.homes[each] for each in members], {}
        stack.callback(lambda: [(each.kill(), each.wait()) for each in running.values()])

        def run(home):
            command = [sys.executable, "-c", MEMBER, home.path, *(each.url for each in replicas)]
            running[home] = subprocess.Popen(command)

        def head():
            with suppress(StoreFailed):
                return team.rows("select count(distinct author), max(seq) from entry")[0]

        def await_a_push(before):
            eventually(lambda: (now := head()) and now[0] == 3 and now != before)

        for member in members:
            member.share_always(["fact"], project="shop"), run(team.homes[member])
        for round in range(ROUNDS):
            await_a_push(eventually(head))
            if round % 3 == 0:
                (replica := rng.choice(replicas)).kill(), replica.start()
            elif round % 3 == 1:
                postgres.kill(), postgres.start()
            else:
                running[home := rng.choice(homes)].kill(), running[home].wait(), run(home)
        await_a_push(eventually(head))
        assert all(each.poll() is None for each in running.values())
        for number, home in enumerate(homes):
            running[home].kill(), running[home].wait()
            configure(home, serverUrl=replicas[number % 2].url, semanticSearchEnabled=False)

        def settled():
            with suppress(SyncFailed):
                return sync(*members) or True

        eventually(settled)
        on_the_hub = {id for (id,) in team.rows("select id from entry where state is not null")}
        first, *others = ([row for row in sql(home.database, STANDING) if row[0] in on_the_hub] for home in homes)
        assert others == [first, first] and len(first) == len(on_the_hub)
        standing = {id: (status, bool(trashed_at)) for id, _, status, trashed_at, _ in first}
        lines = [line.split() for home in homes for line in (home.path / "done.txt").read_text().split("\n")[:-1]]
        assert all(standing[id] == ("active", False) for act, *ids in lines if act == "saved" for id in ids)
        changed = [ids for act, *ids in lines if act == "changed"]
        for edit, old, trashed, erased in changed:
            # What was edited or trashed before any sync came never left.
            assert standing[edit] == ("active", False) and standing.get(old, ("superseded",))[0] == "superseded"
            assert standing.get(trashed, ("active", True)) == ("active", True) and erased not in standing
        made = sum(sql(home.database, "select count(*) from record where author is null")[0][0] for home in homes)
        assert len(changed) >= 3 and len(team.rows()) <= made
        assert "Traceback" not in (logs := "".join(each.log.read_text() for each in replicas)) and " 500 " not in logs
