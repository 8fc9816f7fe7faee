# ruff: noqa: E501
"""A month in two made-up projects, with something for every page to show."""

import json
import os
import random
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import apsw

from scrubjay.home import Home
from scrubjay.service import Service

SLOW = "The invoice export is timing out again, can you look?"
# Hours ago, project, prompt, command, reply.
TURNS = [
    (600, "shop", "Remember that releases are cut from stable-7.", "", "Noted."),
    (500, "shop", "Use pnpm here, never npm.", "", "Understood."),
    (400, "shop", "Why does the invoice export time out for large customers?", "$ pytest tests/test_export.py\n1 failed: TimeoutError after 30 s", "The export loaded every invoice at once. We decided to page it in batches of 200, because larger batches lock the orders table."),
    (300, "blog", "Thumbnails take ages to appear. Where are they resized?", "", "They were resized in the web process. I moved that to the imgproxy sidecar, and pages now render in 80 ms."),
    (120, "shop", "Don't touch generated/ by hand.", "", "Understood."),
    (50, "shop", "I prefer short commit messages, with no prefix.", "", "Will do."),
    (26, "blog", "Let's go with Atom instead of RSS for the feed, because it has proper ids.", "", "The feed is now Atom, at /feed.xml."),
    (3, "shop", SLOW, "$ git log --oneline -2 billing/export.py\n4be91c2 Raise the batch size to 2000", "The batch size had been raised to 2,000, which locks the orders table. I put it back to 200, and the export takes 4 s."),
    (2.9, "shop", "Good. Now add a dark mode to the settings page.", "", "Added a dark theme that follows the system setting."),
    (1, "shop", "We now release from stable-8.", "", "Understood. The next release is cut from stable-8."),
]  # fmt: skip
FACTS = (
    "Checkout|uses|Adyen;Checkout|writes to|Orders;Ledger|reads|Orders;Storefront|calls|Checkout;Adyen|sends|Webhooks"
)


def fill(home: Home, folder: Path) -> None:
    """`folder` becomes the shop's checkout."""
    (folder / "billing").mkdir(parents=True)
    (folder / "billing/tax.py").write_text("ROUNDING = 'half-even'\n")
    git = ["git", "-C", str(folder), "-c", "user.name=Shop", "-c", "user.email=dev@shop.test"]
    for arguments in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Round tax"]):
        subprocess.run([*git, *arguments], check=True)
    with Service(home, os.environ) as memory:
        memory.catch_up()
        notes(memory, folder)
        for number, turn in enumerate(TURNS):
            take(memory, folder.parent / "turn.jsonl", number, *turn)
        memory.review(approve=[each.id for each in memory.review() if "pnpm" in each.text])
    (folder / "billing/tax.py").write_text("ROUNDING = 'half-up'\n")
    backdate(home)


def notes(memory: Service, folder: Path) -> None:
    tax = memory.save(
        "Tax is rounded half to even, per line and not per invoice.",
        kind="decision",
        files=["billing/tax.py"],
        directory=folder,
    )
    texts = (
        "Invoice PDFs come out blank on the Alpine image.",
        "Install fontconfig and rebuild the font cache.",
        "Images are built on Alpine, to keep them under 100 MB.",
    )
    bug, fix, cause = (
        memory.save(text, kind=kind, project="shop").id
        for text, kind in zip(texts, ("discovery", "fix", "decision"), strict=True)
    )
    memory.link(fix, "solves", bug), memory.link(cause, "causes", bug), memory.link(tax.id, "affects", bug)
    one, other = (
        memory.save(text, project="shop").id
        for text in ("Refunds need a manager's approval.", "Support can refund small orders alone.")
    )
    memory.link(other, "conflicts", one), memory.pin([tax.id])
    memory.forget([memory.save("The staging password is on the wiki.", project="blog").id])
    for fact in FACTS.split(";"):
        memory.fact_add(*fact.split("|"), project="shop")


def take(memory: Service, file: Path, number: int, hours: float, project: str, *texts: str) -> None:
    """With the lookups that OpenCode would have asked for."""
    session, began = f"ses_{project}_{round(hours)}", datetime.now(UTC) - timedelta(hours=hours)
    if hours == round(hours):
        memory.in_session(session).briefing(project=project)
    memory.in_session(session).recall(texts[0], project=project)
    said = [(role, text) for role, text in zip(("user", "tool", "assistant"), texts, strict=True) if text]
    place = {"project": project, "session": session}
    lines = [
        {
            "id": f"{number}-{at}",
            **place,
            "time": (began + timedelta(seconds=40 * at)).isoformat(),
            "role": role,
            "text": text,
        }
        for at, (role, text) in enumerate(said)
    ]
    file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    memory.import_from("jsonl", file), memory.catch_up(), memory.status()
    with closing(apsw.Connection(str(memory.status().database))) as db:
        moved = "update trace set happened_at = ? where happened_at > (unixepoch() - 600) * 1000"
        db.execute(moved, [round(began.timestamp() * 1000)])


def backdate(home: Home) -> None:
    rng, today = random.Random(1), datetime.now(UTC)
    with closing(apsw.Connection(str(home.database))) as db, db:
        db.execute("update record set happened_at = happened_at - (440 - 30 * n) * 3600000 where session is null")
        capture = {"outcome": "stored", "happened_at": (today - timedelta(hours=1)).isoformat()}
        db.execute("insert into mark values ('capture/1', ?)", [json.dumps(capture)])
        for day in (today - timedelta(back) for back in range(1, 30) if (today - timedelta(back)).weekday() < 5):
            spent = f"{day:%Y-%m-%d}", rng.randrange(8000, 40_000)
            db.execute("insert into spend values (?, 'ollama', 'local', 9, ?, 900)", spent)
            for tokens in rng.choices([0, 0, 0, 0, 180, 320], k=rng.randrange(8, 40)):
                trace = round(day.timestamp() * 1000), tokens, '["", [], []]'
                db.execute("insert into trace values (null, '', 1, null, 'recall', ?, ?, ?)", trace)
