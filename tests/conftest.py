"""No test sees the user's own home, settings or git config. Only two caches are shared with the machine."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from scrubjay import Memory
from scrubjay.home import Home
from scrubjay.worker import lifecycle

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
# Set at import, since both libraries read them once. Compiling the scanner's rules anew takes many seconds.
os.environ.setdefault("HF_HOME", str(CACHE / "huggingface"))
os.environ.setdefault("KF_RULE_CACHE_DIR", str(CACHE / "scrubjay-tests" / "rules"))
os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1")

settings.register_profile(
    "repeatable",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("repeatable")


def isolate(patch, folder):
    for name in [
        name for name in os.environ if name.startswith(("SCRUBJAY_", "MEMPALACE_", "XDG_", "GIT_", "OPENCODE_"))
    ]:
        patch.delenv(name)
    patch.setenv("HOME", str(folder))
    patch.setenv("USERPROFILE", str(folder))
    patch.setenv("SCRUBJAY_WORKER_PORT", "0")


@pytest.fixture(scope="session", autouse=True)
def isolated_session(tmp_path_factory):
    """For fixtures that outlive a test."""
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, tmp_path_factory.mktemp("user"))
        yield


@pytest.fixture(autouse=True)
def user_folder(tmp_path_factory, monkeypatch):
    """This test's $HOME. A worker that was started in it is stopped."""
    folder = tmp_path_factory.mktemp("user")
    isolate(monkeypatch, folder)
    default = Home()
    yield folder
    lifecycle.stop(default)


@pytest.fixture
def home(user_folder):
    """The default home of this test's user, created."""
    home = Home()
    home.create()
    return home


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("shared"))
    yield home
    lifecycle.stop(home)


@pytest.fixture
def served(shared_home, monkeypatch):
    """A home whose worker, once started, is kept for the whole module."""
    monkeypatch.setenv("SCRUBJAY_HOME", str(shared_home.path))
    yield shared_home
    shared_home.settings.unlink(missing_ok=True)


@pytest.fixture
def memory(home):
    with Memory.open(home.path) as memory:
        yield memory


@pytest.fixture
def keyword_memory(home, monkeypatch):
    """Without the embedding model, which takes longer to load than most tests take to run."""
    monkeypatch.setenv("SCRUBJAY_SEMANTIC_SEARCH_ENABLED", "false")
    with Memory.open(home.path) as memory:
        yield memory
