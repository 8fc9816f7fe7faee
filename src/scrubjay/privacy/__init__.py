from scrubjay.privacy.door import MAX_CHARS, MAX_RUN_CHARS, Clean, Door, well_formed
from scrubjay.privacy.secrets import REDACTED

__all__ = ["MAX_CHARS", "MAX_RUN_CHARS", "REDACTED", "Clean", "Door", "well_formed"]
