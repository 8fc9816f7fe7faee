"""The ways in which OpenCode is started."""

from dataclasses import replace

import pytest

from hosts.model import assert_each_extends_the_last, use
from hosts.opencode import OpenCode2

pytestmark = pytest.mark.host

RULE = "Remember that releases are cut from the stable-7 branch."


def test_run_starts_the_worker_and_then_exits(version, user, model):
    """One session in several processes, with a variable that holds for its window alone."""
    host, folder, window = version(user, model), user.repository(), {"SCRUBJAY_PROJECT": "läden"}
    user.scrubjay("stop")
    host.run(folder, RULE, env=window)
    user.settle()
    assert user.worker.call("search", query="stable-7", kind="rule", project="läden")["hits"]
    assert not user.worker.call("search", query="stable-7", directory=str(folder))["hits"]

    user.scrubjay("stop")
    before, after = host.run(folder, "hello", replace(host.shell("ls"), fills_context=True), env=window)
    [resumed] = host.run(folder, "go on", flags=["-c"], env=window)
    assert [request.seen.count("stable-7") for request in (before, after, resumed)] == [1, 1, 1]
    assert "MOCK-SUMMARY" in after.seen
    assert_each_extends_the_last([after, resumed])


def test_no_call_to_the_worker_goes_through_a_proxy(version, user, model):
    proxy = dict.fromkeys(["HTTP_PROXY", "http_proxy"], model.url) | {"NODE_USE_ENV_PROXY": "1"}
    with version(user, model).serving(proxy) as host:
        requests = host.session(user.repository()).ask(RULE, use("memory_save", text="Walnuts are brown."))
    # OpenCode 1 does send its own calls that way. OpenCode 2 exempts this machine.
    assert set(model.paths) == {f"{model.url if host.version == 1 else ''}/v1/chat/completions"}
    assert "Saved as" in requests[1].new


def test_the_service_keeps_projects_apart_whoever_started_it(user, model):
    host, shop, blog = OpenCode2(user, model), user.repository(), user.repository()
    host.run_flags = ["--auto"]
    try:
        host.run(shop, RULE, env={"SCRUBJAY_PROJECT": "first", "SCRUBJAY_AUTOSAVE_ENABLED": "false"})
        assert host.is_up()
        user.settle()
        assert "stable-7" not in host.run(blog, "Remember that posts are written in Djot.")[0].seen
        assert "stable-7" in host.session(shop).ask("hello")[0].seen
    finally:
        host.command(shop, "service", "stop")
    assert len(user.texts(shop, "rule")) == len(user.texts(blog, "rule")) == 1
    assert "Djot" in user.texts(blog, "rule")[0]
