"""Commands for a hub's members, and for whoever runs it."""

import json
import os
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrubjay.cli.local import for_a_person, open_memory
from scrubjay.cli.output import Cell, Row, counted, local_time, print_json, remark, table, warn
from scrubjay.errors import BadInput
from scrubjay.home import Home

if TYPE_CHECKING:
    from scrubjay.hub.database import Database
    from scrubjay.hub.tokens import Token
    from scrubjay.hub.wire import Member
    from scrubjay.store.sharing import Choice

DATABASE_VARIABLE = "SCRUBJAY_HUB_DATABASE"
PORT, REQUESTS_A_MINUTE = 41778, 600
WHOM = {"team": "the team", "personal": "your own machines"}


def share(ids: list[str], personal: bool) -> None:
    """Share records with the team, or with your own machines."""
    with open_memory() as memory:
        records, has_hub = memory.share(ids, personal=personal), memory.status().hub
    for space, whom in WHOM.items():
        if count := sum(each.shared == space for each in records):
            print(f"Marked {counted(count, 'record')} for {whom}.")
    if not has_hub:
        remark("Nothing leaves until serverUrl is set.")


def share_always(kinds: list[Any], as_json: bool, **how: Any) -> None:
    """Share every record of some kinds. With none named, list what is shared in that way."""
    with open_memory() as memory:
        if kinds or any(how[name] for name in ("personal", "everywhere", "remove")):
            remark(f"Marked {counted(memory.share_always(kinds, **how).shared, 'record')}.")
        print_choices(memory.share_list(), as_json)


def print_choices(choices: "list[Choice]", as_json: bool) -> None:
    rows: list[Row] = [
        [Cell(each.project or "(all)", "cyan"), WHOM[each.space], ", ".join(each.kinds)] for each in choices
    ]
    if as_json:
        print_json(choices)
    elif rows:
        table(["Project", "With", "Kinds"], rows)
    else:
        remark("Nothing is shared by itself. Try `scrubjay share-always decision`.")


def sync(as_json: bool) -> None:
    """Pull from the hub and push to it, now."""
    from rich.console import Console

    with open_memory(scans=True) as memory, Console(stderr=True).status("Syncing") as spinner:
        done = memory.sync(
            progress=lambda so_far: spinner.update(f"Syncing: {so_far.pulled:,} in, {so_far.pushed:,} out")
        )
    if as_json:
        print_json(done)
    else:
        print(f"Pulled {counted(done.pulled, 'change')}, and pushed {done.pushed:,}.")
    for problem in done.problems:
        warn(problem)
    sys.exit(1 if done.problems else 0)


def serve(host: str, port: int, database: str | None, rate: int) -> None:
    """Run a hub in the foreground."""
    from scrubjay.hub import server

    if rate < 1:
        raise BadInput("--rate should be at least 1.")
    with closing(opened(database)) as opened_database:
        server.serve(opened_database, host, port, rate)


def token(action: str, name: str | None, database: str | None, as_json: bool, **rights: Any) -> None:
    """Add, list or revoke a hub's tokens."""
    from scrubjay.hub.tokens import Tokens

    if (action == "list") != (name is None) or (action != "add" and any(rights.values())):
        raise BadInput(
            "Use `scrubjay token add NAME [OPTIONS]`, `scrubjay token revoke NAME` or `scrubjay token list`."
        )
    for_a_person("manage a hub's tokens")
    with closing(opened(database)) as opened_database:
        tokens = Tokens(opened_database)
        if action == "add":
            secret = tokens.add(member_of(name or "", **rights))
            remark("This token is shown only once. Its holder puts it in SCRUBJAY_SERVER_TOKEN, or in hub.key:")
            print(json.dumps({"token": secret}) if as_json else secret)
        elif action == "revoke":
            print(f"Revoked {counted(tokens.revoke(name or ''), 'token')}.")
        else:
            print_tokens(tokens.listed(), as_json)


def member_of(name: str, projects: list[str], admin: bool, read_only: bool) -> "Member":
    from pydantic import ValidationError

    from scrubjay.hub.wire import Member
    from scrubjay.repository.checkout import plain_remote

    if admin and read_only:
        raise BadInput("An admin changes records, so give --admin or --read-only, not both.")
    named = [each.strip() for given in projects for each in given.split(",")]
    limits = [plain_remote(each, Path.cwd()) if ":" in each else each.lower().removesuffix(".git") for each in named]
    try:
        return Member.model_validate({"name": name, "admin": admin, "read_only": read_only, "projects": limits})
    except ValidationError as error:
        raise BadInput("A name has up to 64 letters, digits and . @ + - in it, and no --project is empty.") from error


def print_tokens(tokens: "list[Token]", as_json: bool) -> None:
    rows: list[Row] = []
    for each in tokens:
        member = each.member
        rights = "revoked" if each.revoked_at else "admin" if member.admin else "read" if member.read_only else "write"
        rows.append(
            [
                Cell(member.name, "cyan"),
                each.id,
                local_time(each.created_at),
                rights,
                ", ".join(member.projects) or "all",
            ]
        )
    if as_json:
        print_json(
            [
                {"id": each.id, **dict(each.member), "created_at": each.created_at, "revoked_at": each.revoked_at}
                for each in tokens
            ]
        )
    elif rows:
        table(["Name", "Id", "Made", "Rights", "Projects"], rows)
    else:
        remark("There are no tokens. Add one with `scrubjay token add NAME`.")


def opened(address: str | None) -> "Database":
    from scrubjay.hub.database import open_database

    if not (address := address or os.environ.get(DATABASE_VARIABLE)):
        (home := Home()).create()
        address = str(home.hub_database)
    return open_database(address)
