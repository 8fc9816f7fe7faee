"""Applies a new secret pattern, ours or the user's, to what is already stored."""

import json
from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import version
from importlib.resources import files

from pydantic import BaseModel

from scrubjay.privacy import Clean, Door, key_of, screen_records
from scrubjay.privacy.secrets import find_secrets
from scrubjay.settings import SecretPattern, Settings
from scrubjay.store import Store
from scrubjay.store.copies import revise_page
from scrubjay.store.whole import Page

# Blanking cannot be undone. A pattern that matches this is half typed or mistaken, and would shred all of memory.
ORDINARY = (
    "The quick brown fox jumps over a lazy dog. A build failed on 2025-03-04 at line 42 of src/app.py, "
    "so I ran `make test` again: 17 passed (OK). SPHINX OF BLACK QUARTZ, JUDGE MY VOW! "
    "Straightforward internationalization is in OrderRepositoryFactory and MAX_RETRY_ATTEMPTS, since commit "
    "3f9c2ab71e04d8865b1a9c7e20f4d6b38a5c91de (3f9c2ab) of release 12.4.1, with 1048576 bytes on port 8080."
)

DATABASE = "database"


class Progress(BaseModel):
    """Rules are known by their digests, since a pattern may itself be a secret."""

    applied: set[str] = set()
    applying: set[str] = set()
    done: set[str] = set()
    """Of the database and its backups."""
    file: str = ""
    after: int = 0
    changed: bool = False


class Scrubber:
    def __init__(self, store: Store) -> None:
        self._store = store

    def begin(self, settings: Settings) -> None:
        """An empty store has nothing that these rules could have missed."""
        if self._store.state("scrubbed") is None and not self._store.whole.last():
            self._save(Progress(applied=set(rules_of(settings))))

    def doubt(self, settings: Settings) -> None:
        """Something has just been stored under these, which are no longer the settings."""
        progress = self._progress()
        self._save(Progress(applied=progress.applied & set(rules_of(settings)), changed=progress.changed))

    def is_due(self, settings: Settings) -> bool:
        progress = self._progress()
        return progress.changed or not progress.applied.issuperset(rules_of(settings))

    def step(self, settings: Settings) -> bool:
        """False when there was nothing to do."""
        rules, progress = rules_of(settings), self._progress()
        if progress.applied == set(rules) and not progress.changed:
            return False
        # A rule that is dropped no longer covers what is stored, should it come back.
        progress.applied &= set(rules)
        if (new := set(rules) - progress.applied) != progress.applying:
            progress.applying, progress.done, progress.file = new, set(), ""
        revise = partial(revised, settings_for([rules[each] for each in new]))
        if file := next((each for each in self._files(progress) if each not in progress.done), None):
            last = self._scrub(file, progress.after if file == progress.file else 0, revise, progress)
            progress.file, progress.after = file, last or 0
            progress.done |= set() if last else {file}
        elif not progress.changed or self._store.empty_log():
            progress = Progress(applied=set(rules))
        self._save(progress)
        return True

    def _files(self, progress: Progress) -> list[str]:
        # Only a database that a restore replaced may hold records that this one never had.
        copies = [each for each in self._store.backups.listed() if progress.changed or each.reason == "replaced"]
        return [DATABASE, *(each.path.name for each in copies)] if progress.applying else []

    def _scrub(self, file: str, after: int, revise: Callable[[Page], list[Clean]], progress: Progress) -> int | None:
        """One page. Returns where the next begins."""
        for backup in self._store.backups.listed():
            if backup.path.name == file:
                return revise_page(self._store.backups, backup, after, revise)
        if file != DATABASE or not (page := self._store.whole.page(after)):
            return None
        if changed := revise(page):
            progress.changed = True
            self._save(progress)
            self._store.revision.rewrite(changed)
        return page[-1][0]

    def _progress(self) -> Progress:
        return Progress.model_validate_json(self._store.state("scrubbed") or "{}")

    def _save(self, progress: Progress) -> None:
        self._store.set_state("scrubbed", progress.model_dump_json())


def revised(settings: Settings, page: Page) -> list[Clean]:
    screened = screen_records([record for *_, record in page]) if settings.secret_detection_enabled else ()
    pairs = [(record, Door(settings, screened=screened).readmit(record, key)) for _, key, record in page]
    return [clean for record, clean in pairs if spelled(clean.draft) != spelled(record)]


def rules_of(settings: Settings) -> dict[str, SecretPattern | None]:
    """None stands for all that are built in."""
    own = {key_of(each.pattern).hex(): each for each in settings.secret_patterns if not is_too_wide(each.pattern)}
    return {**own, built_in(): None} if settings.secret_detection_enabled else {**own}


@cache
def built_in() -> str:
    """From their source, so that no release can forget to say that they have changed."""
    sources = [files("scrubjay.privacy").joinpath(name).read_text("utf-8") for name in ("rules.py", "secrets.py")]
    return key_of(*sources, version("kingfisher-secret-scanner")).hex()


@cache
def is_too_wide(pattern: str) -> bool:
    return bool(find_secrets(ORDINARY, patterns=[pattern], builtin=False))


def too_wide(settings: Settings) -> list[str]:
    return [
        f"The secret pattern {each.name!r} matches ordinary text, so it is not applied to what is already stored. "
        "Make it narrower."
        for each in settings.secret_patterns
        if is_too_wide(each.pattern)
    ]


def settings_for(rules: list[SecretPattern | None]) -> Settings:
    return Settings.model_validate(
        {"secretPatterns": tuple(filter(None, rules)), "secretDetectionEnabled": None in rules}
    )


def spelled(record: object) -> str:
    return json.dumps(vars(record), default=str)
