"""What OpenCode did while the plugin was not there to see it."""

import subprocess
import sys

import pytest

from hosts.model import say
from hosts.user import LONG_DEADLINES

pytestmark = pytest.mark.host


def scrubjay(user, folder, *arguments):
    command = [sys.executable, "-m", "scrubjay", *arguments]
    return subprocess.run(command, cwd=folder, env=user.env, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def test_doctor_sees_the_turns_that_a_broken_plugin_missed_and_init_brings_them_in(version, user, model):
    host, folder = version(user, model), user.repository()
    (user.config / "plugins/scrubjay.js").write_text("export default {")
    with host.serving():
        session = host.session(folder)
        session.ask_only("Remember that releases are cut from the stable-7 branch.")
        session.ask_only("Build it", host.shell("echo walnut"), say("It is built."))
        session.ask_only("Thanks a lot")
    checked = scrubjay(user, folder, "doctor")
    assert checked.returncode == 1 and "3 turns that memory never captured" in checked.stdout

    assert "stable-7" in scrubjay(user, folder, "init", "--yes").stdout.partition("briefing")[2]
    assert scrubjay(user, folder, "doctor").returncode == 0
    assert user.texts(folder, "run") == ["$ echo walnut\nwalnut"] and user.texts(folder, "commit") == ["Start"]
    user.change_plugin(**LONG_DEADLINES)
    assert "stable-7" in host.run(folder, "hello")[0].seen
