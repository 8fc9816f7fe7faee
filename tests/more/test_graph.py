import random
from collections import deque
from datetime import date, timedelta

import pytest
from support import PASSWORD, TOKEN, configure, files_holding

from scrubjay.errors import BadInput, NotFound
from scrubjay.record import now


def notes(memory, count):
    return [each.id for each in memory.save_batch([{"text": f"Note {number}."} for number in range(count)])]


def texts(records):
    return [each.text for each in records]


@pytest.mark.parametrize("seed", range(6))
def test_a_walk_of_a_graph_with_cycles_finds_each_record_once_by_a_shortest_way(shop, seed):
    rng, ids = random.Random(seed), notes(shop, 25)
    links = {(*rng.sample(ids, 2), rng.choice(["needs", "causes"])): rng.choice([0.2, 0.5, 1]) for _ in range(60)}
    for (src, dst, relation), weight in links.items():
        shop.link(src, relation, dst, weight=weight)
    for direction, relations, least in ("both", [], 0), ("out", ["needs"], 0), ("in", [], 0.5):
        kept = [(a, b) for (a, b, word), weight in links.items() if weight >= least and word in (relations or [word])]
        edges = kept * (direction != "in") + [(b, a) for a, b in kept] * (direction != "out")
        depths, queue = {ids[0]: 0}, deque(ids[:1])
        while queue and depths[near := queue.popleft()] < 3:
            queue += (new := {b for a, b in edges if a == near} - depths.keys())
            depths |= dict.fromkeys(new, depths[near] + 1)
        options = {"depth": 3, "direction": direction, "relations": relations, "min_weight": least}
        steps = shop.walk(ids[0], **options)
        assert len(steps) == len(depths) - 1 and all((step.via, step.record.id) in edges for step in steps)
        order = [(step.depth, -step.weight) for step in steps]
        assert [depths[step.record.id] for step in steps] == [step.depth for step in steps] and order == sorted(order)
        assert [(step.depth, -step.weight) for step in shop.walk(ids[0], limit=4, **options)] == order[:4]


def test_a_walk_passes_through_other_kinds_but_not_the_trash_or_another_project(shop):
    first, middle = notes(shop, 2)
    decision, personal = shop.save("We chose tea.", kind="decision").id, shop.save("Be brief.", scope="user").id
    foreign = shop.save("Elsewhere.", project="other").id
    for src, dst in (first, middle), (middle, decision), (first, personal), (personal, foreign):
        shop.link(src, "Relates to", dst)
    assert [(each.record.id, each.relation) for each in shop.walk(first, kinds=["decision"])] == [
        (decision, "relates_to")
    ]
    shop.forget([middle])
    assert [each.record.id for each in shop.walk(first, depth=5)] == [personal]
    with pytest.raises(BadInput, match="one project"):
        shop.link(first, "needs", foreign)


def test_a_link_follows_an_update_and_can_be_weighed_again_or_removed(shop):
    bug, fix = notes(shop, 2)
    shop.link(fix, "solves", bug), shop.link(fix, "solves", bug, weight=0.3)
    newer = shop.update(fix, text="Note one, mended.").id
    assert [(each.record.id, each.weight) for each in shop.walk(bug, depth=1)] == [(newer, 0.3)]
    shop.link(newer, "solves", bug, remove=True)
    assert shop.walk(bug) == []
    with pytest.raises(NotFound, match="walk"):
        shop.link(newer, "solves", bug, remove=True)


@pytest.mark.parametrize("relation", ["observes", "revises", "", "a;b", "x" * 41, TOKEN, "<private>a</private>"])
def test_a_bad_relation_is_refused(shop, relation):
    one, other = notes(shop, 2)
    with pytest.raises(BadInput):
        shop.link(one, relation, other)


def test_an_unknown_id_says_where_to_get_one(shop):
    with pytest.raises(NotFound, match="Search gives"):
        shop.walk("nosuchrecord")


def test_supersedes_is_a_correction_that_a_model_cannot_make_of_the_users_word(shop, agent):
    old, new = notes(shop, 2)
    with pytest.raises(BadInput, match="Only the user"):
        agent("link", src=new, relation="supersedes", dst=old)
    shop.link(new, "supersedes", old)
    with pytest.raises(BadInput, match="itself superseded"):
        shop.link(old, "supersedes", new)
    assert shop.get([old])[0].status == "superseded"
    shop.restore([old])
    assert shop.get([old])[0].status == "active"


def test_a_problem_brings_its_solution_and_a_solution_its_problem_only_if_it_is_silent_on_it(shop):
    bug = shop.save("Invoice PDFs come out blank on the Alpine image.").id
    fix = shop.save("Install fontconfig and rebuild the font cache.").id
    asked = "Why do invoice PDFs come out blank on Alpine?"
    assert shop.recall(asked).ids == (bug,)
    shop.link(fix, "solves", bug)
    assert (
        shop.recall(asked).ids
        == shop.recall("Should I install fontconfig and rebuild the font cache?").ids
        == (bug, fix)
    )
    leak = shop.save("Mailer leaks sockets.").id
    whole = shop.save("Mailer leaks sockets unless the throttling watchdog recycles its keepalive pool hourly.").id
    shop.link(whole, "solves", leak)
    assert shop.recall("How often does the throttling watchdog recycle the keepalive pool?").ids == (whole,)
    shop.forget([fix])
    assert shop.recall(asked).ids == (bug,)


