"""What each button does. Each returns what differs in the address to go to next."""

from collections.abc import Callable
from functools import partial
from typing import Any

from scrubjay.memory.auditing import Keep
from scrubjay.service import Service
from scrubjay.worker.viewer.pages import Asked

Next = dict[str, str]

DONE = {
    "edit": "Saved. The old version is kept, as superseded.",
    "unchanged": "Nothing was changed.",
    "pin": "Pinned. New sessions are given it in their briefing.",
    "unpin": "Unpinned.",
    "share": "Shared. It goes with the next sync.",
    "trash": "Moved to the trash, where it stays for 7 days.",
    "restore": "Restored.",
    "erase": "Erased for good.",
    "uncleaned": "Erased, but a backup or a damaged copy may still hold it. `scrubjay doctor` says which.",
    "approve": "Approved.",
    "reject": "Rejected. It will not be proposed again.",
    "lift": "The guard is lifted.",
    "later": "The earlier one is now superseded.",
    "earlier": "The later one is now superseded.",
    "both": "Both are kept.",
}


def edit(service: Service, asked: Asked) -> Next:
    old, tags = service.show(asked.id).record, tags_in(asked.tags)
    typed: dict[str, Any] = {
        "text": asked.text.strip(),
        "title": asked.title.strip(),
        "kind": asked.new_kind,
        "tags": tags,
    }
    # As the form showed them: a field of one line drops line breaks, and a tag may have a comma in it.
    shown = {"text": old.text.strip(), "title": "".join((old.title or "").splitlines()).strip(), "kind": old.kind}
    shown_tags = tags_in(", ".join(old.tags))
    if not (changes := {name: value for name, value in typed.items() if value != shown.get(name, shown_tags)}):
        return {"done": "unchanged"}
    new = service.update(asked.id, directory=service.place_of(old.project or "").get("directory"), **changes)
    return {"id": new.id}


def tags_in(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


def erase(service: Service, asked: Asked) -> Next:
    return {"page": "", "done": "uncleaned" if service.forget([asked.id], hard=True).uncleaned else "erase"}


def plain(act: Callable[[Service, list[str]], object]) -> Callable[[Service, Asked], Next]:
    def run(service: Service, asked: Asked) -> Next:
        act(service, [asked.id])
        return {}

    return run


def resolve(keep: Keep, service: Service, asked: Asked) -> Next:
    service.resolve(asked.id, asked.other, keep)
    return {}


ACTIONS: dict[str, Callable[[Service, Asked], Next]] = {
    "edit": edit,
    "erase": erase,
    "pin": plain(Service.pin),
    "unpin": plain(partial(Service.pin, remove=True)),
    "share": plain(Service.share),
    "trash": plain(Service.forget),
    "restore": plain(Service.restore),
    "lift": plain(Service.guard_lift),
    "approve": plain(lambda service, ids: service.review(approve=ids)),
    "reject": plain(lambda service, ids: service.review(reject=ids)),
    "later": partial(resolve, "later"),
    "earlier": partial(resolve, "earlier"),
    "both": partial(resolve, "both"),
}
