"""Where the embedding model comes from. Its download is scrubjay's only use of the network."""

import os
from pathlib import Path

from scrubjay.errors import ModelMissing

# Both libraries report usage unless told not to, and read these when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

MODEL = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model_quantized.onnx")


def cached() -> list[Path]:
    """Reads the cache's documented layout: importing the hub's client would cost a start 0.2 s and 20 MB."""
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(HF_HUB_CACHE, f"models--{MODEL.replace('/', '--')}")
    for snapshot in sorted(folder.glob("snapshots/*")):
        if all((snapshot / name).is_file() for name in FILES):
            return [snapshot / name for name in FILES]
    raise ModelMissing("The embedding model is not on this machine. Run `scrubjay init` to download it.")


def download() -> None:
    """Shows progress on standard error."""
    from huggingface_hub import hf_hub_download

    try:
        for name in FILES:
            hf_hub_download(MODEL, name, token=False)
    # The client raises its own errors, its HTTP library's and its transfer engine's, which share no base.
    except Exception as error:
        reason = next(iter(str(error).splitlines()), type(error).__name__)
        raise ModelMissing(f"Could not download {MODEL}: {reason} Run `scrubjay init` again when online.") from error
