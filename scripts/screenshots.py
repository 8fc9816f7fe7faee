"""Take the README's picture of the viewer, from made-up data. With a folder, take every page in every form there."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from scrubjay.home import Home
from scrubjay.worker import lifecycle

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))
chromium, shop = import_module("viewer.chromium").chromium, import_module("viewer.shop")

WIDE, NARROW = {"width": 1200, "height": 760}, {"width": 375, "height": 740}
FORMS = {"light": ("light", WIDE), "dark": ("dark", WIDE), "narrow": ("light", NARROW)}
PAGES = "", "sessions", "try", "review", "graph", "stats", "trash"


@contextmanager
def viewing(browser: Any, is_full: bool) -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder, "home"))
        os.environ.update(SCRUBJAY_HOME=str(home.path), SCRUBJAY_WORKER_PORT="0")
        if is_full:
            shop.fill(home, Path(folder, "shop"))
        try:
            worker, page = lifecycle.start(home), browser.new_page(viewport=WIDE, device_scale_factor=1.5)
            while not worker.call("status")["semantic"]:
                page.wait_for_timeout(200)
            page.goto(worker.url + worker.post("/plugin/v1/sign-in", {})["path"])
            yield page
        finally:
            lifecycle.stop(home)


def tour(page: Any, is_full: bool) -> Iterator[str]:
    """Goes to each page in turn, and gives its name."""
    root = page.url
    for path in PAGES:
        page.goto(root + path)
        yield path or "home"
    for name, path, text in [
        ("search", "?q=invoice+export", None),
        ("no-match", "?q=zebra&tag=none", None),
        ("record", "?q=tax+rounded", "Tax is rounded"),
        ("corrected", "?q=stable&kind=rule", "stable-7"),
        ("record-graph", "graph", "Install fontconfig"),
        ("entity-graph", "graph?q=checkout", None),
        ("session", "sessions", shop.SLOW),
    ] * is_full:
        page.goto(root + path)
        if text:
            page.get_by_role("link", name=text).first.click()
            page.wait_for_load_state()
        for summary in page.locator(".lookup.spoke:has(table) summary, article summary").all():
            summary.click()
        yield name
        if name == "corrected":
            page.get_by_role("link", name="Erase…").click()
            page.wait_for_load_state()
            yield "erase"
    if is_full:
        page.goto(root + "try?project=shop")
        page.get_by_role("textbox").fill("Why are invoice PDFs blank on Alpine?")
        page.get_by_text("Recalled").wait_for()
        yield "tried"
    page.goto(root + "record?id=none")
    yield "fault"
    page.context.clear_cookies()
    page.goto(root)
    yield "signed-out"


def main() -> None:
    with chromium() as browser:
        for is_full in (True, False) if sys.argv[1:] else (True,):
            with viewing(browser, is_full) as page:
                if not sys.argv[1:]:
                    next(name for name in tour(page, True) if name == "session")
                    page.screenshot(path=ROOT / "docs" / "viewer.png")
                for name in tour(page, is_full) if sys.argv[1:] else ():
                    for form, (scheme, size) in FORMS.items():
                        page.emulate_media(color_scheme=scheme)
                        page.set_viewport_size(size)
                        path = Path(sys.argv[1], f"{form}-{'full' if is_full else 'empty'}-{name}.png")
                        page.screenshot(path=path, full_page=form != "narrow", scale="css")


if __name__ == "__main__":
    main()
