from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import apsw
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import sql

from scrubjay.errors import StoreFailed
from scrubjay.privacy import Door
from scrubjay.record import Draft
from scrubjay.settings import Settings
from scrubjay.store import Filter, Store
from scrubjay.store.migrations import MIGRATIONS
from scrubjay.store.terms import MAX_WORD, index_terms, query_terms


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scrubjay.db"


@pytest.fixture
def store(path):
    with closing(Store(path)) as store:
        yield store


def clean(text="A note", *identity, **more):
    return Door(Settings()).admit(
        Draft(**{"kind": "fact", "origin": "user", "source": "test", **more}, text=text), *identity
    )


def add(store, *entries, project="shop"):
    return [each.draft.id for each in store.records.add(store.projects.named(project), entries)]


@pytest.mark.parametrize("version", range(len(MIGRATIONS) + 1))
def test_a_database_of_any_earlier_version_is_brought_up_to_date(path, version):
    sql(path, "".join(MIGRATIONS[:version]) + f"pragma user_version = {version}")
    with closing(Store(path)) as store:
        assert add(store, clean())
    assert sql(path, "pragma user_version; pragma journal_mode; pragma integrity_check") == [
        (len(MIGRATIONS),),
        ("wal",),
        ("ok",),
    ]


def test_a_migration_that_fails_changes_nothing(path):
    sql(path, "create table spend (mine)")
    with pytest.raises(apsw.SQLError):
        Store(path)
    assert sql(path, "select name from sqlite_schema; pragma user_version") == [("spend",), (0,)]


def test_many_may_open_a_new_database_at_once(path):
    def save(number):
        with closing(Store(path)) as store:
            add(store, clean(f"Note {number}"))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(save, range(8)))
    assert sql(path, "select count(*), count(distinct project) from record") == [(8, 1)]


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda path: sql(path, f"pragma user_version = {len(MIGRATIONS) + 1}"), "newer scrubjay. Upgrade"),
        (lambda path: path.write_bytes(b"overwritten" * 500), "damaged.*restore-backup"),
    ],
    ids=["newer", "damaged"],
)
def test_a_database_that_cannot_be_used_is_refused_and_left_whole(path, make, said):
    make(path)
    before = path.read_bytes()
    with pytest.raises(StoreFailed, match=said):
        Store(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", [".", "missing/scrubjay.db"])
def test_a_path_that_cannot_be_opened_names_the_remedy(tmp_path, name):
    with pytest.raises(StoreFailed, match="Check that you can write"):
        Store(tmp_path / name)


def test_a_record_comes_back_with_all_that_it_was_given(store):
    entry = clean(
        'Two lines,\nwith "quotes" and 缓存',
        title="Title",
        area="setup",
        tags=("a", "é"),
        files=("b.py", "a.py"),
        data={"exit": 1},
        session="s1",
        turn="t1",
        ref="r1",
        happened_at=datetime(2025, 3, 4, 1, 2, 3, 4000, UTC),
    )
    [record] = store.records.get(add(store, entry))
    assert vars(entry.draft).items() <= vars(record).items()
    assert (record.project, record.status, record.seq) == ("shop", "active", 1)


def test_one_identity_is_stored_once_but_equal_texts_are_not_merged(store):
    assert len(add(store, clean("One", "key"), clean("Two", "key"), clean(), clean())) == 3
    assert not add(store, clean("Three", "key"), project="blog")


def test_a_batch_is_stored_whole_or_not_at_all(store):
    first = clean("One", "a")
    with pytest.raises(apsw.ConstraintError):
        add(store, first, clean("The same id", "b", id=first.draft.id))
    assert (store.records.count(), store.jobs.count_due("embed")) == (0, 0)
    assert add(store, first)


def test_a_filter_hides_other_projects_and_the_trash_but_not_user_scope(store):
    kept, trashed = add(store, clean(), clean())
    _, everywhere = add(store, clean(), clean(kind="rule", scope="user"), project="blog")
    store.records.trash([trashed])
    shop = Filter(store.projects.named("shop"))
    assert [record.id for record in store.records.newest(shop, 9)] == [everywhere, kept]
    assert [record.id for record in store.records.newest(replace(shop, kinds=["fact"]), 9)] == [kept]


def test_a_job_is_queued_with_its_record_and_stays_until_its_result_is_stored(store, path):
    _, newer = add(store, clean(), clean())
    [job] = store.jobs.due("embed", 1)
    assert store.records.numbered([job.record])[job.record].id == newer
    with closing(Store(path)) as reopened:
        assert reopened.jobs.due("embed", 1) == [job]
    for _ in range(2):
        store.index.put_vectors("model", {job: [b"first", b"second"]})
    assert store.jobs.count_due("embed") == 1 and sql(path, "select count(*) from vector") == [(2,)]


def test_a_failed_job_waits_ever_longer_and_keeps_no_message(store, path):
    add(store, clean())
    [job], due = store.jobs.due("embed", 9), []
    for _ in range(3):
        store.jobs.postpone(job, ValueError("quotes the record"))
        due += sql(path, "select due_at from job")[0]
    assert due[1] - due[0] >= 5000 and due[2] - due[1] >= 10_000
    assert (store.jobs.due("embed", 9), store.jobs.count_due("embed"), store.jobs.count_failed()) == ([], 0, 1)
    assert sql(path, "select error from job") == [("ValueError",)]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("getUserById must not hit the replica", "user id"),
        ("get_user_by_id", "getUserById"),
        ("getUserById", "getuserbyid"),
        ("HTTPServerError", "http server"),
        ("ERR_SSL_BAD_KEY", "ssl"),
        ("src/cart/total.py", "total.py"),
        ("The deployments failed", "deployment failing"),
        ("Le café est fermé", "CAFE ferme"),
        ("cafe\u0301s", "cafés"),
        ("Straße", "STRASSE"),
        ("ＡＰＩ", "api"),
        ("部署前先跑gen-api再清缓存", "缓存"),
        ("部署前先跑gen-api再清缓存", "api"),
        ("先清锁再跑", "锁"),
        ("本番へのデプロイは金曜日", "デプロイ"),
        ("배포는 금요일에", "배포"),
        ("Миграции запускаем через alembic", "миграция"),
        ("हिन्दी में लिखो", "हिन्दी"),
        ("a1" * MAX_WORD, "a1" * MAX_WORD),
    ],
    ids=lambda value: value[:20],
)
def test_a_query_has_the_terms_of_the_text_that_it_should_find(text, query):
    assert set() < set(query_terms(query)) <= set(index_terms(text).split())


@pytest.mark.parametrize("text", ["What is it that we do?", "[REDACTED]", "?! -- __ 🙂", "что это"])
def test_filler_has_no_terms(text):
    assert query_terms(text) == []


@given(st.text(st.characters(exclude_categories=["Cs", "Cn", "Co"]) | st.sampled_from("aZ_ 9-"), max_size=30))
def test_every_term_of_a_text_is_found_in_the_real_index(store, text):
    entry = clean(text)
    if add(store, entry):
        [job] = store.jobs.due("embed", 1)
        for term in query_terms(entry.draft.text):
            assert str(job.record) in store.index.postings(store.projects.named("shop"), [term])[0].split(",")
