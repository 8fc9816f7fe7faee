"""scrubjay is upgraded, and then uninstalled, under an OpenCode that stays open."""

import pytest
from installation import Installation
from serving import is_alive, workers_of

from hosts.model import say, use
from hosts.user import User

pytestmark = pytest.mark.host


def test_an_open_opencode_lives_through_an_upgrade_and_an_uninstall(version, model, tmp_path):
    installation = Installation(tmp_path / "venv", "0.0.1")
    with User(tmp_path.resolve(), installation.python) as user, version(user, model).serving() as host:
        folder, old, entry = user.repository(), user.worker, user.config / "plugins/scrubjay.js"
        session = host.session(folder)
        session.ask("Before.")

        # The upgrade comes in mid-turn, and the turn goes on until the plugin has been refreshed.
        installation.append("opencode/plugin/scrubjay/core.js", "// later")
        upgrade = f"echo '__version__ = \"0.0.22\"' > {installation.package}/version.py"
        left = f"while grep -qs 0.0.1 {user.home.worker}; do sleep 0.1; done"
        refreshed = f"until grep -qs 0.0.22 {user.home.worker}; do sleep 0.1; done"
        session.ask("During.", host.shell(f"{upgrade}; {left}"), host.shell(refreshed), say("Upgraded."))
        new = user.worker
        assert new.version == "0.0.22" and not is_alive(old.pid)
        assert "0.0.22" in entry.read_text() and "// later" in (entry.parent / "scrubjay/core.js").read_text()

        assert "Upgraded." in session.ask("After.", use("memory_search", query="upgraded"))[1].seen
        assert user.texts(folder, "prompt") == ["Before.", "During.", "After."]
        assert "Upgraded." in user.texts(folder, "reply") and workers_of(user.home) == [new.pid]

        user.scrubjay("uninstall")
        session.ask_only("Unrecorded.", host.shell("echo walnut"))
        assert not list(user.home.markers.iterdir()) and not workers_of(user.home) and not entry.parent.exists()
