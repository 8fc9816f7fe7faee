import pytest

from hosts.model import Model
from hosts.opencode import OpenCode1, OpenCode2
from hosts.user import User

# The groups keep each version's tests in one process, where they share a server.
VERSIONS = [
    pytest.param(each, id=each.__name__.lower(), marks=pytest.mark.xdist_group(each.__name__))
    for each in (OpenCode1, OpenCode2)
]


@pytest.fixture(scope="package", params=VERSIONS)
def version(request):
    return request.param


@pytest.fixture(scope="package")
def host(version, tmp_path_factory):
    """A running server, shared by many tests. Each has a repository of its own."""
    root = tmp_path_factory.mktemp("host").resolve()
    with User(root) as user, Model() as model, version(user, model).serving() as host:
        yield host


@pytest.fixture
def user(tmp_path):
    """For a test that starts OpenCode in its own way."""
    with User(tmp_path.resolve()) as user:
        yield user


@pytest.fixture
def model():
    with Model() as model:
        yield model
