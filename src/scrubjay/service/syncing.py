import time
from contextlib import suppress

from scrubjay.errors import SyncFailed
from scrubjay.memory import Memory

PULL_SECONDS, RETRY_SECONDS, MAX_RETRY_SECONDS = 10, 2, 60


class Syncing(Memory):
    """On a thread of its own. It holds no lock of the store's while it waits for the hub."""

    _tried_at, _failures, _hub_settings = 0.0, 0, object()

    def _sync_if_due(self) -> None:
        settings = self._settings()
        if (hub := (settings.server_url, settings.auth_header_env, settings.server_allow_http)) != self._hub_settings:
            self._tried_at, self._failures, self._hub_settings = 0.0, 0, hub
        if settings.server_url and not 0 <= time.time() - self._tried_at < self._pause():
            self._failures += 1
            # `status` has the cause from the store, where a `scrubjay sync` can clear it.
            with suppress(SyncFailed):
                try:
                    self._exchange(lambda _: self._searcher.give_way(), patience=0)
                finally:
                    self._tried_at = time.time()
                # Changes that are left over would be tried at every tick.
                self._failures = int(self._store.sharing.has_changes())

    def _pause(self) -> float:
        if self._failures:
            return float(min(RETRY_SECONDS << min(self._failures - 1, 8), MAX_RETRY_SECONDS))
        self._store.sharing.follow_choices()
        return 0 if self._store.sharing.has_changes() else PULL_SECONDS
