from scrubjay.privacy.door import MAX_CHARS, MAX_RUN_CHARS, Clean, Door, key_of, screen_records, well_formed
from scrubjay.privacy.secrets import REDACTED

__all__ = ["MAX_CHARS", "MAX_RUN_CHARS", "REDACTED", "Clean", "Door", "key_of", "screen_records", "well_formed"]
