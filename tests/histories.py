"""Earlier sessions, written as talk, in a real store. Tests share a store by each taking a project of its own."""

import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from support import configure, history

from scrubjay.home import Home
from scrubjay.record import new_id
from scrubjay.service import Service

ROLES = {"U": "user", "A": "assistant", "T": "tool", "C": "commit"}
SPRING = datetime(2025, 3, 4, 12, tzinfo=UTC)

# Unrelated work, so that what a test looks for has something to stand out from.
OTHER_WORK = [
    ("The avatar is blurry on retina screens", "It was served at 64 pixels. I added a srcset with a double size."),
    ("Add a sitemap for the blog", "The sitemap is now generated at build time and linked from robots.txt."),
    ("The footer overlaps the cookie banner", "Both were fixed to the bottom. The banner now pushes the footer up."),
    ("Translate the onboarding wizard to Dutch", "All forty strings of the wizard are translated, in nl.json."),
    ("Why is the Docker image so large?", "It held the compiler. A second stage brings it from 1.2 GB to 140 MB."),
    ("Sort the wishlist by date added", "The wishlist is sorted by added_at, newest first, with an index on it."),
]


@contextmanager
def opened(folder, **settings):
    home = Home(folder / "home")
    home.create()
    configure(home, **settings)
    with Service.open(home.path) as memory:
        yield memory


def session(*talk, name=None, at=SPRING, files=()):
    """Each line starts with its speaker: U for the user, A the agent, T a tool, C a commit. They are a minute apart."""
    name = name or new_id()
    return [
        {
            "id": f"{name}-{n}",
            "session": name,
            "role": ROLES[line[0]],
            "text": line[3:],
            "time": (at + timedelta(minutes=n)).isoformat(),
            "files": list(files),
        }
        for n, line in enumerate(talk)
    ]


def other_work():
    return [
        session(f"U: {prompt}", f"A: {reply}", name=f"other{n}", at=SPRING - timedelta(days=70 + n))
        for n, (prompt, reply) in enumerate(OTHER_WORK)
    ]


class Project:
    """The memory's methods, within one project."""

    def __init__(self, memory, *sessions, name=None):
        self.memory, self.name = memory, name or new_id()
        self.add(*sessions)

    def __getattr__(self, method):
        return partial(getattr(self.memory, method), project=self.name)

    def add(self, *sessions, embed=True):
        if lines := [{**line, "project": self.name} for each in sessions for line in each]:
            with tempfile.TemporaryDirectory() as folder:
                assert not self.memory.import_from("jsonl", history(Path(folder, "history.jsonl"), *lines)).problems
            if embed:
                self.memory.catch_up()

    def note(self, text, **named):
        record = self.save(text, **named)
        self.memory.catch_up()
        return record

    def refs(self, query, **named):
        return [hit.record.ref for hit in self.search(query, **named)]

    def texts(self, query, **named):
        return [hit.record.text for hit in self.search(query, **named)]

    def within(self, name):
        return Project(self.memory.in_session(name), name=self.name)

    def set(self, **settings):
        overrides = {f"SCRUBJAY_{key.upper()}": str(value) for key, value in settings.items()}
        return Project(self.memory.in_window(overrides), name=self.name)


def padding(sentences):
    """A long stretch of an agent's report, on nothing that a test asks about."""
    parts = ["toolbar", "sidebar", "carousel", "tooltip", "breadcrumb", "accordion", "spinner"]
    return " ".join(
        f"I looked over the {parts[n % 7]} styles in part {n} and left them alone." for n in range(sentences)
    )
