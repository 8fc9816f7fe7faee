import os
import signal

import psutil
import pytest

from hosts.model import say, use
from hosts.user import LONG_DEADLINES, wait_for
from scrubjay.opencode.install import DEADLINES

pytestmark = pytest.mark.host

RULE = "Remember that releases are cut from the stable-7 branch."


@pytest.fixture
def real_deadlines(host):
    host.user.change_plugin(**DEADLINES)
    yield
    host.user.change_plugin(**LONG_DEADLINES)


@pytest.mark.usefixtures("real_deadlines")
@pytest.mark.parametrize("fault", ["SIGKILL", "SIGSTOP"])
def test_the_plugin_replaces_a_dead_or_hung_worker(host, fault):
    folder, pid = host.user.repository(), host.user.worker.pid
    session = host.session(folder)
    session.ask("ok")

    os.kill(pid, getattr(signal, fault))
    session.ask_only(RULE, host.shell("echo walnut"), say("It is noted."))
    wait_for(lambda: host.user.worker.pid != pid)
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    assert [each["kind"] for each in host.user.records(folder)][-4:] == ["prompt", "rule", "run", "reply"]


def test_turns_are_captured_once_a_missing_scrubjay_is_back(version, user, model):
    host, folder = version(user, model), user.repository()
    user.scrubjay("stop")
    # The deadlines stay long: there is no worker to wait for.
    user.change_plugin(python=str(user.root / "gone/python"))
    steps = use("memory_search", query="release"), host.shell("echo walnut"), say("It is noted.")
    assert "scrubjay doctor" in host.run(folder, RULE, *steps)[1].new

    user.scrubjay("start", "--no-launch")
    assert [each["kind"] for each in user.records(folder)] == ["prompt", "rule", "run", "reply"]
