import pytest
from serving import send, serving
from support import eventually, scrubjay

from scrubjay.home import Home
from scrubjay.worker import lifecycle
from viewer import shop
from viewer.chromium import chromium


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


class Viewer:
    """A worker, and a signed-in page that must meet no error and load nothing from elsewhere."""

    def __init__(self, worker, home, context):
        self.worker, self.home, self.page, self.faults = worker, home, context.new_page(), []
        self.page.set_default_timeout(30_000)
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("dialog", lambda dialog: self.faults.append(dialog.message))
        self.page.on("console", lambda line: "Policy" in line.text and self.faults.append(line.text))
        self.page.on("request", lambda sent: sent.url.startswith(worker.url) or self.faults.append(sent.url))
        self.link = worker.url + send(worker, "/plugin/v1/sign-in", {})[1]["path"]
        self.page.goto(self.link)

    def go(self, path):
        return self.page.goto(f"{self.worker.url}/view/{path}")

    def call(self, operation, **arguments):
        return self.worker.call(operation, **{"project": "shop", **arguments})

    def status(self, id):
        return self.call("get", ids=[id])["records"][0]["status"]


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    """One for all, so a test changes only what it has made, or what no other looks at."""
    (home := Home(tmp_path_factory.mktemp("viewer") / "home")).create()
    shop.fill(home, home.path.parent / "shop")
    (
        scrubjay("init", "--yes", "--no-import", environ={"SCRUBJAY_HOME": str(home.path)}, cwd=home.path),
        lifecycle.stop(home),
    )
    with serving(home) as worker:
        eventually(lambda: worker.call("status")["semantic"])
        yield worker, home


@pytest.fixture
def viewer(browser, served):
    with browser.new_context() as context:
        yield (viewer := Viewer(*served, context))
    assert not viewer.faults
