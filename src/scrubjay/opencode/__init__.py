from pathlib import Path

from scrubjay.home import opencode_config


def plugin_entry() -> Path:
    return opencode_config() / "plugins" / "scrubjay.js"
