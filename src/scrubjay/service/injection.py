"""What is added to a session in OpenCode: to a prompt, to a tool's result, and to a summary."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from scrubjay import fence
from scrubjay.capture.opencode.database import Address, open_session
from scrubjay.capture.opencode.ledger import lineage_of
from scrubjay.capture.opencode.transcript import Reader, Session
from scrubjay.memory.finding import MAX_QUERY_CHARS
from scrubjay.recall import action, work
from scrubjay.recall.context import Context
from scrubjay.recall.currency import Currency
from scrubjay.recall.sight import Sight, last_recall, look
from scrubjay.repository import Place
from scrubjay.service.callers import Callers
from scrubjay.store.traces import Trace

# For git, of the half second that a hook has.
HOOK_SECONDS = 0.25


class Prompted(NamedTuple):
    context: Context
    project: str
    noted: list[str] | None
    """The files that have notes."""


class Injection(Callers):
    def prepare(self, directory: Path) -> None:
        """Load a project's index, and its history, before its first prompt has to wait for it."""
        self._currency(place := self._place(None, directory)).inquiry.prepare()
        with self._searcher.corpus(place.project):
            pass

    def project_at(self, directory: Path) -> str:
        return self._place(None, directory).project.name

    def for_prompt(self, address: Address, prompt: str, carried: Mapping[str, str]) -> Prompted:
        place, context = self._place(None, address.directory), Context()
        if not self._settings().injects:
            return Prompted(context, place.project.name, [])
        currency = self._currency(place, HOOK_SECONDS)
        if sight := self._sight(address, place, carried):
            context = self._briefing_due(place, sight, currency)
            context += self._asking(address)._recall(place, prompt, sight.view.showing(context.text), currency)
        noted = action.noted_names(self._store, place.project, currency.inquiry.names_now())
        return Prompted(context, place.project.name, noted)

    def for_files(
        self, address: Address, files: Sequence[str], carried: Mapping[str, str], given: Sequence[str]
    ) -> Context:
        """`given` has ridden on results that OpenCode may not have stored yet."""
        settings, place = self._settings(), self._place(None, address.directory)
        paths = [place.relative(file, address.directory) for file in files] if settings.injects else []
        currency = self._currency(place, HOOK_SECONDS)
        # Most files have no note, and then the session is not looked at.
        records = action.attached(self._store, place.project, paths, settings, currency.inquiry.names_now())
        if not records or (sight := self._sight(address, place, carried, given)) is None:
            return Context()
        context = action.notes(currency.marked(records), action.ON_FILES, sight.view, settings)
        return self._at_action(address, place, context, "Spoke: a file that the agent used has notes.")

    def for_failure(
        self, address: Address, command: str, output: str, carried: Mapping[str, str], given: Sequence[str]
    ) -> Context:
        settings, place = self._settings(), self._place(None, address.directory)
        if not settings.injects or (sight := self._sight(address, place, carried, given)) is None:
            return Context()
        door = self._asking(address)._door()
        recaller = self._recaller(place, sight.view, self._currency(place, HOOK_SECONDS))
        context = action.for_failure(recaller, *(door.scrub_ends(text, MAX_QUERY_CHARS) for text in (command, output)))
        return self._at_action(address, place, context, "Spoke: a command failed as one had before.")

    def before_compaction(self, address: Address) -> None:
        """What the session keeps on the side must not depend on its summary."""
        for opened in self._store.working.sessions():
            if opened.name == address.session:
                self._commit(self._state(self._existing(opened.project or ""), opened).notes)
        self._sandboxes.save(0)

    def after_compaction(self, address: Address, summarised_to: str | None) -> Context:
        """The briefing, what the turn under way had been given, and the state of the work."""
        if not self._settings().injects:
            return Context()
        place = self._place(None, address.directory)
        with open_session(address) as (reader, session):
            if self._is_off_in(reader, session, place):
                return Context()
            sight, entries = look(reader, session, {}, summarised_to), last_recall(reader, session)
            messages = list(filter(None, map(reader.message, list(reader.timeline(session))[-work.MESSAGES :])))
        briefing = self._briefing_due(place, sight, self._currency(place, HOOK_SECONDS))
        shown = sight.view.showing(briefing.text).ids
        ids = tuple(each.id for each in self.get(list(entries)) if each.id not in shown and each.is_in_sight)
        recalled = Context(fence.wrap("recall", [entries[id] for id in ids]), ids) if ids else Context()
        door = self._sync.present(address, self._settings()).door
        return briefing + recalled + work.work_in_hand(messages, place, address.directory, door)

    def _sight(
        self, address: Address, place: Place, carried: Mapping[str, str], given: Sequence[str] = ()
    ) -> Sight | None:
        """None where memory is off."""
        with open_session(address) as (reader, session):
            if self._is_off_in(reader, session, place):
                return None
            sight = look(reader, session, carried)
        return replace(sight, view=replace(sight.view, ids=sight.view.ids.union(given)))

    def _is_off_in(self, reader: Reader, session: Session, place: Place) -> bool:
        return self._is_off(place, lineage_of(reader, session)[0].id)

    def _asking(self, address: Address) -> "Injection":
        """A query leaves the machine only for an endpoint. Only then are the session's echoes worth the wait."""
        return self.for_model(address) if self._settings().embedding_url else self

    def _at_action(self, address: Address, place: Place, context: Context, reason: str) -> Context:
        if context.text:
            self._note_trace(place, Trace(address.session, "action", reason, context.tokens, context.ids))
        return context

    def _briefing_due(self, place: Place, sight: Sight, currency: Currency) -> Context:
        if sight.view.briefed or sight.is_subagent:
            return Context()
        return self._briefing(place, sight.view, sight.compacted, currency)
