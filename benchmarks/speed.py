"""Speed and memory of a real worker, over HTTP.

python benchmarks/speed.py [basics] [versus] [growth] [large] [million] [erasing] [commits] [sessions] [flags] [hung]
    [graph] [sandbox] [viewing] [hub] [hung_hub]
"""

import socket
import sys
import time
from collections import Counter
from statistics import median

from harness import DATA, Prose, new_user, read, spread, timed
from histories import notes_across_branches, write_commits, write_sessions
from more import graph, sandbox
from team import hub, hung_hub
from versus import MemPalace

QUESTIONS = [note["question"] for note in read(DATA / "notes.jsonl")]


def searching(user, project="shop"):
    return lambda query: user.call("search", query=query, project=project, limit=10)


def recalling(user, project="shop"):
    return lambda prompt: user.recall(prompt, project)


def saving(user):
    return lambda text: user.call("save", text=text, project="shop")


def prompts(count=100):
    """Of 300 characters. Half repeat what was stored, so that passages are built too."""
    stored = [line["text"] for line in Prose(1).history(600) if line["role"] != "tool" and len(line["text"]) >= 280]
    fresh = Prose(2)
    return [stored[n // 2][:300] if n % 2 else fresh.text(300) for n in range(count)]


def cold_start(user):
    user.run("stop")
    began = time.perf_counter()
    user.start()
    searching(user)(QUESTIONS[0])
    return time.perf_counter() - began


def records_a_second(user):
    user.start()
    began = time.perf_counter()
    user.settle()
    return 3000 / (time.perf_counter() - began)


def basics():
    with new_user() as user:
        user.load(Prose(1).history(3000))
        user.keep_only_jobs("embed")
        print(f"embedding: {records_a_second(user):.0f} records a second")
    with new_user() as user:
        user.load(Prose(1).history(3000))
        print(f"with noticing and comparing: {records_a_second(user):.0f} records a second")
        print("search at 3,000:", spread(timed(searching(user), QUESTIONS)))
        print("recall at 3,000:", spread(timed(recalling(user), prompts())))
        notes = [line["text"] for line in Prose(3).history(300)]
        print("save:", spread(timed(saving(user), notes)))
        user.settle()
        print(f"worker: {user.megabytes():.0f} MB at its peak")
        print(f"cold start to first answer: {median(cold_start(user) for _ in range(5)):.2f} s")
        print(f"--help: {median(user.run('--help') for _ in range(9)):.2f} s")


def versus():
    history = list(Prose(1).history(3000))
    with new_user() as user, MemPalace(history) as palace:
        user.load(history)
        user.start()
        user.settle()
        turns = [(*timed(searching(user), [query]), palace.search(query)) for query in QUESTIONS]
        ours, theirs = zip(*turns, strict=True)
        print(f"search at 3,000: ours {spread(ours)}; MemPalace {spread(theirs)}")
        print(f"  {median(theirs) / median(ours):.1f} times as fast")


def filled(user, count, project="shop"):
    user.run("stop")
    seconds = user.load(Prose(1).history(count, project))
    user.embed_at_random()
    # Or the worker would be making the day's backup while it is measured.
    user.run("backup")
    user.start()
    user.settle()
    return seconds


def growth():
    with new_user() as small, new_user() as big:
        filled(small, 3000), filled(big, 30_000)
        turns = [[timed(searching(user), [query])[0] for user in (small, big)] for query in QUESTIONS]
        few, many = zip(*turns, strict=True)
        print(f"search at 3,000: {spread(few)}; at 30,000: {spread(many)}; {median(many) / median(few):.1f} times")


def large(count=100_000):
    with new_user() as user:
        filled(user, 3000, "small")
        ranking = lambda: [[hit["ref"] for hit in searching(user, "small")(query)["hits"]] for query in QUESTIONS]  # noqa: E731
        alone, alone_times = ranking(), timed(searching(user, "small"), QUESTIONS)
        # The records that prompts repeat get real vectors, or memory would never speak.
        user.load(Prose(1).history(600))
        user.settle()
        print(f"import of {count:,}: {filled(user, count):.1f} s")
        print(f"first recall, which loads the index: {timed(recalling(user), QUESTIONS[:1])[0]:.0f} ms")
        print(f"recall at {count:,}:", spread(timed(recalling(user), prompts())))
        print(f"  it spoke for {sum(bool(recalling(user)(prompt)) for prompt in prompts())} of {len(prompts())}")
        print(f"search at {count:,}:", spread(timed(searching(user), QUESTIONS)))
        same = ranking() == alone
        print(f"a project of 3,000 alone: {spread(alone_times)}")
        print(f"  beside it: {spread(timed(searching(user, 'small'), QUESTIONS))}; same ranking: {same}")
        print(f"worker: {user.megabytes():.0f} MB at its peak")
        paced = lambda: [timed(recalling(user), [prompt])[0] + (time.sleep(0.1) or 0) for prompt in prompts()]  # noqa: E731
        print(f"recall, with pauses between: {spread(paced())}")
        user.load(Prose(4).history(5000, "backlog"))
        time.sleep(2)
        print(f"  while a backlog is embedded: {spread(paced())}; {user.call('status')['pending']:,} jobs left")


def viewing():
    """From the sign-in link until the page has loaded, in a new browser profile each time."""
    sys.path.append(str(DATA.parents[1] / "tests"))
    from viewer.chromium import chromium

    with new_user() as user, chromium() as browser:
        filled(user, 100_000)
        url, times = f"http://127.0.0.1:{user.worker['port']}", []
        for _ in range(10):
            page, link = browser.new_page(), url + user.post("/plugin/v1/sign-in")["path"]
            times += timed(page.goto, [link])
            assert page.locator("#results li").count() == 30
        print(f"the first page: {times[0]:.0f} ms the first time; {spread(times)}")
        for path in ("?q=invoice+exp", "?q=invoice+export", "sessions", "review", "stats", "graph", "trash"):
            print(f"  {path}: {timed(page.goto, [f'{url}/view/{path}'])[0]:.0f} ms")
        browser.close()
        search = lambda query: user.run("search", query, "--project", "shop")  # noqa: E731
        print("scrubjay search, as a whole process:", spread(timed(search, QUESTIONS[:30])))
        print(
            "  on a terminal:",
            spread(timed(lambda query: user.on_a_terminal("search", query, "--project", "shop"), QUESTIONS[:30])),
        )


def million():
    large(1_000_000)


def erasing():
    with new_user() as user:
        filled(user, 100_000)
        print(f"a backup of 100,000, with its check: {median(user.run('backup') for _ in range(3)):.1f} s")
        ids = list({hit["id"]: 0 for query in QUESTIONS[:40] for hit in searching(user)(query)["hits"][:1]})
        erase = lambda id: user.call("forget", ids=[id], hard=True)  # noqa: E731
        print("erasing a record, from three backups too:", spread(timed(erase, ids)))
        notes = [user.call("save", text=text, project="shop")["id"] for text in map(Prose(7).text, [4000] * 20)]
        print("  one of 4,000 characters:", spread(timed(erase, notes)))
        print(f"export: {user.run('export', user.work / 'all.jsonl'):.1f} s")
        with new_user() as second:
            print(f"import of that export: {second.run('import', user.work / 'all.jsonl'):.1f} s")
        user.call("save", text="A note", project="other")
        print(f"merging 100,000 into another project: {user.run('projects', 'merge', 'shop', 'other', '-y'):.1f} s")
        print(f"erasing them all: {user.run('forget-source', 'import', '--project', 'other', '--hard', '-y'):.1f} s")


def commits():
    with new_user() as user:
        write_commits(user.work, 10_000)
        print(f"import of 10,000 commits: {user.run('import', 'git', user.work):.1f} s")


def flags():
    """The same recalls, turn about: by folder, which compares with git, and by the project's name, which does not."""
    with new_user() as user:
        write_commits(user.work, 10_000)
        user.start()
        saves = notes_across_branches(user, read(DATA / "notes.jsonl"))
        user.settle()
        user.run("stop"), user.start(), user.settle()
        here = lambda prompt: user.post("/api/context/inject", session="s", directory=str(user.work), prompt=prompt)  # noqa: E731
        print("save in a repository:", spread(saves))
        print(f"first recall, which reads the history: {timed(here, QUESTIONS[:1])[0]:.0f} ms")
        for label in ("each asked for the first time", "again"):
            turns = [(*timed(recalling(user, "work"), [each]), *timed(here, [each]), here(each)) for each in QUESTIONS]
            added = [flagged - plain for plain, flagged, reply in turns if reply["text"]]
            print(f"added to {len(added)} recalls that spoke, {label}: {spread(added)}")
        print(
            "flags:",
            Counter(
                flag
                for note in user.call("audit", directory=str(user.work), limit=500)["stale"]
                for flag in note["flags"]
            ),
        )


def sessions():
    with new_user() as user:
        write_sessions(path := user.work / "opencode.db", megabytes=2000)
        seconds, peak = user.run_watched("import", "opencode", path)
        print(f"import of {path.stat().st_size / 1e9:.1f} GB of sessions: {seconds:.0f} s, {peak:.0f} MB at its peak")


def hung():
    """Two workers, turn about. One's provider takes a call and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as silent, new_user() as plain, new_user() as waiting:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        waiting.configure(aiProvider="ollama", aiBaseUrl=url, aiCompressionTimeoutMs=600_000)
        for user in (plain, waiting):
            user.load(Prose(1).history(3000)), user.start(), user.settle()
        waiting.call("compress", limit=1, dry_run=False)
        with silent.accept()[0]:
            notes = [line["text"] for line in Prose(3).history(200)]
            for name, work, texts in ("recall", recalling, prompts()), ("save", saving, notes):
                turns = [[timed(work(user), [text])[0] for user in (plain, waiting)] for text in texts]
                print(f"{name}, with no provider and a hung one:", *map(spread, zip(*turns, strict=True)), sep="  ")


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (
            basics,
            versus,
            growth,
            large,
            million,
            erasing,
            commits,
            sessions,
            flags,
            hung,
            graph,
            sandbox,
            viewing,
            hub,
            hung_hub,
        )
    }
    for name in sys.argv[1:] or ["basics", "growth", "large"]:
        parts[name]()
