"""A guard is a rule that can be checked. It is only ever proposed, and binds once a person has approved it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from scrubjay.capture.bans import Ban, bans_in
from scrubjay.capture.filling import filled
from scrubjay.capture.intake import drawn, whence
from scrubjay.errors import StoreFailed
from scrubjay.home import write_atomically
from scrubjay.privacy import Clean, Door
from scrubjay.record import Draft, Record
from scrubjay.store import Project, Store


def guards_in(store: Store, project: Project, door: Door, said: Record, rules: Sequence[Record]) -> Iterator[Clean]:
    """`rules` were drawn from what was `said`. One that was proposed before, in whatever words, is left out."""
    if not (said.is_users_word and (bans := bans_in(said.text))):
        return
    earlier = store.records.get(store.proposals.guards(project, "active", "proposed", "rejected"))
    known = [json.dumps(each.data["guard"], sort_keys=True) for each in earlier]
    for number, ban in enumerate(bans):
        source = next((rule for rule in rules if ban.words in rule.text or rule.text in ban.words), said)
        draft = drawn(source, kind="rule", text=ban.words, origin="inferred", status="proposed", scope=source.scope)
        if (checked := json.dumps(check_of(ban), sort_keys=True)) not in known:
            known.append(checked)
            yield door.admit(guarding(filled(draft, None), ban), "guard", *whence(said), str(number))


def guarding(rule: Draft, ban: Ban) -> Draft:
    """It binds on every branch."""
    data = {"guard": check_of(ban), "by": "user"}
    return replace(rule, title=ban.describe(), data=data, branch=None, revision=None, anchors=())


def check_of(ban: Ban) -> dict[str, Any]:
    return {"path": ban.path} if ban.path else {"command": ban.command}


def publish(store: Store, file: Path) -> None:
    """For the plugin, so that they hold with the worker down. It goes round again if another process wrote between."""
    while (text := published(store)) != written(file):
        try:
            write_atomically(file, text) if text else file.unlink(missing_ok=True)
        except OSError as error:
            raise StoreFailed(
                f"Cannot write {file}: {error.strerror}. Until it can be, guards stay as they were."
            ) from error


def written(file: Path) -> str:
    with suppress(FileNotFoundError):
        return file.read_text("ascii", "replace")
    return ""


def published(store: Store) -> str:
    guards = [
        {"id": each.id, "words": each.text, "date": f"{each.happened_at.astimezone():%Y-%m-%d}", **each.data["guard"]}
        | where(store, each)
        for each in store.records.get(store.proposals.guards(None, "active"))
        if each.is_users_word
    ]
    return json.dumps(guards) if guards else ""


def where(store: Store, guard: Record) -> dict[str, list[str]]:
    project = store.projects.find(guard.project or "") if guard.scope == "project" else None
    return {"projects": store.projects.names(project.id), "folders": store.projects.folders(project)} if project else {}
