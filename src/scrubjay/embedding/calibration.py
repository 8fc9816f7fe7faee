"""Puts any model's cosines on the default model's scale, which is the one that the silence gate was fitted on."""

from dataclasses import dataclass

import numpy as np

from scrubjay.embedding.model import Model, Vector
from scrubjay.errors import ModelMissing

SECONDS = 30
# Each prompt is about its own note, and has nothing to do with the others.
PAIRS = [
    ("Sessions expire after thirty idle minutes.", "Why do users keep getting logged out?"),
    ("The nightly backup is copied to a second region.", "Where do our backups end up?"),
    ("Uploads over 50 MB go straight to object storage.", "Handle large file uploads"),
    ("We pinned the PDF library because its new version drops fonts.", "Can I upgrade the PDF dependency?"),
    ("Dates are stored in UTC and converted in the browser.", "The timestamp shows the wrong time zone"),
    ("The search index is rebuilt by a cron job at four.", "New products are missing from search results"),
    ("Flaky browser tests are retried twice in CI.", "The end-to-end suite fails at random"),
    ("Passwords are hashed with argon2.", "Which algorithm protects stored passwords?"),
    ("The mobile app caches the feed for offline reading.", "Does the app work without a connection?"),
    ("Emails are queued and sent in batches of a hundred.", "The newsletter takes hours to go out"),
    ("Migrations must not lock the orders table.", "Add an index to orders without downtime"),
    ("The parser treats a tab as four spaces.", "Indentation is read wrongly in this file"),
    ("Rate limits are counted for each API key, not each address.", "Why is this client being throttled?"),
    ("Thumbnails are cropped to a square around the face.", "Profile pictures look cut off"),
    ("The memory leak was an event listener that was never removed.", "The page gets slower the longer it is open"),
    ("Invoices round tax on each line, not on the total.", "The bill is off by one cent"),
    ("The sensor is polled every ten seconds to save the battery.", "The device runs out of power too fast"),
    ("Log lines are JSON and carry the request id.", "How do I trace one request through the logs?"),
    ("Dark mode follows the system unless the user picks a theme.", "Add a colour scheme switch to the settings"),
    ("The training set is shuffled with a fixed seed.", "Model accuracy differs from run to run"),
    ("The compiler needs the linker flag for static builds.", "The binary will not start on another machine"),
    ("Deleted accounts are purged after ninety days.", "How long do we keep data when someone leaves?"),
    ("Deadlocks came from taking the two mutexes in different orders.", "Two threads hang waiting for each other"),
    ("Map tiles are fetched only for the visible area.", "Panning the map downloads too much"),
]
# The first notes again. A model that finds them is trusted beyond English.
TRANSLATIONS = [
    "会话在闲置三十分钟后过期。",
    "Ночная резервная копия копируется во второй регион.",
    "50MBを超えるアップロードは直接オブジェクトストレージに送られる。",
]
# What `chance` gives for the default model. A test holds them to it.
CHANCE_MEAN, CHANCE_SPREAD = 0.065, 0.085


@dataclass(frozen=True)
class Calibration:
    slope: float = 1
    offset: float = 0
    multilingual: bool = False

    def __call__(self, cosines: Vector) -> Vector:
        return cosines * np.float32(self.slope) + np.float32(self.offset)


def calibrate(model: Model) -> Calibration:
    notes, prompts = zip(*PAIRS, strict=True)
    vectors = model.embed([*notes, *prompts, *TRANSLATIONS], SECONDS)
    cosines = vectors[len(notes) :] @ vectors[: len(notes)].T
    (mean, spread), related = chance(cosines[: len(notes)]), float(cosines.diagonal().mean())
    if spread < 1e-4 or related < mean + spread:
        raise ModelMissing(f"{model.name} cannot tell related texts from others. Choose another embeddingModel.")
    # Matched on chance pairs, not true ones: a weaker model should speak less often, not more wrongly.
    slope = CHANCE_SPREAD / spread
    return Calibration(slope, CHANCE_MEAN - slope * mean, bool(cosines[len(notes) :].diagonal().min() > related))


def chance(cosines: Vector) -> tuple[float, float]:
    """The mean and the spread of the pairs that do not belong together."""
    others = cosines[~np.eye(len(cosines), dtype=bool)]
    return float(others.mean()), float(others.std())
