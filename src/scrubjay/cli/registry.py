from collections.abc import Callable
from pathlib import Path
from typing import Any

from scrubjay import fence
from scrubjay.cli.local import open_memory
from scrubjay.cli.output import Cell, harmless, print_json, remark, table, warn
from scrubjay.errors import BadInput
from scrubjay.record import Record, Scope

RESTART = "Restart OpenCode for it to take effect."


def skills(action: str, name: str | None, scope: Scope | None, project: str | None, as_json: bool) -> None:
    """List the saved skills, add one from its folder, or activate one for OpenCode."""
    with open_memory() as memory:
        if action == "add":
            folder = Path(needed(name, "skills add FOLDER"))
            folder = folder.parent if folder.name == "SKILL.md" else folder
            skill = memory.skill_save(path=folder, scope=scope or "project", project=project)
            for path in skill.left_out:
                warn(f"{path} is left out, since it is a link, is not text, is too long or has an odd name.")
            for path in skill.blanked:
                warn(f"A secret, or private text, was blanked in {path}.")
            show([skill.record], "", as_json)
        elif action == "list":
            show(
                memory.skill_list(scope=scope, project=project),
                "There are no skills. Add one with `skills add FOLDER`.",
                as_json,
            )
        elif action == "show":
            skill = memory.skill_get(needed(name, "skills show NAME"), scope=scope, project=project)
            if as_json:
                print_json(skill)
            else:
                print(
                    harmless(
                        "".join([skill.record.text, *(f"\n\n--- {each.name}\n{each.text}" for each in skill.files)])
                    )
                )
        else:
            change(
                action,
                needed(name, f"skills {action} NAME"),
                memory.skill_activate,
                memory.skill_delete,
                scope=scope,
                project=project,
            )


def servers(action: str, name: str | None, scope: Scope | None, project: str | None, as_json: bool) -> None:
    """List the saved MCP servers, import a config's, or activate one for OpenCode."""
    with open_memory() as memory:
        if action == "import":
            done = memory.server_import(
                path=needed(name, "servers import FILE"), scope=scope or "project", project=project
            )
            show(done.records, "None was saved.", as_json)
            if done.problems:
                raise BadInput(f"Left out: {' '.join(done.problems)}")
        elif action == "list":
            show(
                memory.server_list(scope=scope, project=project),
                "There are no servers. Try `servers import FILE`.",
                as_json,
            )
        elif action == "show":
            show([memory.server_get(needed(name, "servers show NAME"), scope=scope, project=project)], "", as_json)
        else:
            change(
                action,
                needed(name, f"servers {action} NAME"),
                memory.server_activate,
                memory.server_delete,
                scope=scope,
                project=project,
            )


def change(
    action: str, name: str, activate: Callable[..., Record], delete: Callable[..., Any], **where: object
) -> None:
    if action == "delete":
        print(f"In the trash for 7 days. `scrubjay restore {delete(name, **where).ids[0]}` brings it back.")
    else:
        show([activate(name, active=action == "activate", **where)], "")
        print(RESTART)


def needed(name: str | None, usage: str) -> str:
    if not name:
        raise BadInput(f"Say which, as in `scrubjay {usage}`.")
    return name


def show(records: list[Record], otherwise: str, as_json: bool = False) -> None:
    rows = [
        [
            Cell(each.name or "", "cyan"),
            each.scope,
            "active" if each.activated_at else "not active",
            each.author or each.origin,
            fence.preview(each.title or "", 200) if each.kind == "skill" else each.text,
        ]
        for each in records
    ]
    if as_json:
        print_json(records)
    elif rows:
        table(["Name", "Scope", "In OpenCode", "Saved by", "What it is"], rows)
    else:
        remark(otherwise)
