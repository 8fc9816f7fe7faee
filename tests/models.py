"""A stand-in provider, set up for a home, and the answers that it gives."""

import json
from contextlib import contextmanager

from llm.standin import StandIn
from support import configure, sql

PROMPT = "Why does the invoice export time out?"
REPLY = "The export loaded all rows at once. It now pages in batches of 200, as Postgres copes with that."
FACT = "The invoice export pages in batches of 200."


def observation(*facts, kind="pattern", title="Invoice export", **more):
    return {"kind": kind, "title": title, "facts": list(facts or [FACT]), "concepts": [], "files": [], **more}


def digest(*observations, **summary):
    return {"observations": list(observations), "summary": summary}


class Provider(StandIn):
    def set_up(self, home, **settings):
        self.home = home
        home.key_of(self.provider).write_text("a-key")
        configure(home, aiProvider=self.provider, aiBaseUrl=self.url, **settings)

    def says(self, *answers):
        """In turn, and the last from then on. One may be a function of the data that was sent."""
        left = list(answers)

        def answer(_, text):
            chosen = left.pop(0) if left[1:] else left[0]
            chosen = chosen(json.loads(text)) if callable(chosen) else chosen
            return chosen if isinstance(chosen, str) else json.dumps(chosen)

        self.answer = answer

    @property
    def sent(self):
        return "\n".join(each.text for each in self.requests)

    def let_time_pass(self):
        """Enough for any back-off, though not for a job that was given up."""
        sql(self.home.database, "update job set due_at = min(due_at, 1) where due_at < 1 << 62")
        sql(self.home.database, "update mark set value = json_set(value, '$.until', null) where name = 'provider'")


@contextmanager
def providing(home, name="openai"):
    with Provider(name) as provider:
        provider.set_up(home)
        provider.says(digest(observation()))
        yield provider
        assert not provider.invalid
