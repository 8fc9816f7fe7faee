class ScrubjayError(Exception):
    """Base of every error that scrubjay raises. The message names the cause and the remedy."""

    code = "error"


class BadInput(ScrubjayError):
    code = "bad_input"


class NotAllowed(BadInput):
    code = "not_allowed"

    @classmethod
    def to(cls, act: str) -> "NotAllowed":
        return cls(f"An agent cannot {act}. The user can, with `scrubjay` in a terminal of their own.")


class TooLarge(BadInput):
    code = "too_large"


class NotFound(ScrubjayError):
    code = "not_found"


class BadSettings(ScrubjayError):
    code = "bad_settings"


class StoreFailed(ScrubjayError):
    code = "store_failed"


class Damaged(StoreFailed):
    code = "damaged"

    def __init__(self, path: object, fault: str) -> None:
        super().__init__(f"{path} is damaged ({fault}). Run `scrubjay restore-backup`, which keeps this file aside.")
        self.fault = fault


class Unreadable(ScrubjayError):
    """OpenCode's database cannot be read for now. What it holds is captured once it can."""

    code = "unreadable"


class ModelMissing(ScrubjayError):
    code = "model_missing"


class ModelSlow(ModelMissing):
    """It missed a deadline, but may do for work that can wait."""


class ModelBusy(ModelMissing):
    """Its server has said how many seconds to stay away."""

    def __init__(self, message: str, seconds: float = 0) -> None:
        super().__init__(message)
        self.seconds = seconds


class TextRefused(ModelMissing):
    """It would not take these texts, but may take others."""


class WorkerDown(ScrubjayError):
    code = "worker_down"


class SyncFailed(ScrubjayError):
    code = "sync_failed"


class HistoryUnknown(SyncFailed):
    """The hub does not have what it told this member before."""

    code = "history_unknown"
