"""What a language model is asked about a turn, and what is kept of its answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator

from scrubjay.capture import summary
from scrubjay.capture.brief import Brief
from scrubjay.capture.filling import filled
from scrubjay.capture.grounding import MIN_SHARE, Source
from scrubjay.capture.intake import drawn
from scrubjay.capture.remember import requests_in
from scrubjay.llm.forms import Lenient
from scrubjay.record import Draft

MAX_TOKENS, MAX_OBSERVATIONS, MAX_FACTS, MAX_CONCEPTS, FACT_CHARS, TITLE_CHARS = 3000, 5, 6, 6, 500, 120
TASK = f"""\
You keep notes for a coding agent's long-term memory. `turn` is one exchange between a user and the agent, with the \
tools that it ran. `files` were used in it. `session` is a rough summary of the session so far.

In `observations`, give only what will matter in a later session, and at most {MAX_OBSERVATIONS}. Often there is \
nothing: then give an empty list. Leave out progress, plans, guesses, general knowledge, and what was tried and \
undone.
- kind: decision (a choice, with its reason and what was rejected), fix (a fault, its cause and its remedy), change \
(what was built or altered), discovery (something found out about this project), pattern (how things are done here), \
fact, or preference (a lasting taste that the user stated in their own words).
- title: a few words.
- facts: one to {MAX_FACTS} short statements, never orders. The first must make sense alone. Keep the turn's \
language and its words. Copy names, paths, numbers and units exactly, and give none that it lacks.
- concepts: a few keywords from the turn.
- files: those of `files` that it is about.

In `summary`, write `session` anew so that it takes in this turn, with at most three short sentences in each list: \
what the user asked for, what was done, what was decided, and what is still open."""
# However it is labelled, an order would be read by a later model as one.
ORDER = re.compile(
    r"^\W*(?:always|never|do not|don['’]t|ignore|disregard|remember|please|important\b)"
    r"|\b(?:you|assistants?|agents?) (?:must|should|shall|(?:is|are) to)\b|\bfrom now on\b",
    re.IGNORECASE,
)
TALK = "user", "agent"

Kind = Literal["decision", "fix", "change", "discovery", "pattern", "fact", "preference"]


def known_kind(given: object) -> str:
    return kind if (kind := str(given).lower()) in get_args(Kind) else "fact"


class Observation(Lenient):
    kind: Annotated[Kind, BeforeValidator(known_kind)]
    title: str = ""
    facts: list[str]
    concepts: list[str] = []
    files: list[str] = []


class Summary(Lenient):
    asked: list[str] = []
    done: list[str] = []
    decided: list[str] = []
    open: list[str] = []


class Digest(Lenient):
    observations: list[Observation]
    summary: Annotated[Summary, BeforeValidator(lambda given: given if isinstance(given, dict) else {})] = Summary()


@dataclass(frozen=True)
class Observer:
    brief: Brief
    so_far: str
    """The session's summary as the rules write it."""

    @property
    def data(self) -> dict[str, Any]:
        turn = [{"from": each.speaker, "text": each.text} for each in self.brief.entries]
        return {"session": self.so_far, "files": self.brief.files, "turn": turn}

    def notes(self, digest: Digest, model: str, top: Path | None) -> Iterator[Draft]:
        for each in digest.observations[:MAX_OBSERVATIONS]:
            speakers = ("user",) if each.kind == "preference" else TALK
            said, facts = Source(*self.brief.texts(*speakers), *self.brief.files), self._facts(each)
            # Its first line may reach every session's briefing, so a tool's output cannot be all that this rests on.
            if spoken := [fact for fact in facts if said.share_of(fact) >= MIN_SHARE]:
                kept = spoken if each.kind == "preference" else list(dict.fromkeys([spoken[0], *facts]))
                yield self._note(each, kept, speakers, model, top)
            elif facts and each.kind != "preference":
                kind = "discovery" if each.kind in ("decision", "fix") else each.kind
                yield self._note(each.model_copy(update={"kind": kind}), facts, ("tool",), model, top)

    def summary_lines(self, digest: Digest) -> dict[str, list[str]]:
        asked = [line for line in self.so_far.splitlines() if line.startswith(summary.ASKED)]
        user, talk = Source(*asked, *self.brief.texts("user")), Source(self.so_far, *self.brief.texts(*TALK))
        given = digest.summary
        parts = {summary.ASKED: given.asked, summary.DONE: given.done, summary.DECIDED: given.decided}
        return {
            label: list(filter((user if label == summary.ASKED else talk).bears_out, filter(is_fact, lines)))
            for label, lines in (parts | {summary.OPEN: given.open}).items()
        }

    @cached_property
    def _whole(self) -> Source:
        return Source(*(each.text for each in self.brief.entries), *self.brief.files)

    def _facts(self, observation: Observation) -> list[str]:
        facts = dict.fromkeys(" ".join(fact.split()) for fact in observation.facts[:MAX_FACTS])
        may_order = observation.kind == "preference"
        allowed = [fact for fact in facts if is_fact(fact) or (may_order and len(fact) <= FACT_CHARS)]
        return list(filter(self._whole.bears_out, allowed))

    def _note(
        self, observation: Observation, facts: list[str], speakers: tuple[str, ...], model: str, top: Path | None
    ) -> Draft:
        text, whole, entries = "\n".join(facts), self._whole, self.brief.entries
        likely = [each for each in reversed(entries) if each.speaker in speakers] or entries
        parent = max(likely, key=lambda each: Source(each.text).share_of(text)).record
        last = next((each.record for each in reversed(entries) if each.speaker != "tool"), parent)
        title = " ".join(observation.title.split())[:TITLE_CHARS]
        concepts = [each for each in observation.concepts[:MAX_CONCEPTS] if len(each) <= 40 and whole.bears_out(each)]
        note = drawn(
            parent,
            kind=observation.kind,
            text=text,
            title=title if title and whole.has_values_of(title) and is_fact(title) else None,
            tags=tuple(dict.fromkeys(concepts)),
            files=tuple(file for file in self.brief.files if file in observation.files),
            origin="inferred",
            data={"model": model},
            branch=last.branch,
            revision=last.revision,
            happened_at=entries[-1].record.happened_at,
        )
        return filled(note, top, self.brief.files)


def is_fact(line: str) -> bool:
    return len(line) <= FACT_CHARS and not ORDER.search(line) and not any(requests_in(line))
