"""From a request to HTML. The templates escape every value, and none is ever marked as safe."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import ValidationError
from starlette.responses import HTMLResponse, RedirectResponse, Response

from scrubjay import fence
from scrubjay.errors import BadInput, NotFound, ScrubjayError
from scrubjay.privacy import key_of
from scrubjay.record import KNOWLEDGE_KINDS, now
from scrubjay.service import Service
from scrubjay.settings import explain
from scrubjay.store.terms import WORD
from scrubjay.worker.viewer.access import ROOT
from scrubjay.worker.viewer.actions import ACTIONS, DONE
from scrubjay.worker.viewer.pages import PAGES, Asked

FAMILIES = dict.fromkeys(("rule", "preference"), "rule") | dict.fromkeys(("decision", "pattern"), "decision")
FAMILIES |= dict.fromkeys(("fix", "change", "commit"), "change") | dict.fromkeys(("prompt", "reply", "run"), "talk")
FAMILIES |= dict.fromkeys(("fact", "discovery", "triple"), "fact")


def link(page: str, **values: object) -> str:
    query = urlencode({name: value for name, value in values.items() if value})
    return f"{ROOT}/{page}" + f"?{query}" * bool(query)


def when(moment: datetime) -> str:
    local, today = moment.astimezone(), now().astimezone().date()
    if day := {0: "Today", 1: "Yesterday"}.get((today - local.date()).days):
        return f"{day}, {local:%H:%M}"
    return f"{local.day} {local:%b}, {local:%H:%M}" if local.year == today.year else f"{local.day} {local:%b %Y}"


def pieces(text: str, words: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Each with whether it is one of the words."""
    end = 0
    for found in WORD.finditer(text) if words else ():
        if found[0] in words:
            yield from ((text[end : found.start()], False), (found[0], True))
            end = found.end()
    yield text[end:], False


TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
TEMPLATES.globals.update(link=link, root=ROOT, warnings=fence.WARNINGS, families=FAMILIES, note_kinds=KNOWLEDGE_KINDS)
TEMPLATES.filters.update(
    when=when,
    pieces=pieces,
    shorten=fence.shorten,
    preview=fence.preview,
    number=lambda number: f"{number:,}",
    counted=lambda number, noun: f"{number:,} {noun}{'s' * (number != 1)}",
    quoted=lambda message: message.split("`"),
)


def render(template: str, **values: object) -> str:
    return TEMPLATES.get_template(f"{template}.html").render(values)


def respond(
    service: Service, path: str, given: Mapping[str, str], form: Mapping[str, str] | None, seen: str | None
) -> Response:
    """`seen` is the mark of the page that the browser has. While that is current, nothing is sent."""
    asked, fault, status = Asked(), None, 200
    try:
        # A form's own fields win, so that a page can show again what was typed.
        asked = read({**given, **(form or {})})
        if form is not None and path != "try":
            try:
                return RedirectResponse(acted(service, path, asked), 303)
            except BadInput as error:
                fault, status = str(error), 400
        if path not in PAGES:
            raise NotFound("There is no such page.")
        standing = service.status()
        mark = key_of(str(service.change_mark()), repr(standing)).hex()
        if seen == mark:
            return Response(status_code=204)
        values = {"status": standing, "mark": mark, **PAGES[path](service, asked)}
    except ScrubjayError as error:
        status = 404 if isinstance(error, NotFound) else 400 if isinstance(error, BadInput) else 503
        path, values = "fault", {"message": str(error), "mark": ""}
    return HTMLResponse(render(path or "home", **frame(service, path, asked), fault=fault, **values), status)


def read(given: Mapping[str, str]) -> Asked:
    try:
        return Asked.model_validate({name: value for name, value in given.items() if value})
    except ValidationError as error:
        raise BadInput(f"{explain(error)}. Correct the address.") from error


def acted(service: Service, path: str, asked: Asked) -> str:
    """Where to go next."""
    if asked.act not in ACTIONS or path not in PAGES:
        raise NotFound("There is no such action.")
    values: dict[str, Any] = {"page": path, "id": asked.id if path == "record" else None, "done": asked.act}
    return link(**values | ACTIONS[asked.act](service, asked), project=asked.project, at=asked.at)


def frame(service: Service, path: str, asked: Asked) -> dict[str, Any]:
    """What every page has around it."""
    projects = service.project_names()
    project = asked.project if asked.project in projects else None
    waiting = len(service.proposals(project)) + len(service.conflicts(project))
    return {
        "page": path,
        "asked": asked,
        "projects": projects,
        "project": project,
        "waiting": waiting,
        "done": DONE.get(asked.done),
    }
