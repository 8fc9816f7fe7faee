import os
from typing import Annotated

from cyclopts import Parameter

from scrubjay.cli.output import warn
from scrubjay.errors import ModelMissing, ScrubjayError
from scrubjay.home import Home
from scrubjay.opencode import plugin_entry

PLAN = """\
scrubjay will write:
  {plugin}, and a folder beside it: the plugin
  {home}: your memory, readable by you alone
  your cache folder: the secret scanner's rules{model}
It leaves your OpenCode config and your repositories alone.

From now on, in every project, it will record:
  your prompts, the model's replies, and tool runs with their output
It never records what you put in <private>...</private>, and it blanks out the secrets that it finds.
Memory stays on this machine. What is recalled goes to your model with your prompt.
"""


def init(*, yes: Annotated[bool, Parameter(alias="-y", negative="")] = False) -> None:
    """Install the OpenCode plugin and download the embedding model.

    Parameters
    ----------
    yes
        Do not ask first.
    """
    from scrubjay import privacy
    from scrubjay.opencode.install import install_plugin
    from scrubjay.settings import SettingsFile
    from scrubjay.worker import lifecycle

    home = Home()
    file = SettingsFile(home.settings)
    semantic = file.load(os.environ).semantic
    model = ", and the embedding model (a 23 MB download from Hugging Face)" if semantic else ""
    print(PLAN.format(plugin=plugin_entry(), home=home.path, model=model), flush=True)
    if not yes and not confirmed():
        raise ScrubjayError("Nothing was written. To go ahead without being asked, run `scrubjay init --yes`.")
    home.create()
    install_plugin()
    if semantic:
        fetch_model()
    print("Preparing the secret scanner...", flush=True)
    privacy.warm()
    # One that is running may be from before an upgrade.
    lifecycle.stop(home)
    lifecycle.start(home)
    for warning in file.warnings():
        warn(warning)
    print("Done. Start OpenCode, or restart it, and work as usual.")


def confirmed() -> bool:
    try:
        return input("Go ahead? [Y/n] ").strip().lower() in ("", "y", "yes")
    except EOFError:
        print()
        return False


def fetch_model() -> None:
    from scrubjay.search import model_files

    try:
        model_files.cached()
    except ModelMissing:
        print(f"Downloading {model_files.MODEL}...", flush=True)
        try:
            model_files.download()
        except ModelMissing as error:
            warn(f"{error} Until then, memory works by keyword.")
