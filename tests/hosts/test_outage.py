"""When capture stops, the user is told inside OpenCode."""

import pytest

from hosts.model import assert_each_extends_the_last
from hosts.terminal import terminal
from hosts.user import wait_for

pytestmark = pytest.mark.host


def test_the_terminal_says_why_capture_stopped_and_the_model_never_hears(version, user, model):
    folder, settings = user.repository(), user.home.settings.read_text()
    user.scrubjay("stop")
    user.home.settings.write_text('{"toolCapture": "some"}')
    with version(user, model).serving() as host, terminal(host, folder) as window:
        first = window.ask("Please mend the build.")
        for words in ("Memory is not being recorded", "toolCapture", "Correct or remove it", "scrubjay doctor"):
            wait_for(lambda words=words: window.has_shown(words))
        second = window.ask("And now the tests.")

        user.home.settings.write_text(settings)
        user.scrubjay("start", "--no-launch")
        assert user.texts(folder, "prompt") == ["Please mend the build.", "And now the tests."]
    assert_each_extends_the_last([first, second])
    assert not any(words in second.seen for words in ("being recorded", "toolCapture", "doctor"))
    assert [role for role, _ in second.messages] == ["system", "user", "assistant", "user"]
