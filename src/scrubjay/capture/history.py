"""Imports sessions that are over, a message at a time."""

from collections import deque
from collections.abc import Callable, Iterable

from scrubjay.capture.fixes import LOOK_BACK
from scrubjay.capture.loader import Loader
from scrubjay.capture.messages import Message, Transcript
from scrubjay.capture.scribe import Scribe, listen
from scrubjay.errors import BadInput, Unreadable
from scrubjay.privacy import Door
from scrubjay.record import Draft
from scrubjay.repository import Place

Placed = tuple[Transcript, Place]
Skips = Callable[[Transcript, Message], bool]


def import_sessions(loader: Loader, sessions: Iterable[Placed], skips: Skips = lambda *_: False) -> None:
    """`skips` is asked about the prompt of each turn."""
    for transcript, place in sessions:
        name = f"session/{transcript.source}/{transcript.turns}{transcript.session}"
        if loader.is_off(place, transcript.session):
            continue
        if loader.store.marks.get(name) == transcript.mark:
            loader.result.unchanged += 1
            continue
        faults = len(loader.result.problems)
        try:
            import_session(loader, transcript, place, skips)
        # One session that cannot be read must not cost the others.
        except (BadInput, Unreadable) as error:
            loader.result.problems.append(f"Session {transcript.session}: {error}")
        if len(loader.result.problems) == faults:
            loader.mark(name, transcript.mark)


def import_session(loader: Loader, transcript: Transcript, place: Place, skips: Skips) -> None:
    door, session = Door(loader.settings), transcript.session
    file = door.name(str(transcript.file.resolve())) if transcript.file else None
    scribe = Scribe(transcript.source, session, place, transcript.directory, door, file)
    pauses, runs = loader.off.pauses(place), deque[Draft](maxlen=LOOK_BACK)
    prompt: Message | None = None
    is_kept = False
    for message in transcript.messages:
        listen(door, message)
        if (message.role == "user" and not message.delegated) or prompt is None:
            prompt, is_kept = message, scribe.keeps(loader.store, message) and not skips(transcript, message)
        if message.copied or not is_kept or pauses.cover(session, prompt.time, message.time):
            continue
        for clean in scribe.parts(message, f"{transcript.turns}{prompt.id}", over=False):
            fixes = scribe.fixes(clean.draft, list(runs)) if clean.draft.kind == "run" else []
            runs.extend([clean.draft] if clean.draft.kind == "run" else [])
            loader.add(place.project, [clean, *fixes])
