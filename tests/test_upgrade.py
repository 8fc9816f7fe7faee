"""Two real installations, of different versions, and one home."""

import pytest
from installation import Installation
from serving import is_alive, start, workers_of
from support import scrubjay

from scrubjay.errors import ScrubjayError
from scrubjay.opencode import Site
from scrubjay.opencode.install import install_plugin
from scrubjay.opencode.installed import Installed
from scrubjay.version import __version__
from scrubjay.worker import lifecycle
from scrubjay.worker.client import Worker


def test_an_old_and_a_new_client_take_turns_with_one_restart_and_no_downgrade(home, tmp_path, monkeypatch):
    monkeypatch.setenv("SCRUBJAY_SEMANTIC_SEARCH_ENABLED", "false")
    newer = Installation(tmp_path / "newer", "999.0.0")
    newer.append("store/migrations.py", 'MIGRATIONS = [*MIGRATIONS, "create table later(n)"]')
    install_plugin(home, Site())
    first, pids = start(home), set()
    for _ in range(2):
        newer.run("start", "--no-launch")
        pids |= {Worker.listed(home).pid, start(home).pid}
    assert workers_of(home) == list(pids) and not is_alive(first.pid)
    assert (Installed.read(Site()).version, Installed.read(Site()).python) == ("999.0.0", newer.python)

    assert "999.0.0 is in use" in scrubjay("init", "--yes", code=1, cwd=tmp_path).stderr
    assert workers_of(home) == list(pids) and Installed.read(Site()).version == "999.0.0"
    Site().generated.unlink()
    with pytest.raises(ScrubjayError, match="is in use"):
        lifecycle.refuse_downgrade(home)

    lifecycle.stop(home)
    whole = home.database.read_bytes()
    assert "Upgrade scrubjay" in scrubjay("start", "--no-launch", code=1).stderr
    assert home.database.read_bytes() == whole


@pytest.mark.parametrize("gone", [False, True], ids=["downgraded in place", "the newer one is gone"])
def test_init_may_replace_a_newer_plugin_whose_installation_is_no_more(home, gone):
    install_plugin(home, Site())
    text = Site().generated.read_text().replace(f'"{__version__}"', '"999.0.0"')
    Site().generated.write_text(text.replace('"python": "', '"python": "/gone') if gone else text)
    lifecycle.refuse_downgrade(home)
