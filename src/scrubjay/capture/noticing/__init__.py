"""Notice, with no model, what a finished turn settled or found out. English only."""

from .loose_ends import left_open
from .notes import kind_of
from .notice import Notice
from .prompts import in_prompt
from .replies import in_reply

__all__ = ["Notice", "in_prompt", "in_reply", "kind_of", "left_open"]
