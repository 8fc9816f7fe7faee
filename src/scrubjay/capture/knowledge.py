"""Draws knowledge from a finished turn. It reads what was stored, so all of it has passed the door."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scrubjay.capture.filling import filled
from scrubjay.capture.guards import guards_in
from scrubjay.capture.intake import drawn, rules_in, whence
from scrubjay.capture.noticing import Notice, in_prompt, in_reply
from scrubjay.capture.retraction import take_back
from scrubjay.capture.runs import EDITING
from scrubjay.privacy import Clean, Door
from scrubjay.record import STANDING_KINDS, Draft, Record
from scrubjay.search.sameness import says_the_same
from scrubjay.store import Filter, Project, Store

MAX_RULES_COMPARED = 500


@dataclass(frozen=True)
class Noticer:
    store: Store
    project: Project
    door: Door
    top: Path | None = None
    """Only for a turn that has just ended, whose files are still as it left them."""

    def notice(self, record: Record) -> list[str]:
        """Takes any record of a turn, or a saved note. Returns the ids of what may correct something earlier."""
        if record.kind not in ("prompt", "reply"):
            self._add(guards_in(self.store, self.project, self.door, record, []))
            return [record.id]
        turn = self.store.sessions.turn_of(self.project, record)
        prompts = [each for each in turn if each.kind == "prompt" and each.origin == "user" and each.text]
        for prompt in prompts:
            self._in_prompt(prompt, turn)
        found = self._add(self._in_reply(turn, prompts[0].text if prompts else ""))
        if reply := next((each for each in reversed(turn) if each.kind == "reply"), None):
            take_back(self.store, self.project, reply)
        # A prompt belongs to its project, so only a note from it can correct what holds in all.
        personal = [each for prompt in prompts for each in self.store.sessions.children(prompt.id)]
        personal = [each for each in personal if each.scope == "user" and each.status == "active"]
        return [each.id for each in (*prompts, *personal, *(note.draft for note in found))]

    def _add(self, notes: Iterator[Clean] | Sequence[Clean]) -> list[Clean]:
        return self.store.records.add(self.project, notes)

    def _in_prompt(self, prompt: Record, turn: list[Record]) -> None:
        self._add(rules_in(self.door, prompt))
        rules = [each for each in self.store.sessions.children(prompt.id) if each.origin == "user"]
        makes_rules = self.door.settings.keyword_save_enabled
        guards = list(guards_in(self.store, self.project, self.door, prompt, rules)) if makes_rules else []
        taken = [*(rule.text for rule in rules), *(guard.draft.text for guard in guards)]
        notices = in_prompt(prompt.text, self.store.sessions.reply_before(self.project, prompt))
        notes = [
            self.door.admit(self._note(notice, prompt, turn), "notice", *whence(prompt), str(number))
            for number, notice in enumerate(notices)
            if not any(overlap(text, notice.text) for text in taken)
            and (notice.kind != "preference" or self._may_propose(notice))
        ]
        self._add([*guards, *notes])

    def _may_propose(self, notice: Notice) -> bool:
        return self.door.settings.keyword_save_enabled and not was_put_before(self.store, self.project, notice.text)

    def _in_reply(self, turn: list[Record], prompt: str) -> Iterator[Clean]:
        if reply := next((each for each in reversed(turn) if each.kind == "reply"), None):
            runs = [each for each in turn if each.kind == "run"]
            tools = {run.data.get("tool") for run in runs}
            # Where no run was kept, that may be a setting's doing, or an import's.
            has_acted = not tools <= {"read", "glob", "grep", "list"} if runs else None
            for number, notice in enumerate(in_reply(reply.text, prompt, has_acted)):
                yield self.door.admit(self._note(notice, reply, turn), "notice", *whence(reply), str(number))

    def _note(self, notice: Notice, source: Record, turn: list[Record]) -> Draft:
        by_user = source.kind == "prompt" and not notice.accepted
        data = {name: getattr(notice, name) for name in ("reason", "rejected", "accepted")}
        last = next(each for each in reversed(turn) if each.kind != "run")
        fields: dict[str, Any] = {
            "kind": "fact" if notice.kind == "correction" else notice.kind,
            "status": "proposed" if notice.kind == "preference" else "active",
            "data": {"by": "user" if by_user else "agent"} | {name: value for name, value in data.items() if value},
            # The agent may have made a branch for the work.
            "branch": last.branch,
            "revision": last.revision,
        }
        note = drawn(source, text=notice.text, origin="inferred", **fields)
        used = list(dict.fromkeys(file for each in turn for file in each.files))
        edits = (run for run in turn if run.data.get("tool") in EDITING and not run.data.get("failed"))
        edited = list(dict.fromkeys(file for run in edits for file in run.files))
        return filled(note, self.top, used, edited if notice.kind in ("decision", "fix", "change") else ())


def was_put_before(store: Store, project: Project, text: str) -> bool:
    """Nobody is asked twice about one preference, nor about one that already holds."""
    proposals, records = store.proposals, store.records
    put = records.get([*proposals.ids("rejected", project), *proposals.ids("proposed", project)])
    held = records.newest(Filter(project, STANDING_KINDS, by_user=True), MAX_RULES_COMPARED)
    return any(says_the_same(text, each.text) for each in (*put, *held) if not each.valid_until)


def overlap(one: str, other: str) -> bool:
    return one.rstrip(".!") in other or other.rstrip(".!") in one
