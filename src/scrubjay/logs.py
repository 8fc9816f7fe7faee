"""Logs hold ids and places in the code, and never a user's text."""

import logging
import traceback
from typing import Any


class WithoutMessages(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """An exception's message may quote what was being stored."""
        return "".join([*traceback.format_tb(ei[2]), ei[0].__name__])


def begin(handler: logging.Handler | None = None) -> None:
    """By default, to standard error."""
    handler = handler or logging.StreamHandler()
    handler.setFormatter(WithoutMessages("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler])
