"""From messages to records: the same for a turn under way and for a session from long ago."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from scrubjay.capture import runs
from scrubjay.capture.fixes import find_fix
from scrubjay.capture.intake import is_all_private, take_in
from scrubjay.capture.messages import Message, Text
from scrubjay.capture.verdict import without_verdict
from scrubjay.privacy import Clean, Door, key_of
from scrubjay.record import Draft, from_millis
from scrubjay.repository import Place
from scrubjay.repository.head import Head, head_of
from scrubjay.store import Store


@dataclass(frozen=True)
class Scribe:
    source: str
    session: str
    place: Place
    directory: Path
    door: Door
    file: str | None = None

    def keeps(self, store: Store, prompt: Message) -> bool:
        """Whether any of this prompt's turn is to be kept."""
        return not is_private_turn(prompt) and not store.records.is_erased(key_of(self.source, f"{prompt.id}:0"))

    def parts(self, message: Message, turn: str, over: bool) -> Iterator[Clean]:
        """Until the turn is over, only those that are finished."""
        for position, part in enumerate(message.parts):
            if (part.done or message.done or over) and (fields := self._fields(message, part)):
                ref = f"{message.id}:{position}"
                draft = Draft(
                    source=self.source,
                    source_file=self.file,
                    session=self.session,
                    turn=turn,
                    ref=ref,
                    happened_at=from_millis(message.time),
                    **(self._position(message) if fields["kind"] != "run" else {}),
                    **fields,
                )
                yield from take_in(self.door, draft, self.source, ref)

    def fixes(self, run: Draft, earlier: Sequence[Draft]) -> list[Clean]:
        fix = find_fix(run, earlier)
        return [self.door.admit(fix, "fix", *fix.data.values())] if fix else []

    @cached_property
    def head(self) -> Head | None:
        return head_of(self.place.top)

    def _position(self, message: Message) -> dict[str, Any]:
        return self.head.at(message.time / 1000)._asdict() if self.head else {}

    def _fields(self, message: Message, part: Text | runs.Call) -> dict[str, Any] | None:
        if message.agent == runs.READER:
            return None
        if isinstance(part, Text) and message.role == "user":
            origin = "agent" if message.templated or message.delegated else "user"
            return {"kind": "prompt", "origin": origin, "text": part.text, "files": self._files(message.files)}
        if isinstance(part, Text):
            return (
                {"kind": "reply", "origin": "agent", "text": without_verdict(part.text)}
                if message.role == "assistant"
                else None
            )
        if not runs.is_kept(part, self.door.settings):
            return None
        if part.tool == "subagent":
            part = replace(part, output=without_verdict(part.output))
        return {
            "kind": "run",
            "origin": "web" if part.tool in runs.FROM_WEB else "tool",
            "text": runs.describe(part, self.door),
            "files": self._files(part.files),
            "data": part.data(self.door).model_dump(exclude_defaults=True),
        }

    def _files(self, files: Sequence[str]) -> tuple[str, ...]:
        return tuple(self.place.relative(file, self.directory) for file in files)


def listen(door: Door, message: Message) -> None:
    """Everything that the model saw can be echoed, even what is not kept, such as a file that it read."""
    door.scrub(message.aside)
    for part in message.parts:
        if part.done and isinstance(part, Text):
            door.scrub(part.text, typed=message.role == "user")
        elif part.done and isinstance(part, runs.Call):
            runs.scrubbed_arguments(part, door)
            door.scrub(part.output, env_file=part.touches_env_file)
            if part.touches_secret_file and door.settings.secret_detection_enabled:
                door.watch(part.output)


def is_private_turn(prompt: Message | None) -> bool:
    if prompt is None or prompt.role != "user":
        return False
    return prompt.own_command or is_all_private("\n".join(part.text for part in prompt.parts if isinstance(part, Text)))
