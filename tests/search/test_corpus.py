"""What is kept in memory must never show in the results."""

import random

import pytest
from histories import Project, opened, other_work, session

from scrubjay.search.lexicon import COMMON

QUERIES = ["cache", "cache eviction", "blurry avatar", "memcahced", '"cache warms"', "Docker image size"]


def results(project):
    searches = [[(hit.record.ref or hit.record.text, hit.score) for hit in project.search(each)] for each in QUERIES]
    return searches, [project.recall(each).text.count("\n") for each in QUERIES]


def about_caches(count, name):
    chance, words = random.Random(name), ["eviction", "warms", "key", "miss", "shard", "image", "avatar", "cache"]
    return session(*(f"A: The cache {' '.join(chance.choices(words, k=4))}" for _ in range(count)), name=name)


@pytest.mark.parametrize("semantic", [True, False])
def test_a_warm_memory_answers_as_a_fresh_one_after_every_kind_of_change(tmp_path, semantic):
    with opened(tmp_path, semanticSearchEnabled=semantic) as memory:
        warm = Project(memory, *other_work(), about_caches(COMMON + 10, "old"))
        best = [hit.record.id for hit in warm.search("cache eviction", limit=3)]
        changes = [
            lambda _: warm.note("Memcached holds the cache, and cache eviction is by age."),
            lambda _: memory.forget(best),
            lambda other: other.note("I want each cache cleared by hand.", scope="user"),
            lambda other: other.add(about_caches(30, "new")),
            lambda other: other.memory.restore(best),
        ]
        for change in changes:
            before = results(warm)
            with opened(tmp_path, semanticSearchEnabled=semantic) as fresh:
                change(Project(fresh, name=warm.name))
                assert before != results(warm) == results(Project(fresh, name=warm.name))


def test_a_project_ranks_the_same_beside_a_large_one(tmp_path):
    with opened(tmp_path) as memory:
        small = Project(memory, *other_work(), about_caches(10, "small"))
        alone = results(small)
        large = Project(memory, about_caches(100, "embedded"))
        large.add(about_caches(3000, "large"), session("A: Memcached is down"), embed=False)
        assert results(small) == alone
    with opened(tmp_path) as memory:
        assert results(Project(memory, name=small.name)) == alone


def test_a_record_is_found_by_keyword_before_it_is_embedded_and_by_meaning_after(tmp_path):
    with opened(tmp_path) as memory:
        project = Project(memory, *other_work())
        note = project.save("Invoices are rounded to whole cents.")
        assert project.texts("invoices")[0] == note.text
        assert note.text not in project.texts("billing precision")
        memory.catch_up()
        assert project.texts("billing precision")[0] == note.text