def test_what_was_superseded_comes_along_only_for_a_question_about_the_past(shop):
    old, new = shop.save("Parcels go by Fennimore.").id, shop.save("The harbour courier is Quillon Freight.").id
    shop.link(new, "supersedes", old)
    assert shop.recall("Is the harbour courier Quillon Freight?").ids == (new,)
    told = shop.recall("Who was the harbour courier before Quillon Freight?")
    assert told.ids == (new, old) and "superseded] Parcels" in told.text


def test_an_entity_is_found_from_either_end_whatever_its_case(shop):
    shop.fact_add("Straße Öl", "Supplies", "the  Shop"), shop.fact_add("The shop", "works with", "C++")
    assert texts(shop.fact_query("THE SHOP")) == ["The shop works with C++", "Straße Öl supplies the Shop"]
    assert len(shop.fact_query("STRASSE öl")) == len(shop.fact_query("the shop", predicate="Works With")) == 1
    assert shop.fact_query("C") == shop.fact_query("the shop", project="other") == []


def test_a_fact_holds_from_its_start_until_its_end(shop):
    shop.fact_add("Checkout", "uses", "Stripe", since=date(2023, 1, 9), until=date(2024, 6, 1))
    current = shop.fact_add("Checkout", "uses", "Adyen", since=date(2024, 6, 1))
    shop.fact_add("Checkout", "uses", "Mollie", since=now() + timedelta(30))
    days = {(2023, 1, 8): [], (2023, 1, 9): ["Stripe"], (2024, 5, 31): ["Stripe"], (2024, 6, 1): ["Adyen"]}
    for day, objects in days.items():
        assert [fact.data["object"] for fact in shop.fact_query("checkout", at=date(*day))] == objects
    assert shop.fact_query("checkout") == [current] == [shop.fact_add("checkout", "USES", "adyen")]
    assert len(shop.fact_query("checkout", history=True)) == 3
    assert shop.recall("Checkout uses Adyen, Stripe or Mollie?").ids in ((), (current.id,))
    assert shop.recall("Why does checkout use Adyen?").ids == (current.id,)
    shop.fact_end(current.id)
    assert shop.fact_query("checkout") == [] and not shop.recall("Why does checkout use Adyen?").text
    assert shop.search("Adyen")[0].flags == ("superseded",)
    with pytest.raises(NotFound, match="history"):
        shop.fact_end(current.id)


def test_ending_by_words_leaves_the_facts_that_only_point_at_the_subject(shop, agent):
    shop.fact_add("Ada", "reviews", "Bo"), shop.fact_add("Bo", "reviews", "Cy"), shop.fact_add("Bo", "reviews", "Di")
    with pytest.raises(BadInput, match="user's own"):
        agent("fact_end", subject="Bo", predicate="reviews")
    assert texts(shop.fact_end(subject="bo", predicate="reviews", object="cy")) == ["Bo reviews Cy"]
    assert texts(shop.fact_end(subject="bo", predicate="reviews")) == ["Bo reviews Di"]
    assert texts(shop.fact_query("bo")) == ["Ada reviews Bo"]


def test_a_fact_keeps_no_secret(shop, home):
    shop.fact_add("CI", "uses", TOKEN), shop.fact_add("database", "password", PASSWORD)
    shop.fact_add("Zanzibarro", "hosts", "the party <private>at Zanzibarro</private>")
    assert not any(files_holding(home, each) for each in (TOKEN, PASSWORD, "zanzibarro"))


def test_a_models_fact_waits_in_a_review_queue(shop, agent, home):
    configure(home, saveMode="review-queue")
    assert "approves" in agent("fact_add", subject="Checkout", predicate="uses", object="Adyen", until="2999-01-01")
    assert shop.fact_query("checkout") == []
    shop.review(approve=[shop.review()[0].id])
    assert shop.fact_query("checkout") and "Adyen" in shop.recall("Why does checkout use Adyen?").text


def test_a_facts_dates_are_kept_as_they_are_given(shop, agent):
    fact = shop.fact_add("Ada", "works-at", "Mill", since=date(1953, 1, 2), until=date(1961, 1, 2))
    assert shop.fact_query("ada", at=date(1955, 1, 1), predicate="works at") == [fact]
    assert shop.fact_query("ada", at=date(1940, 1, 1)) == []
    with pytest.raises(BadInput, match="fact_end"):
        shop.link(shop.save("She left.").id, "supersedes", fact.id)
    with pytest.raises(BadInput, match="should be a date"):
        agent("fact_add", subject="a", predicate="b", object="c", since="2024")
    assert shop.fact_end(shop.fact_add("Bo", "likes", "tea").id, at=now().astimezone().date())[0].has_ended
