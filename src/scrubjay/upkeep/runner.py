import logging
import threading
from collections.abc import Callable

from scrubjay.errors import ScrubjayError

log = logging.getLogger(__name__)

# Work also comes from other processes, and from a host that was killed, and neither of them calls.
POLL_SECONDS = 1


class Runner:
    """Repeats a step on a thread of its own: at once while it returns True, else when woken or after a pause."""

    def __init__(self, name: str, step: Callable[[], bool | None]) -> None:
        self._step = step
        self._woken, self._stopping = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self.problem: str | None = None
        self.busy = False

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self, seconds: float) -> bool:
        """Whether it ended in time."""
        self._stopping = True
        self.wake()
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def _run(self) -> None:
        while not self._stopping:
            self._woken.clear()
            self.busy = self._attempt()
            if not self.busy:
                self._woken.wait(POLL_SECONDS)

    def _attempt(self) -> bool:
        try:
            more, self.problem = bool(self._step()), None
        except ScrubjayError as error:
            more, self.problem = False, str(error)
        except Exception as error:
            problem = f"The {self._thread.name} step fails with {type(error).__name__}. See worker.log, and report it."
            if problem != self.problem:
                log.exception("The %s step failed", self._thread.name)
            more, self.problem = False, problem
        return more
