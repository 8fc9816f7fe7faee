"""Pin every public name that is not pinned yet. With a folder, write a sample of each stored format there."""

import inspect
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import fields, is_dataclass
from datetime import date
from importlib import import_module
from pathlib import Path
from typing import Any, get_args, get_type_hints

import apsw

import scrubjay
from scrubjay import Memory, errors
from scrubjay.cli.commands import COMMANDS
from scrubjay.home import Home
from scrubjay.hub import wire
from scrubjay.hub.app import METHODS
from scrubjay.hub.database import open_database
from scrubjay.hub.tokens import Tokens
from scrubjay.hub.wire import Member
from scrubjay.opencode.commands import COMMANDS as SLASH_COMMANDS
from scrubjay.operations import ALIASES, OPERATIONS
from scrubjay.operations.operation import lean
from scrubjay.record import KNOWLEDGE_KINDS, OTHER_NAMES
from scrubjay.settings import VARIABLES
from scrubjay.settings.keys import KNOWN
from scrubjay.sharing.content import Content
from scrubjay.worker.app import PUBLIC

TESTS = Path(__file__).resolve().parents[1] / "tests"
LIBRARY = TESTS.parent / "docs" / "library.md"
PACKAGE = Path(scrubjay.__file__).parent
OTHER_VARIABLES = "HOME", "SERVER_TOKEN", "HUB_DATABASE", "PROJECT", "PROJECT_NAME", "SESSION_ID", "WORKER_URL"
SURFACE = TESTS / "promises" / "surface.txt"


def python_names() -> Iterator[str]:
    yield from (f"python {name}" for name in scrubjay.__all__)
    for name, row in re.findall(r"^\| `(\w+)` \| (.*) \|$", LIBRARY.read_text("utf-8"), re.MULTILINE):
        public = getattr(scrubjay, name)
        has = {*dir(public), *(each.name for each in (fields(public) if is_dataclass(public) else ()))}
        yield from (f"python {name}.{each}" for each in re.findall(r"`(\w+)`", row) if each in has)
    for name, method in inspect.getmembers(Memory):
        if not name.startswith("_") and callable(method):
            yield f"python Memory.{name}"
            yield from (f"python Memory.{name} gives {each}" for each in fields_of(method.__annotations__["return"]))
            for at, each in enumerate(inspect.signature(method).parameters.values()):
                where = f" at {at}" if each.kind is each.POSITIONAL_OR_KEYWORD else ""
                if each.name != "self":
                    yield f"python Memory.{name} {each.name}{where}" + " optional" * (each.default is not each.empty)


def fields_of(form: Any) -> Iterator[str]:
    """Of a result, and of what is in that. The public classes promise only some of theirs."""
    for inner in get_args(form):
        yield from fields_of(inner)
    if isinstance(form, type) and is_dataclass(form) and form.__name__ not in (*scrubjay.__all__, "Draft"):
        for name, hint in get_type_hints(form).items():
            yield from (name, *(f"{name}.{inner}" for inner in fields_of(hint)))


def surface() -> Iterator[str]:
    yield from python_names()
    for name, command in COMMANDS.items():
        yield f"command {name}"
        for names, details in command.options:
            yield from (f"command {name} {each}" for each in (*names, *details.get("choices", ())))
    for name, operation in (OPERATIONS | ALIASES).items():
        yield f"operation {name}" + " tool" * bool(operation.for_model)
        yield from (
            f"operation {name} replies {each}" for each in re.findall(r"\w+", operation.reply) if name in OPERATIONS
        )
        schema = operation.arguments.model_json_schema()
        for argument, part in schema["properties"].items() if name in OPERATIONS else ():
            optional = " optional" * (argument not in schema.get("required", ()))
            yield f"operation {name} {argument} {lean(part, schema).get('type', 'any')}{optional}"
    yield from (f"argument {other}" for others in OTHER_NAMES.values() for other in others)
    yield from (f"setting {key}" for key in KNOWN.values())
    yield from (f"variable {name}" for name in VARIABLES)
    source = "".join(path.read_text("utf-8") for end in ("py", "js") for path in PACKAGE.rglob(f"*.{end}"))
    yield from (f"variable SCRUBJAY_{name}" for name in OTHER_VARIABLES if re.search(rf"SCRUBJAY_{name}\b", source))
    yield from (f"error {each.code}" for each in vars(errors).values() if hasattr(each, "code"))
    for message in (each for each in vars(wire).values() if isinstance(each, type) and issubclass(each, wire.Message)):
        yield from (f"hub {message.__name__} {name}" for name in message.model_fields)
    yield from (f"hub content {name}" for name in Content.model_fields)
    yield from (f"slash {name}" for name in SLASH_COMMANDS)
    yield from (f"route {method} {path}" for path, (method, _) in PUBLIC.items())
    yield from (f"hub {method} {path}" for path, method in METHODS.items())


