"""What each page shows."""

from collections.abc import Callable
from datetime import date
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, Field

from scrubjay import fence
from scrubjay.memory.sharing import unshareable
from scrubjay.opencode.installed import sites
from scrubjay.record import KINDS, KNOWLEDGE_KINDS, Area, Kind, KnowledgeKind, Scope
from scrubjay.search import Hit
from scrubjay.service import Service
from scrubjay.worker.viewer import charts, drawing

PAGE, EVENTS, PROPOSALS, ERASURES_SHOWN = 30, 200, 100, 50
NOTES = [kind for kind in KNOWLEDGE_KINDS if kind != "summary"]
FILTERS = {"area", "scope", "file", "since", "until"}
# A browser ends a form's lines with both characters.
Typed = Annotated[str, AfterValidator(lambda text: text.replace("\r\n", "\n"))]
Values = dict[str, Any]


class Asked(BaseModel):
    """All that an address or a form may hold."""

    project: str | None = None
    id: str = ""
    offset: int = Field(default=0, ge=0, le=10**6)
    q: str = ""
    kind: Kind | Literal["notes", "pinned"] | None = None
    area: Area | None = None
    scope: Scope | None = None
    tag: str | None = None
    file: str | None = None
    since: date | None = None
    until: date | None = None
    prompt: Typed = ""
    days: int = 30
    act: str = ""
    done: str = ""
    at: int = 0
    """Which of a list had the focus."""
    other: str = ""
    text: Typed = ""
    title: str = ""
    tags: str = ""
    new_kind: KnowledgeKind | None = None


def home(service: Service, asked: Asked) -> Values:
    kinds = NOTES if asked.kind == "notes" else [kind for kind in KINDS if kind == asked.kind]
    filters = asked.model_dump(include=FILTERS, exclude_none=True) | ({"tags": [asked.tag]} if asked.tag else {})
    if asked.q.strip() or filters or asked.kind == "pinned":
        hits = service.search_as_typed(
            asked.project, asked.q, kinds, asked.offset + PAGE + 1, filters, asked.kind == "pinned"
        )
    else:
        hits = list(map(Hit.of, service.newest(asked.project, kinds, asked.offset + PAGE + 1)))
    choices = {"kinds": [kind for kind in KINDS if kind not in ("session", "checkpoint")], "areas": get_args(Area)}
    kept = asked.model_dump(include={"project", "q", "kind", "tag", *FILTERS})
    return {
        "hits": hits[asked.offset :][:PAGE],
        "is_filtered": bool(filters),
        "kept": kept,
        "is_off": service.is_off(asked.project),
        "is_installed": bool(sites(service.home)),
        **choices,
        **pages(asked, len(hits) - asked.offset, PAGE),
    }


def pages(asked: Asked, found: int, size: int) -> Values:
    """One more than a page holds was asked for."""
    return {
        "back": max(asked.offset - size, 0) if asked.offset else None,
        "on": asked.offset + size if found > size else None,
    }


def record(service: Service, asked: Asked) -> Values:
    shown = service.show(asked.id)
    one = shown.record
    is_as_wide = one.shared == ("personal" if one.scope == "user" else "team")
    may_share = one.status == "active" and not (is_as_wide or unshareable(one, personal=False))
    return {**vars(shown), "may_reinstate": service.is_corrected(one), "may_share": may_share}


def erase(service: Service, asked: Asked) -> Values:
    ids = service.forget([asked.id], hard=True, dry_run=True).ids
    others = service.get([id for id in ids if id != asked.id][:ERASURES_SHOWN])
    return {"record": service.show(asked.id).record, "others": others, "count": len(ids)}


def trash(service: Service, asked: Asked) -> Values:
    records = service.trashed(asked.project, PAGE + 1, asked.offset)
    return {"records": records[:PAGE], **pages(asked, len(records), PAGE)}


def sessions(service: Service, asked: Asked) -> Values:
    found = service.sessions(asked.project, PAGE + 1, asked.offset)
    return {"sessions": found[:PAGE], **pages(asked, len(found), PAGE)}


def session(service: Service, asked: Asked) -> Values:
    events = service.story(asked.id, EVENTS + 1, asked.offset)
    lookups = [lookup for event in events[:EVENTS] for lookup in event.lookups]
    given = {lookup.id: service.get(lookup.ids) for lookup in lookups}
    return {"events": events[:EVENTS], "lookups": lookups, "given": given, **pages(asked, len(events), EVENTS)}


def try_(service: Service, asked: Asked) -> Values:
    target = asked.project or next(iter(service.project_names()), None)
    if not (target and asked.prompt.strip()):
        return {"target": target, "lookup": None}
    text, lookup = service.trial(target, asked.prompt)
    return {
        "target": target,
        "lookup": lookup,
        "text": text,
        "given": service.get(lookup.ids),
    }


def review(service: Service, asked: Asked) -> Values:
    proposals = service.get(service.proposals(asked.project)[:PROPOSALS])
    return {
        "proposals": proposals,
        "conflicts": service.conflicts(asked.project),
        "guards": service.guards(asked.project),
    }


def graph(service: Service, asked: Asked) -> Values:
    id = asked.id or (asked.q.strip() if fence.is_id(asked.q.strip()) and service.get([asked.q.strip()]) else "")
    if id:
        root = drawing.of_record(service.show(id).record, service.walk(id, limit=drawing.MAX_NODES))
    elif asked.q.strip():
        root = drawing.of_entity(asked.q.strip(), lambda entity: service.facts_about(asked.project, entity))
    else:
        facts = service.newest(asked.project, ["triple"], 200)
        entities = dict.fromkeys(str(fact.data.get("subject")) for fact in facts if not fact.has_ended)
        return {"drawing": None, "entities": list(entities)[:24], "linked": service.linked(asked.project, 8)}
    return {"drawing": drawing.laid_out(root)}


def stats(service: Service, asked: Asked) -> Values:
    found = service.stats(days=asked.days, project=service.known(asked.project))
    return {"stats": found, "charts": charts.of(found.days)}


PAGES: dict[str, Callable[[Service, Asked], Values]] = {
    "": home,
    "try": try_,
    **{page.__name__: page for page in (record, erase, trash, sessions, session, review, graph, stats)},
}
