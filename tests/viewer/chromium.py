"""The machine's own Chromium, with its calls home off. Playwright's download of a browser is never used."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

BROWSERS = "chromium", "chromium-browser", "google-chrome", "Google Chrome"
FLAGS = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@contextmanager
def chromium() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    if not (program := next(filter(None, map(shutil.which, BROWSERS)), None)):
        raise RuntimeError("Chromium is not on the PATH. Run `python3 scripts/check.py`.")
    with sync_playwright() as playwright:
        flags = [*(f"--{flag}" for flag in FLAGS.split()), ONLY_LOOPBACK]
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        yield browser
        browser.close()
