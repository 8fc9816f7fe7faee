import json

import pytest
from support import TOKEN, files_holding, scrubjay

from scrubjay.errors import BadInput, NotFound
from scrubjay.registry.servers import config_of

VALUE = "pecan"
OURS = {"type": "local", "command": ["npx", "-y", "tracker"], "environment": {"TRACKER_KEY": "{env:TRACKER_KEY}"}}
THEIRS = {"command": "npx", "args": ["-y", "tracker"], "env": {"TRACKER_KEY": VALUE}}
OPENCODE = {**OURS, "environment": {"TRACKER_KEY": VALUE}, "enabled": True}


@pytest.mark.parametrize(
    "config",
    [
        {"model": "a/b", "mcp": {"tracker": OPENCODE}},
        {"mcp": {"timeout": {"startup": 1}, "servers": {"tracker": OPENCODE}}},
        {"mcpServers": {"tracker": THEIRS}},
        {"inputs": [], "servers": {"tracker": {**THEIRS, "env": {"TRACKER_KEY": "${env:TRACKER_KEY}"}}}},
        {"tracker": THEIRS},
        f'\ufeff// Mine\n{{"mcpServers": {{"tracker": {json.dumps(THEIRS)},}}}}',
    ],
)
def test_each_clients_config_gives_the_same_entry_with_no_value(shop, home, config):
    done = shop.server_import(config)
    assert [config_of(each.data) for each in done.records] == [OURS] and not done.problems
    assert shop.server_import(config).records == done.records and not files_holding(home, VALUE)


@pytest.mark.parametrize(
    ("entry", "kept"),
    [
        ({"command": f"docker run -e DB_HOST={VALUE} img"}, "DB_HOST={env:DB_HOST}"),
        ({"command": f"docker run -e tenant={VALUE} img"}, "tenant={env:tenant}"),
        ({"command": ["sh", "-c", f"cd /srv && A={VALUE} B='{VALUE} b' exec x --stdio"]}, '{env:B}\\" exec x --stdio'),
        ({"url": f"https://shop.test/s/{VALUE}Zm9vYmFy1234QUJDREVGR0g/mcp"}, "/s/{env:DOCS_KEY}/mcp"),
        ({"command": ["x", "--api-key", VALUE]}, "{env:DOCS_API_KEY}"),
        ({"command": ["x", f"--token={VALUE}"]}, "--token={env:DOCS_TOKEN}"),
        ({"command": ["x", "--header", f"X-Key:{VALUE}"]}, "{env:DOCS_X_KEY}"),
        ({"command": "x", "env": [f"KEY={VALUE}"]}, "{env:KEY}"),
        ({"command": "x", "env": {"KEY": f"${{OTHER:-{VALUE}}}"}}, "{env:OTHER}"),
        ({"url": f"https://docs.shop.test/?v=1&apiKey={VALUE}"}, "v=1&apiKey={env:DOCS_APIKEY}"),
        (
            {"url": "https://shop.test", "headers": {"Authorization": f"Bearer {VALUE}"}},
            "Bearer {env:DOCS_AUTHORIZATION}",
        ),
    ],
)
def test_a_value_becomes_a_variables_name_wherever_it_is(shop, home, entry, kept):
    shop.server_save("docs", **entry), shop.server_activate("docs")
    assert kept in home.activated.read_text() and not files_holding(home, VALUE)


def test_one_with_a_blanked_secret_is_not_activated(shop, home):
    shop.server_save("docs", command=["x", TOKEN])
    with pytest.raises(BadInput, match="env:NAME"):
        shop.server_activate("docs")
    assert not files_holding(home, TOKEN)


def test_nothing_is_launched_and_an_import_cannot_change_what_is_active(shop, agent, home, tmp_path):
    shop.server_save("docs", command=["touch", str(tmp_path / "ran")]), shop.server_activate("docs")
    assert "Only the user" in agent("server_import", config='{"docs": {"command": "other"}}')
    with pytest.raises(NotFound, match="Only the user"):
        agent("server_activate", name="docs")
    assert shop.server_import({"docs": {"command": "other"}}).records[0].activated_at is None
    assert not home.activated.exists() and not (tmp_path / "ran").exists()


def test_a_file_is_imported_but_for_its_bad_entries(shop, tmp_path):
    servers = {"tracker": THEIRS, "off": {"enabled": False}, "odd": {"url": "ftp://x"}, "bad": {"command": 3}}
    (path := tmp_path / "opencode.json").write_text(json.dumps({"mcp": servers}), "utf-16")
    done = scrubjay("servers", "import", path, code=2)
    assert "It needs TRACKER_KEY" in done.stdout and all(
        name in done.stderr for name in ("off should", "odd's", "bad:")
    )
    assert "project\tactive" in scrubjay("servers", "activate", "tracker").stdout
    assert "restore" in scrubjay("servers", "delete", "tracker").stdout and shop.server_list() == []


@pytest.mark.parametrize(
    ("config", "cause"),
    [("{", "not valid JSON"), ({"model": "a"}, "mcpServers"), pytest.param(" " * 200_001, "limit", id="long")],
)
def test_a_bad_config_names_its_fault(shop, config, cause):
    with pytest.raises(BadInput, match=cause):
        shop.server_import(config)


def test_ordinary_arguments_stay(shop):
    words = [
        "x",
        "--compat",
        "legacy",
        "--sort-key",
        "name",
        "--no-token",
        "/data",
        "mode=fast",
        "https://a.test/v1/mcp",
    ]
    [server] = shop.server_import(
        {"docs": {"command": "x", "args": [*words[1:], "${workspaceFolder}/a"], "env": None}}
    ).records
    assert server.data["command"] == [*words, "./a"]
