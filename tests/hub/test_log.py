"""The hub alone, over HTTP."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrubjay.errors import StoreFailed
from scrubjay.hub import log as hub_log
from scrubjay.hub.app import Hub
from scrubjay.hub.database import open_database
from scrubjay.hub.log import Log
from scrubjay.hub.wire import MAX_BODY_BYTES, Member, Pull, Push
from scrubjay.record import new_id


def change(**fields):
    usual = {"id": new_id(), "space": "team", "scope": "project", "project": "shop", "content": "Walnuts", "state": {}}
    return usual | fields


@pytest.fixture
def client_for(team):
    def client_for(name, **rights):
        headers = {"Authorization": f"Bearer {team.token(name, **rights)}"}
        return team.stack.enter_context(
            httpx2.Client(base_url=team.url, headers=headers, trust_env=False, verify=False)
        )

    return client_for


def push(client, *changes):
    return client.post("/v1/push", json={"changes": changes}).raise_for_status().json()["outcomes"]


def pull(client, after=0):
    return client.post("/v1/pull", json={"after": after}).raise_for_status().json()["entries"]


def test_only_health_is_open_and_a_token_is_kept_hashed_until_it_is_revoked(team, client_for):
    ada, other = client_for("ada"), client_for("ada")
    secret = ada.headers["Authorization"].split()[1]
    assert secret[6:] not in str(team.rows("select * from token")) and pull(ada) == []
    assert ada.post("/v1/pull", json={}, headers={"Origin": "http://shop.test"}).status_code == 403
    assert ada.get("/health", headers={"Authorization": ""}).json()["status"] == "ok"
    for path in "/v1/pull", "/v1/push", "/metrics", "/nope":
        for header in "", secret, f"Bearer {secret}x", "Bearer é".encode():
            assert ada.post(path, json={}, headers={"Authorization": header}).status_code == 401
    team.tokens.revoke(team.tokens.listed()[0].id)
    assert sorted(each.post("/v1/pull", json={}).status_code for each in (ada, other)) == [200, 401]
    assert team.tokens.revoke("ada") == 1 and other.post("/v1/pull", json={}).json()["error"]["code"] == "revoked"


def test_the_author_is_the_tokens_and_only_they_or_an_admin_change_a_record(client_for):
    ada, bob, root = client_for("ada"), client_for("bob"), client_for("root", admin=True)
    [made] = push(ada, note := change(author="bob"))
    trashed = note | {"base": made["seq"], "content": "Forged", "state": {"trashed_at": 5, "until": 7}}
    replacing = change(state={"links": [["revises", note["id"], 1]]})
    assert all(
        "author or an admin" in each["refused"] for each in push(bob, trashed, note | {"state": None}, replacing)
    )
    assert all("seq" in each for each in push(root, trashed, replacing))
    first = pull(bob)[0]
    assert (first["author"], first["content"], first["state"]) == ("ada", "Walnuts", {"trashed_at": 5})


def test_a_repeated_push_adds_nothing_a_stale_one_changes_nothing_and_an_erasure_is_final(team, client_for):
    ada, note = client_for("ada"), change()
    [made], rows = push(ada, note), team.rows()
    assert push(ada, note, note) == [made, made] and "seq" not in push(ada, note | {"state": {"until": 1}})[0]
    assert team.rows() == rows and len(team.rows("select * from head")) == 1
    [erased] = push(ada, note | {"state": None})
    assert push(ada, note | {"base": erased["seq"]}, note | {"state": None}) == [{"edition": 0}, erased]
    assert "Walnuts" not in str(team.rows()) and [each["state"] for each in pull(ada, made["seq"])] == [None]


def test_a_personal_space_is_closed_even_to_an_admin(client_for):
    ada, root = client_for("ada"), client_for("root", admin=True)
    push(ada, note := change(space="personal"))
    assert pull(root) == [] and "refused" in push(root, note | {"state": None})[0]
    assert "personal" in push(ada, change(scope="user"))[0]["refused"] and len(pull(client_for("ada"))) == 1


def test_a_token_is_held_to_its_projects_and_to_reading(client_for):
    ada, bob = client_for("ada"), client_for("bob", projects=["shop", "git.test/acme/blog"])
    places = [("Shop", None), ("till", "git.test/acme/shop"), ("x", "git.test/acme/blog")]
    closed = [("vault", None), ("shop", "git.test/acme/vault"), ("blog", "git.test/other/blog")]
    for client, taken in (ada, 6), (bob, 3):
        outcomes = push(client, *(change(project=name, remote=remote) for name, remote in places + closed))
        assert ["seq" in each for each in outcomes] == [True] * taken + [False] * (6 - taken)
    assert [each["project"] for each in pull(bob)] == ["Shop", "till", "x", "Shop", "shop", "blog"]
    reader = client_for("eve", read_only=True)
    assert len(pull(reader)) == 9 and "read-only" in push(reader, change())[0]["refused"]


def test_pages_are_bounded_by_count_and_by_size(client_for, monkeypatch):
    ada = client_for("ada")
    push(ada, *(change(content="x" * 1000) for _ in range(1000))), push(ada, last := change())
    assert len(page := pull(ada)) == 1000 and [each["id"] for each in pull(ada, page[-1]["seq"])] == [last["id"]]
    monkeypatch.setattr(hub_log, "PAGE_CHARS", 2500)
    assert len(pull(ada)) == 3


def test_size_and_rate_are_limited_and_neither_logs_nor_metrics_hold_text(team, client_for, caplog):
    caplog.set_level(logging.INFO, "scrubjay")
    team.app, ada = Hub(team.database, per_minute=6), client_for("ada")
    push(ada, change(project="walnut"))
    assert ada.post("/v1/push", content=b" " * (MAX_BODY_BYTES + 1)).status_code == 413
    assert ada.post("/v1/push", json={"changes": [change()] * 1001}).status_code == 400
    assert ada.post("/v1/push", json={"changes": [change(id="walnut")]}).status_code == 400
    assert ada.get("/walnut?walnut").status_code == 404
    metrics = ada.get("/metrics").text
    assert 'changes_total{outcome="taken"} 1.0' in metrics and 'route="/v1/push",status="413"} 1.0' in metrics
    assert (late := ada.get("/metrics")).status_code == 429 and 0 < int(late.headers["Retry-After"]) <= 10
    assert len(pull(client_for("bob"))) == 1
    assert "/v1/push 200" in caplog.text and "walnut" not in (caplog.text + metrics).lower()


def test_odd_input_is_kept_whole_or_refused(client_for):
    ada, odd = client_for("ada"), st.text("a?%s'\"\\\x00\n缓;", max_size=6) | st.integers() | st.none()

    @settings(max_examples=60)
    @given(st.dictionaries(st.sampled_from(["project", "remote", "content", "base", "state"]), odd, max_size=2))
    def check(fields):
        reply = ada.post("/v1/push", json={"changes": [sent := change(**fields)]})
        assert reply.status_code in (200, 400)
        if reply.is_success and (seq := reply.json()["outcomes"][0].get("seq")) and sent["state"] is not None:
            [entry] = pull(ada, seq - 1)
            assert all(entry.get(name) == sent.get(name) for name in ("project", "remote", "content"))

    check()


def test_a_pull_skips_nothing_that_a_slower_replica_is_still_committing(team, monkeypatch):
    """The first push stalls with its entries written. Were the second let past it, a pull would step over them."""
    ada, written, go_on, real = Member(name="ada"), threading.Event(), threading.Event(), hub_log.Batch.take
    slow, fast = change(), change()

    def stalling(batch, change):
        outcome = real(batch, change)
        if change.id == slow["id"]:
            written.set(), go_on.wait(60)
        return outcome

    monkeypatch.setattr(hub_log.Batch, "take", stalling)
    replicas = [Log(team.stack.enter_context(closing(open_database(team.address)))) for _ in range(3)]
    with ThreadPoolExecutor() as threads:
        pushes = [threads.submit(replicas[0].push, ada, Push(changes=[slow]))]
        assert written.wait(60)
        pushes.append(threads.submit(replicas[1].push, ada, Push(changes=[fast])))
        go_on.wait(0.3)
        early = replicas[2].pull(ada, Pull())
        go_on.set(), [each.result() for each in pushes]
    late = replicas[2].pull(ada, Pull(after=early.after))
    assert [each.id for each in early.entries + late.entries] == [slow["id"], fast["id"]]


def test_a_database_of_a_newer_version_is_refused(team):
    with team.database.writing() as db:
        db.rows("insert into migration values (99)")
    with pytest.raises(StoreFailed, match="newer scrubjay"):
        open_database(team.address)
