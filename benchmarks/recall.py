"""How well search and automatic recall do, with a real worker.

    python benchmarks/recall.py [--among COUNT]     our own notes, among so many other records
    python benchmarks/recall.py FOLDER...           sets of records.jsonl and queries.jsonl

A query has `project` and `text`, and one of: `relevant`, the ids that search should return; `expect`, patterns that
must all be in what is recalled, with a `group`; `quiet`, the name of a group for which nothing should be recalled.
"""

import argparse
import random
import re
from collections import defaultdict
from pathlib import Path

from harness import DATA, Prose, new_user, read

RECALL_CHARS = 4000


def score(queries, search, recall):
    marks = defaultdict(list)
    for query in queries:
        if "relevant" in query:
            ranked, wanted = list(dict.fromkeys(search(query))), set(query["relevant"])
            marks["recall@10"].append(len(wanted.intersection(ranked)) / len(wanted))
            marks["mrr@10"].append(next((1 / rank for rank, ref in enumerate(ranked, 1) if ref in wanted), 0))
        elif "expect" in query:
            text = recall(query)
            delivered = all(re.search(pattern, text, re.IGNORECASE) for pattern in query["expect"])
            marks["delivered"].append(delivered)
            marks[f"delivered/{query['group']}"].append(delivered)
            marks["budget-used"].append(len(text) / RECALL_CHARS)
        else:
            marks[f"quiet/{query['quiet']}"].append(not recall(query))
    return {name: (100 * sum(values) / len(values), len(values)) for name, values in sorted(marks.items())}


def notes_set():
    """The notes to save, by project, and the queries. Each note is in one store of five, and in one of them all."""
    notes = read(DATA / "notes.jsonl")
    random.Random(1).shuffle(notes)
    stores = {"all": notes, **{f"five-{at}": notes[at : at + 5] for at in range(0, len(notes), 5)}}
    queries = [
        {"project": "all", "text": each["text"], "quiet": each["group"]} for each in read(DATA / "chatter.jsonl")
    ]
    for project, held in stores.items():
        size = project.partition("-")[0]
        for note in held:
            wanted = {"project": project, "expect": [re.escape(note["note"])]}
            queries += [{**wanted, "text": note[form], "group": f"{size}/{form}"} for form in ("question", "terse")]
            queries.append({"project": project, "text": note["near"], "quiet": f"{size}/near"})
    return {project: [note["note"] for note in held] for project, held in stores.items()}, queries


def report(user, name, queries):
    def search(query):
        return [hit["ref"] for hit in user.call("search", query=query["text"], project=query["project"])["hits"]]

    user.settle()
    for measure, (value, count) in score(
        queries, search, lambda each: user.recall(each["text"], each["project"])
    ).items():
        print(f"{name:<12} {measure:<28} {value:5.1f}  n={count}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--among", type=int, default=0)
    given = parser.parse_args()
    for folder in given.folders:
        with new_user() as user:
            user.run("import", str(folder / "records.jsonl"))
            user.start()
            report(user, folder.name, read(folder / "queries.jsonl"))
    if not given.folders:
        stores, queries = notes_set()
        with new_user() as user:
            user.load(Prose(1).history(given.among, "all"))
            user.start()
            for project, notes in stores.items():
                for note in notes:
                    user.call("save", text=note, project=project)
            report(user, "notes", queries)


if __name__ == "__main__":
    main()
