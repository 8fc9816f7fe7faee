"""The lines of a Claude Code transcript, and whose words each one holds."""

import re
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from scrubjay.capture.agents.threads import StrPath, Time, millis, text_in
from scrubjay.capture.messages import Message, Text

# Context that the program puts before or after what was typed. Within a sentence, such a tag is the user's own.
CONTEXT = "system-reminder|ide_[a-z_]+|[a-z-]+-hook|local-command-caveat"
OPENING = re.compile(rf"\s*<({CONTEXT})>")
CLOSING = re.compile(rf"^<({CONTEXT})>", re.MULTILINE)
NOT_TYPED = re.compile(
    r"<(?:local-command-|bash-|task-notification|agent-notification|teammate-message|cross-session-message"
    r"|channel\s|tick>|user-memory-input|fork-boilerplate)"
    r"|\[Request interrupted by user|Caveat: The messages below were generated|Stop hook feedback:"
)
SUMMARY = "This session is being continued from a previous conversation"
COMMAND_NAME = re.compile(r"<command-name>/?([^<]*)</command-name>")
# The model's name on a line that no model wrote, such as an API error.
NO_MODEL = "<synthetic>"


class Block(BaseModel):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = None


class Body(BaseModel):
    content: list[Block] | str
    model: str | None = None

    @property
    def blocks(self) -> list[Block]:
        return [Block(type="text", text=self.content)] if isinstance(self.content, str) else self.content


class Line(BaseModel):
    """Any line that is a link in the conversation's chain."""

    model_config = ConfigDict(alias_generator=to_camel)

    uuid: str = Field(min_length=1)
    parent_uuid: str | None = None
    is_sidechain: bool | None = None


class Dated(Line):
    timestamp: Time
    session_id: str | None = None
    cwd: StrPath | None = None
    version: str | None = None

    @property
    def time(self) -> int:
        return millis(self.timestamp)


class Assistant(Dated):
    message: Body


class User(Dated):
    message: Body
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    origin: Any = None

    def said(self) -> Message:
        blocks = self.message.blocks
        texts = [block.text for block in blocks if block.type == "text"]
        if self.is_compact_summary or "".join(texts[:1]).startswith(SUMMARY):
            return Message(self.uuid, self.time, "summary")
        if self.is_meta or not is_human(self.origin) or any(block.type == "tool_result" for block in blocks):
            return Message(self.uuid, self.time, "other", aside="\n".join(texts))
        return prompt_from(self, texts, attached=len(texts) < len(blocks))


class Attachment(Dated):
    attachment: dict[str, Any]

    def said(self) -> Message:
        """What is typed while the agent works is written only as an attachment."""
        given = self.attachment
        queued = given.get("type") == "queued_command" and given.get("commandMode") in (None, "prompt")
        if queued and is_human(given.get("origin")) and not given.get("isMeta"):
            prompt = given.get("prompt")
            return prompt_from(self, [text_in(each) for each in (prompt if isinstance(prompt, list) else [prompt])])
        return Message(self.uuid, self.time, "other", aside=seen_in(given))


class Queued(Dated):
    """Version 2.0 has only this of what is typed while the agent works. It may never have been sent."""

    uuid: str = "queued"
    content: Any = None

    def said(self) -> Message:
        return Message(f"{self.session_id}/{self.time}", self.time, "other", aside=text_in(self.content))


SHAPES: dict[str, type[Dated]] = {"user": User, "assistant": Assistant, "attachment": Attachment}


def shape(data: dict[str, Any]) -> Line | None:
    if data.get("type") == "queue-operation" and data.get("operation") == "enqueue" and "timestamp" in data:
        return Queued.model_validate(data)
    if known := SHAPES.get(str(data.get("type"))):
        return known.model_validate(data) if "uuid" in data or known is not Attachment else None
    uuid, parent = data.get("uuid"), data.get("parentUuid")
    linked = uuid and isinstance(uuid, str) and isinstance(parent, str)
    return Line.model_validate({"uuid": uuid, "parentUuid": parent}) if linked else None


def is_human(origin: object) -> bool:
    return not isinstance(origin, dict) or origin.get("kind") == "human"


def seen_in(attachment: object) -> str:
    """A mentioned file, a selection, a hook's output and so on each have their text at some depth."""
    if not isinstance(attachment, dict):
        return "\n".join(map(seen_in, attachment)) if isinstance(attachment, list) else text_in(attachment)
    keys = ("content", "file", "files", "snippet", "stdout", "prompt", "text")
    return "\n".join(filter(None, (seen_in(attachment.get(key)) for key in keys)))


def prompt_from(line: Dated, texts: list[str], attached: bool = False) -> Message:
    pieces = [split_context(text) for text in texts]
    typed = "\n".join(words for words, _ in pieces if words)
    aside = "\n".join(context for _, context in pieces if context)
    if typed.startswith("<command-") and (name := COMMAND_NAME.search(typed)):
        arguments = typed.partition("<command-args>")[2].rpartition("</command-args>")[0]
        command = f"/{name[1]} {arguments}".strip()
        # A built-in command, such as /model, has its name first, and asks nothing of the model.
        if typed.startswith("<command-name>"):
            return Message(line.uuid, line.time, "other", aside=command)
        return Message(line.uuid, line.time, "user", [Text(command)], aside=aside, templated=True)
    if typed or attached:
        return Message(line.uuid, line.time, "user", [Text(typed)] if typed else [], aside=aside)
    return Message(line.uuid, line.time, "other", aside=aside)


def split_context(text: str) -> tuple[str, str]:
    """What was typed, and what was put around it."""
    start, end = 0, len(text)
    while (tag := OPENING.match(text, start)) and (close := text.find(f"</{tag[1]}>", tag.end())) >= 0:
        start = close + len(f"</{tag[1]}>")
    if (tag := CLOSING.search(text, start)) and text.rstrip().endswith(f"</{tag[1]}>"):
        end = tag.start()
    typed = text[start:end].strip()
    return ("", text) if NOT_TYPED.match(typed) else (typed, (text[:start] + text[end:]).strip())
