"""Real workers, and plain HTTP to them."""

import http.client
import json
from contextlib import closing, contextmanager, suppress

import psutil
from support import eventually, scrubjay

from scrubjay.worker import lifecycle
from scrubjay.worker.client import Worker


def start(home, **environ):
    """From the command line, so that the worker is no child of the test run."""
    scrubjay("start", "--no-launch", environ={"SCRUBJAY_HOME": str(home.path), **environ})
    return Worker.listed(home)


@contextmanager
def serving(home, **environ):
    try:
        yield start(home, **environ)
    finally:
        lifecycle.stop(home)


def send(worker, path, body=None, headers=(), method="POST"):
    """The status and the JSON of the reply. A header whose value is None is left out."""
    headers = {"Authorization": f"Bearer {worker.token}", **dict(headers)}
    with closing(http.client.HTTPConnection(worker.host, worker.port, timeout=60)) as connection:
        data = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, path, data, {name: value for name, value in headers.items() if value is not None})
        reply = connection.getresponse()
        return reply.status, json.loads(reply.read())


def settled(worker):
    return eventually(lambda: (status := worker.call("status"))["pending"] == 0 and status)


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def workers_of(home):
    processes = psutil.process_iter(["cmdline"])
    return [each.pid for each in processes if (each.info["cmdline"] or [])[-2:] == [lifecycle.MODULE, str(home.path)]]


class Heard:
    def __init__(self, response):
        self.response = response

    def next(self):
        """An event's name and data."""
        lines = (line.decode().strip().partition(": ") for line in self.response)
        fields = (value for name, _, value in lines if name in ("event", "data"))
        return next(fields), json.loads(next(fields))

    def labels(self, count):
        found = []
        while len(found) < count:
            name, data = self.next()
            found += [data["label"]] if name == "badge" else []
        return found


@contextmanager
def events(worker, session):
    with closing(http.client.HTTPConnection(worker.host, worker.port, timeout=60)) as connection:
        connection.request(
            "GET", f"/api/events?sessionId={session}", headers={"Authorization": f"Bearer {worker.token}"}
        )
        with connection.getresponse() as response:
            assert response.headers["content-type"].startswith("text/event-stream")
            response.peek()
            yield Heard(response)
