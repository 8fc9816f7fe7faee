"""When capture stops, the user is told inside OpenCode."""

import pytest

from hosts.model import assert_each_extends_the_last
from hosts.terminal import terminal
from hosts.user import wait_for

pytestmark = pytest.mark.host


@pytest.fixture
def mend(host):
    """The worker is down, and cannot start until this is called."""
    settings = host.user.home.settings.read_text()
    host.user.home.settings.write_text('{"toolCapture": "some"}')
    host.user.scrubjay("stop")

    def mend():
        host.user.home.settings.write_text(settings)
        host.user.scrubjay("start", "--no-launch")

    yield mend
    mend()


def test_the_terminal_says_why_capture_stopped_and_the_model_never_hears(host, mend):
    folder = host.user.repository()
    with terminal(host, folder) as window:
        first = window.ask("Please mend the build.")
        for words in ("Memory is not being recorded", "toolCapture", "Correct or remove it", "scrubjay doctor"):
            wait_for(lambda words=words: window.shows(words))
        second = window.ask("And now the tests.")
    mend()
    assert host.user.texts(folder, "prompt") == ["Please mend the build.", "And now the tests."]
    assert_each_extends_the_last([first, second])
    assert not any(words in second.seen for words in ("being recorded", "toolCapture", "doctor"))
    assert [role for role, _ in second.messages] == ["system", "user", "assistant", "user"]