def pinned() -> set[str]:
    return set(SURFACE.read_text("utf-8").splitlines()) if SURFACE.exists() else set()


def fill(memory: Memory, history: Path) -> None:
    """With every kind of record, in every state."""
    shop: dict[str, Any] = {"project": "shop"}
    said = {
        "user": "Use pnpm, never npm. Let's go with SQLite instead of Postgres, since there is one machine.",
        "tool": "$ pnpm test\n3 passed",
        "assistant": "The cause was an expired certificate. I renewed it.",
        "commit": "Renew the certificate",
    }
    when = {"session": "s1", "time": "2026-03-04T10:00:00Z", **shop}
    history.write_text("\n".join(json.dumps({"id": role, "role": role, "text": said[role], **when}) for role in said))
    memory.import_from("jsonl", history)
    memory.catch_up()
    memory.review(approve=[each.id for each in memory.review()])
    notes = [memory.save(f"Walnut {kind}, 核桃.", kind=kind, files=["nut.py"], **shop).id for kind in KNOWLEDGE_KINDS]
    memory.link(notes[1], "solves", notes[2], weight=0.5)
    memory.pin([memory.update(notes[3], text="Walnuts are brown.").id])
    memory.forget([memory.save("Pecans are in the trash.", **shop).id])
    memory.forget([memory.save("This is erased.", **shop).id], hard=True)
    memory.save("Answer briefly.", kind="preference", scope="user", **shop)
    memory.fact_add("Checkout", "uses", "Stripe", since=date(2023, 1, 9), until=date(2024, 6, 1), **shop)
    memory.diary_write("Moved the cron jobs.", agent="build", **shop)
    memory.thread_append(memory.thread_create("Design", **shop).record.id, [{"role": "user", "text": "Why blue?"}])
    memory.skill_save("Run tag.sh.", name="cut-release", description="To release.", files={"tag.sh": "git tag"}, **shop)
    memory.skill_activate("cut-release", **shop)
    memory.server_save("tracker", command="tracker --stdio", env=["TRACKER_KEY"], **shop)
    memory.session_note("It may be the clock.", session=memory.session_start("Flaky", **shop).session or "", **shop)
    memory.sandbox_exec("total = 42", session="sums", **shop)
    memory.sandbox_checkpoint(session="sums", **shop)
    memory.share_always(["decision"], **shop)
    memory.project_rename(memory.save("Owls hoot.", project="weblog").project or "", "blog")
    memory.off(session="s2")


def write_samples(folder: Path) -> None:
    sys.path.append(str(TESTS))
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as name:
        scratch, hub = Path(name).resolve(), Path(name, "hub.db")
        with (
            closing(open_database(str(hub))) as database,
            import_module("hub.processes").Replica(str(hub), scratch / "log") as replica,
        ):
            os.environ.update(SCRUBJAY_SERVER_URL=replica.url, SCRUBJAY_SANDBOX_ENABLED="true")
            for member in "bob", "ada":
                os.environ["SCRUBJAY_SERVER_TOKEN"] = Tokens(database).add(Member(name=member))
                with Memory.open(scratch / member) as memory:
                    if member == "bob":
                        memory.share(
                            [memory.save("Sign every tag.", kind=kind, project="shop").id for kind in ("rule", "fact")]
                        )
                    else:
                        fill(memory, scratch / "history.jsonl")
                    memory.sync()
                    memory.catch_up()
        with closing(apsw.Connection(str(Home(scratch / "ada").database))) as db:
            db.execute("update record set source_file = '/home/ada/history.jsonl' where source_file is not null")
        with Memory.open(scratch / "ada") as memory:
            memory.export(folder / "export.jsonl")
        shutil.copy(scratch / "history.jsonl", folder)
        shutil.copy(Home(scratch / "ada").off, folder)
        for path in Home(scratch / "ada").database, hub:
            with closing(apsw.Connection(str(path))) as db:
                db.execute("vacuum into ?", [str(folder / path.name)])


if __name__ == "__main__":
    if sys.argv[1:]:
        write_samples(Path(sys.argv[1]))
    else:
        SURFACE.write_text("".join(f"{line}\n" for line in sorted({*pinned(), *surface()})), "utf-8", newline="\n")
