"""The worker's memory must not keep the mark of its busiest moment."""

import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from serving import serving, settled
from support import eventually

from scrubjay.home import Home

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Other systems' allocators were not measured.")
LONG = " ".join(f"Rack {number} of the harbour office is full." for number in range(40))


@pytest.fixture
def worker(tmp_path):
    with serving(Home(tmp_path / "home")) as worker:
        worker.call("save", text=LONG, project="shop")
        eventually(lambda: settled(worker)["semantic"])
        worker.call("search", query=LONG, project="shop")
        yield worker


def megabytes(worker):
    return psutil.Process(worker.pid).memory_info().rss / 1e6


def test_after_many_long_queries_at_once(worker):
    before = megabytes(worker)
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda number: worker.call("search", query=f"{number} {LONG}", project="shop"), range(64)))
    eventually(lambda: megabytes(worker) - before < 30)


def test_after_huge_prompts(worker):
    before = megabytes(worker)
    for number in range(4):
        worker.post("/api/context/inject", {"session": "s", "project": "shop", "prompt": f"{number} {LONG}" * 10_000})
    eventually(lambda: megabytes(worker) - before < 15)
