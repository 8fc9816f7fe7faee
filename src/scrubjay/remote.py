"""Keys, proxies and waits, for any server that the user has named."""

import codecs
import math
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

KEYS = {"generativelanguage.googleapis.com": "GEMINI_API_KEY", "openrouter.ai": "OPENROUTER_API_KEY"}
LOOPBACK = ("localhost", "127.0.0.1", "::1")
DAY = 86_400


def is_local(url: str) -> bool:
    """Such a server is never reached through a proxy."""
    return urlsplit(url).hostname in LOOPBACK


def key_variable(url: str) -> str:
    """For a server with OpenAI's API."""
    return KEYS.get(urlsplit(url).hostname or "", "OPENAI_API_KEY")


def read_key(file: Path, variable: str | None, url: str) -> str | None:
    """Empty if there is none, and None if it cannot be read or cannot go in a header."""
    try:
        saved = file.read_bytes() if file.is_file() else b""
    except OSError:
        return None
    # Windows PowerShell's `>` writes UTF-16.
    is_wide = saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    key = saved.decode("utf-16" if is_wide else "utf-8-sig", "replace").strip()
    # A key that was set for other programs never crosses a network in the clear.
    if not key and variable and (urlsplit(url).scheme == "https" or is_local(url)):
        key = os.environ.get(variable, "").strip()
    return key if key.isascii() and key.isprintable() else None


def delay(text: str, unit: float = 1) -> float | None:
    with suppress(ValueError):
        if math.isfinite(seconds := float(text) * unit):
            return min(max(seconds, 0), DAY)
    return None


def retry_after(headers: Mapping[str, str]) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    text = headers.get("retry-after", "")
    for wait in (delay(headers.get("retry-after-ms", ""), 0.001), delay(text)):
        if wait is not None:
            return wait
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(text):
            return min(max(mktime_tz(date) - time.time(), 0), DAY)
    return None
