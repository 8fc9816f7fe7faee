"""What a person types or pipes in."""

import json
import sys

from scrubjay.errors import BadInput, TooLarge

MAX_BYTES = 1_000_000


def confirmed(question: str, default: bool) -> bool:
    try:
        answer = input(f"{question} [{'Y/n' if default else 'y/N'}] ").strip().lower()
    except EOFError:
        print()
        return False
    return answer in ("y", "yes") if answer else default


def piped() -> str:
    if len(raw := sys.stdin.buffer.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise TooLarge(f"Standard input is over the limit of {MAX_BYTES:,} bytes. For a file, use `scrubjay import`.")
    try:
        return raw.decode(json.detect_encoding(raw)).replace("\r\n", "\n").strip()
    except UnicodeDecodeError as error:
        raise BadInput(f"Standard input is not Unicode text ({error.reason}). Send it as UTF-8.") from error


def edited(text: str) -> str | None:
    """None if the editor was left with nothing changed."""
    import click

    try:
        new = click.edit(text, extension=".md")
    except click.ClickException as error:
        raise BadInput(f"{error.message}. Set EDITOR to a program that edits text.") from error
    return None if new is None or new.strip() == text else new.strip()
