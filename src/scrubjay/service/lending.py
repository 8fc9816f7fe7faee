"""The worker's side of the language model: windows that lend theirs, and the doctor's trial."""

import time
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from scrubjay.errors import BadSettings
from scrubjay.llm.asking import Asker
from scrubjay.llm.borrowed import Returned, Takes, Window
from scrubjay.llm.call import CallFailed
from scrubjay.memory import Memory
from scrubjay.memory.base import MODEL_SECONDS


class Echo(BaseModel):
    word: str


class Lending(Memory):
    @property
    def borrows(self) -> bool:
        with suppress(BadSettings):
            return self._settings().ai_provider == "opencode"
        return False

    def lend(self, window: str, project: str, takes: Takes, returned: list[Returned]) -> list[dict[str, Any]]:
        found = self._store.projects.find(project)
        return self._gateway.lenders.offer(window, Window(found.id, takes), returned) if found else []

    def try_model(self) -> str | None:
        """Why a small call fails. One that works ends a pause."""
        settings = self._settings()
        self._gateway.resume(settings)
        project = self._gateway.lenders.await_window(None) if self.borrows else None
        usual = self._store.marks.get(f"model/{project}")
        asker = Asker(self._gateway, settings, project or 0, usual, time.monotonic() + MODEL_SECONDS)
        try:
            asker.ask(Echo, "Repeat the word.", {"word": "acorn"}, 500)
        except CallFailed as failure:
            return str(failure)
        return None
