import os
from urllib.parse import urlsplit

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
Memory is kept on this machine{sent}. What is recalled goes to your model with your prompt.
"""


def init(yes: bool) -> None:
    """Install the OpenCode plugin and download the embedding model."""
    from scrubjay.opencode.install import install_plugin
    from scrubjay.scanner import scanner
    from scrubjay.settings import SettingsFile
    from scrubjay.worker import lifecycle

    home = Home()
    file = SettingsFile(home.settings)
    settings = file.load(os.environ)
    is_local = settings.semantic and not settings.embedding_url
    model = f", and {settings.embedding_model}, an embedding model from Hugging Face" if is_local else ""
    sent = (
        f", and is sent to {urlsplit(settings.embedding_url).hostname} to be embedded" if settings.embedding_url else ""
    )
    print(PLAN.format(plugin=plugin_entry(), home=home.path, model=model, sent=sent), flush=True)
    if not yes and not confirmed():
        raise ScrubjayError("Nothing was written. To go ahead without being asked, run `scrubjay init --yes`.")
    home.create()
    install_plugin()
    if is_local:
        fetch_model(settings.embedding_model)
    print("Preparing the secret scanner...", flush=True)
    scanner()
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


def fetch_model(model: str) -> None:
    from scrubjay.embedding import model_files

    try:
        if model_files.is_to_download(model):
            print(f"Downloading {model}...", flush=True)
            model_files.download(model)
        model_files.find(model)
    except ModelMissing as error:
        warn(f"{error} Until then, memory works by keyword.")
