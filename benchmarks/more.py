"""The graph and the sandbox. `speed.py` runs these."""

import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
from harness import Prose, new_user, spread, timed

from scrubjay import Memory

RECORDS, LINKS, FACTS, ENTITIES = 20_000, 100_000, 20_000, 2000


def popular(rng, items, count):
    """A few are chosen thousands of times, as a repository's name or its main design is."""
    return rng.choices(items, [1 / (rank + 1) for rank in range(len(items))], k=count)


def graph():
    rng, entities = random.Random(1), [f"Service {number}" for number in range(ENTITIES)]
    with new_user() as user:
        user.load(Prose(1).history(RECORDS))
        with Memory.open(user.home) as memory:
            for number, subject in enumerate(popular(rng, entities, FACTS)):
                memory.fact_add(subject, f"calls {number % 50}", rng.choice(entities), project="shop")
        with closing(apsw.Connection(str(user.home / "scrubjay.db"))) as db, db:
            numbers, ids = zip(*db.execute("select n, id from record order by n limit ?", [RECORDS]), strict=True)
            for dst in popular(rng, numbers, 2 * LINKS):
                link = rng.choice(numbers), rng.choice(["needs", "causes", "explains"]), dst, rng.random()
                db.execute("insert or ignore into link values (?, ?, ?, ?)", link)
                if db.total_changes() == LINKS:
                    break
        user.embed_at_random(), user.run("backup"), user.start(), user.settle()
        starts = rng.sample(ids, 200)
        for label, options in [
            ("three hops", {}),
            ("  along one relation, outwards", {"relations": ["causes"], "direction": "out"}),
            ("  for a kind that none has", {"kinds": ["decision"]}),
            ("  with a limit of 1,000", {"limit": 1000}),
        ]:
            walk = lambda id: user.call("walk", id=id, depth=3, **options)  # noqa: B023, E731
            print(f"{label}:", spread(timed(walk, starts)))
        print("  from the record with most links:", spread(timed(lambda id: user.call("walk", id=id), ids[:1] * 50)))
        query = lambda entity: user.call("fact_query", entity=entity.upper(), project="shop")  # noqa: E731
        print("a fact query:", spread(timed(query, rng.sample(entities, 200))))
        print("  of the entity with most facts:", spread(timed(query, entities[:1] * 50)))


def sandbox():
    with new_user(sandboxEnabled=True) as user:
        user.load(Prose(1).history(3000)), user.embed_at_random(), user.start(), user.settle()
        run = lambda code, **more: user.call("sandbox_exec", project="shop", **{"session": "s", "code": code, **more})  # noqa: E731
        print(f"the first sandbox_exec: {timed(run, ['total = 0'])[0]:.0f} ms")
        steps = [f"total += {number}; total" for number in range(200)]
        print("a warm one, with its checkpoint:", spread(timed(run, steps)))
        user.call("sandbox_load", project="shop", session="s", kind="reply", limit=1000)
        print("  with 1,000 records loaded:", spread(timed(run, steps)))
        keep = lambda _: user.call("sandbox_checkpoint", project="shop", session="s")  # noqa: E731
        print("  their checkpoint:", spread(timed(keep, range(5))))
        time.sleep(2)
        prompts = [Prose(seed).text(300) for seed in range(100)]
        recalls = lambda: spread(timed(lambda prompt: user.recall(prompt, "shop"), prompts))  # noqa: E731
        print("recall:", recalls())
        for code in ("while True: pass", "while True: print('a' * 99)"):
            with ThreadPoolExecutor() as threads:
                runaways = [threads.submit(run, code, session=name, seconds=10) for name in "ab"]
                time.sleep(1)
                print(f"  beside two of `{code}`:", recalls())
                if any(each.done() for each in runaways):
                    sys.exit("A runaway ended too soon.")
