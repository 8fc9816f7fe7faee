"""One call for a finished turn. It only adds: the turn's own records stay as they are."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from scrubjay.capture import summary
from scrubjay.capture.brief import Brief
from scrubjay.capture.intake import whence
from scrubjay.capture.knowledge import was_put_before
from scrubjay.capture.observing import MAX_TOKENS, TASK, Digest, Observer
from scrubjay.llm.asking import Asker
from scrubjay.llm.call import Refused
from scrubjay.llm.forms import request_for
from scrubjay.llm.gateway import model_of, tokens_of
from scrubjay.privacy import Door
from scrubjay.record import STANDING_KINDS, Draft, Record
from scrubjay.store import Project, Store
from scrubjay.store.errands import CONTEXT, Errand
from scrubjay.upkeep.statement import READ_CHARS, terms_of

USUAL_ANSWER_TOKENS = 400
UNFOUNDED = "Nothing that the model wrote was borne out by the turn. If this repeats, change aiModel."


@dataclass(frozen=True)
class Compressor:
    store: Store
    project: Project
    door: Door
    first: Record

    def estimate(self) -> int:
        """In tokens."""
        observer = Observer(self._brief(), self._so_far()[0])
        request = request_for(Digest, TASK, observer.data, MAX_TOKENS, self.project.id)
        return 0 if observer.brief.is_trivial else tokens_of(request) + USUAL_ANSWER_TOKENS

    def run(self, errand: Errand, asker: Asker, top: Path | None) -> None:
        if (brief := self._brief()).is_trivial:
            self.store.errands.observed(errand, self.project, {}, [])
            return
        so_far, basis = self._so_far()
        observer, model = Observer(brief, so_far), model_of(self.door.settings)
        told = summary.to_tell(self.store, self.project, self.first.session or "")[1] if so_far else []
        digest = asker.ask(Digest, TASK, observer.data, MAX_TOKENS)
        drafts = list(observer.notes(digest, model, top))
        if digest.observations and not drafts:
            raise Refused(UNFOUNDED)
        notes = [
            self.door.admit(note, "observation", *whence(self.first), str(number))
            for number, note in enumerate(self._for_review(drafts, brief))
        ]
        # The session may have gone on meanwhile, or some of it have been forgotten.
        is_current = bool(so_far) and self._so_far()[1] == basis
        if self.store.errands.observed(errand, self.project, sources_of(drafts, brief, told), notes):
            summary.summarise(self.store, self.door, [(self.project, session := self.first.session or "")], True)
            if is_current:
                summary.reword(self.store, self.door, self.project, session, observer.summary_lines(digest), model)

    def _brief(self) -> Brief:
        return Brief.of(self.store.sessions.turn_of(self.project, self.first), self.door)

    def _so_far(self) -> tuple[str, str]:
        """The summary and its basis. It is only for the session's last turn, since it tells of all of them."""
        records = summary.to_tell(self.store, self.project, session := self.first.session or "")[1]
        talk = [each.id for each in records if each.kind in ("prompt", "reply")]
        is_last = any(each.id in talk[-1:] for each in self.store.sessions.turn_of(self.project, self.first))
        draft = summary.summary_of(records, {}) if is_last else None
        return self.door.scrub(draft.text) if draft else "", summary.basis_of(self.store, session, records)

    def _for_review(self, notes: Iterable[Draft], brief: Brief) -> Iterator[Draft]:
        settings = self.door.settings
        drawn = (each for entry in brief.entries for each in self.store.sessions.children(entry.record.id))
        # Where the rules have made a rule or a proposal of the user's own words, a second wording only gets in the way.
        may_propose = settings.keyword_save_enabled and not any(each.kind in STANDING_KINDS for each in drawn)
        for note in notes:
            if note.kind != "preference" and not settings.approved_only:
                yield note
            elif (may_propose or note.kind != "preference") and not was_put_before(self.store, self.project, note.text):
                yield replace(note, status="proposed")


def sources_of(notes: list[Draft], brief: Brief, told: list[Record]) -> dict[str, float]:
    """All of the turn, and whatever else of the session may have lent a word, by way of its summary."""
    written = terms_of(" ".join(part for each in notes for part in (each.title or "", each.text)))
    lent = written - terms_of(" ".join(each.text for each in brief.entries))
    context = {each.id: CONTEXT for each in told if lent & terms_of(each.text[:READ_CHARS])}
    return context | {each.record.id: 1 for each in brief.entries}
