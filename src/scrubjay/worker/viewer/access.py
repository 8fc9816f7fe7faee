"""A one-time link becomes a cookie. Both are held in memory, so a worker's end signs everyone out."""

import secrets
import time

from scrubjay.privacy import key_of

ROOT = "/view"
LINK_SECONDS = 600


class Access:
    """Each is looked up by its digest, so that the time this takes tells nothing of it."""

    def __init__(self) -> None:
        self._links: dict[bytes, float] = {}
        self._cookies: set[bytes] = set()

    def link(self) -> str:
        self._links[key_of(key := secrets.token_urlsafe(32))] = time.time() + LINK_SECONDS
        return f"{ROOT}/sign-in?key={key}"

    def redeem(self, key: str) -> str | None:
        if self._links.pop(key_of(key), 0) < time.time():
            return None
        self._cookies.add(key_of(cookie := secrets.token_urlsafe(32)))
        return cookie

    def admits(self, cookie: str) -> bool:
        return key_of(cookie) in self._cookies
