"""Speed and memory of a real worker, over HTTP.

python benchmarks/speed.py [basics] [versus] [growth] [large] [million]
"""

import sys
import time
from statistics import median

from harness import DATA, Prose, new_user, read, spread, timed
from versus import MemPalace

QUESTIONS = [note["question"] for note in read(DATA / "notes.jsonl")]


def searching(user, project="shop"):
    return lambda query: user.call("search", query=query, project=project, limit=10)


def recalling(user, project="shop"):
    return lambda prompt: user.recall(prompt, project)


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


def basics():
    with new_user() as user:
        user.load(Prose(1).history(3000))
        user.start()
        began = time.perf_counter()
        user.settle()
        print(f"embedding and noticing: {3000 / (time.perf_counter() - began):.0f} records a second")
        print("search at 3,000:", spread(timed(searching(user), QUESTIONS)))
        print("recall at 3,000:", spread(timed(recalling(user), prompts())))
        notes = [line["text"] for line in Prose(3).history(300)]
        print("save:", spread(timed(lambda text: user.call("save", text=text, project="shop"), notes)))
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
        user.load(Prose(4).history(5000, "backlog"))
        time.sleep(2)
        times = [timed(recalling(user), [prompt])[0] + (time.sleep(0.1) or 0) for prompt in prompts()]
        print(f"recall while a backlog is embedded: {spread(times)}; {user.call('status')['pending']:,} jobs left")


def million():
    large(1_000_000)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (basics, versus, growth, large, million)}
    for name in sys.argv[1:] or ["basics", "growth", "large"]:
        parts[name]()
