"""As people run it: `serve`, `token`, `share`, `sync`, `doctor`, and a worker in the background."""

import json
import socket
import subprocess
from contextlib import ExitStack, closing

import apsw
import pytest
from serving import serving
from support import configure, eventually, files_holding, repository, scrubjay

from hub.conftest import Team, listening, one, shared
from hub.processes import Replica
from scrubjay.errors import SyncFailed
from scrubjay.home import Home

NOTE = "Releases are cut from stable-7."


@pytest.fixture
def team(tmp_path):
    with ExitStack() as stack:
        yield Team(str(tmp_path / "hub.db"), tmp_path, stack)


def test_a_note_goes_from_one_member_to_another_until_a_token_is_revoked(address, tmp_path, home):
    database = address if "://" in address else None
    options = ["--database", database] if database else []
    with Replica(database, tmp_path / "hub.log") as hub:
        tokens = [scrubjay("token", "add", name, *options).stdout.split()[-1] for name in ("ada", "bob")]
        limited = "--project", "git@git.test:Acme/Shop.git", "--project", "blog", "--read-only"
        scrubjay("token", "add", "ci", *limited, *options)
        listed = json.loads(scrubjay("token", "list", "--json", *options).stdout)
        assert listed[2]["projects"] == ["git.test/acme/shop", "blog"] and tokens[0] not in str(listed)
        configure(home, serverUrl=hub.url, semanticSearchEnabled=False)
        ada = {"environ": {"SCRUBJAY_SERVER_TOKEN": tokens[0]}, "cwd": repository(tmp_path / "shop")}
        (other := Home(tmp_path / "bob")).create()
        configure(other, gatewayUrl=hub.url + "/", authHeaderEnv="TEAM_AUTH")
        bob = {"environ": {"SCRUBJAY_HOME": str(other.path), "TEAM_AUTH": f"Authorization: Bearer {tokens[1]}"}}
        id = scrubjay("save", NOTE, tokens[1], **ada).stdout.strip()
        scrubjay("share", id, **ada), scrubjay("sync", **ada)
        assert scrubjay("sync", **bob).stdout == "Pulled 1 change, and pushed 0.\n"
        assert "knows you as ada" in scrubjay("doctor", code=1, **ada).stdout
        scrubjay("token", "revoke", "ada", *options)
        said = "answered 401: the token in SCRUBJAY_SERVER_TOKEN has been revoked"
        assert said in scrubjay("sync", code=1, **ada).stderr and said in scrubjay("doctor", code=1, **ada).stdout
    assert not any(files_holding(Home(folder), token) for token in tokens for folder in (home.path, tmp_path))
    assert "/v1/push 200" in hub.log.read_text() and "stable" not in hub.log.read_text()


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["sync"], 1, "serverUrl"),
        (["token", "add", "a]b"], 2, "A name has"),
        (["token", "revoke", "nobody"], 3, "token list"),
        (["serve", "--database", "mysql://a:hush@127.0.0.1/b"], 2, "postgresql://"),
        (["serve", "--database", "postgresql://a:hush%zz@127.0.0.1/b"], 2, "Percent-encode"),
        (["serve", "--port", "70000"], 2, "--port"),
        (["share-always", "decisions", "--project", "shop"], 2, "decision"),
    ],
    ids=str,
)
def test_a_mistake_is_explained(arguments, code, said):
    [line] = scrubjay(*arguments, code=code).stderr.splitlines()
    assert said in line and "hush" not in line


def test_a_worker_syncs_by_itself_and_catches_up_after_an_outage(team):
    ada, bob, asked = team.member("ada"), team.member("bob"), []
    theirs = shared(bob, "Owls hoot.")
    bob.sync()
    team.loses_reply = lambda path: not asked.append(path)
    with serving(team.homes[ada]) as worker:
        worker.call("share_always", kinds=["decision"], project="shop")
        id = worker.call("save", text=NOTE, kind="decision", project="shop")["id"]
        eventually(lambda: "502" in str(worker.call("status")["problems"]))
        team.loses_reply = lambda path: False
        eventually(lambda: bob.sync() and one(bob, id) and one(ada, theirs))
        assert eventually(lambda: (status := worker.call("status"))["hub"]["synced_at"] and status)["problems"] == []


def test_a_prompt_is_answered_while_the_hub_keeps_a_sync_waiting(home):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        configure(home, serverUrl=f"http://127.0.0.1:{silent.getsockname()[1]}", semanticSearchEnabled=False)
        home.hub_key.write_text("sjhub_any"), silent.settimeout(60)
        with serving(home) as worker, silent.accept()[0] as waiting:
            id = worker.call("save", text=NOTE, project="shop")["id"]
            worker.call("share", ids=[id])
            prompt = {"session": "s", "project": "shop", "prompt": "Which branch are releases cut from?"}
            assert worker.post("/api/context/inject", prompt)["ids"] == [id]
            assert waiting.recv(100).startswith(b"POST /v1/pull") and not worker.call("status")["problems"]


def test_a_token_crosses_a_network_only_over_tls_unless_the_user_insists(team, tmp_path, monkeypatch):
    asked, port = [], team.url.rpartition(":")[2]
    team.loses_reply = asked.append
    # This machine, by an address that is not taken for loopback.
    far = team.member("ada", {"serverUrl": f"http://127.1:{port}"})
    monkeypatch.setenv("NO_PROXY", "*"), monkeypatch.setenv("no_proxy", "*")
    with pytest.raises(SyncFailed, match="plain HTTP"):
        far.sync()
    assert not asked
    configure(team.homes[far], serverUrl=f"http://127.1:{port}", serverAllowHttp=True)
    assert not far.sync().problems and asked


def test_a_certificate_is_checked(team, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    options = [
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-days",
        "1",
        "-subj",
        "/CN=hub",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run(["openssl", "req", *options, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    with listening(team.serve, ssl_keyfile=key, ssl_certfile=certificate) as url:
        ada = team.member("ada", {"serverUrl": url})
        with pytest.raises(SyncFailed, match="not trusted"):
            ada.sync()
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert not ada.sync().problems


def test_an_erasure_that_a_backup_holds_up_is_finished_afterwards(team):
    id = shared(ada := team.member("ada"), "The venue is Zanzibarro.")
    ada.sync()
    with closing(apsw.Connection(team.address)) as backup, backup:
        backup.execute("select * from entry").fetchall(), ada.forget([id], hard=True), ada.sync()
        assert files_holding(Home(team.folder), "Zanzibarro")
    assert not ada.sync().pushed and not files_holding(Home(team.folder), "Zanzibarro")
