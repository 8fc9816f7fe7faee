"""Where a local model comes from: a folder, or the Hugging Face cache."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from scrubjay.errors import ModelMissing
from scrubjay.settings import DEFAULT_MODEL

# Both libraries report usage unless told not to, and read these when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

TOKENIZER, POOLING = "tokenizer.json", "1_Pooling/config.json"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path
    weights: Path


def find(model: str = DEFAULT_MODEL) -> ModelFiles:
    """Never uses the network."""
    if not HUB_NAME.fullmatch(model):
        folder = Path(model).expanduser()
        if folder.is_absolute() and (weights := weights_in(folder)):
            # Another model may be exported to the same folder.
            return ModelFiles(f"{folder.name}@{int(weights.stat().st_mtime)}", folder, weights)
        raise ModelMissing(
            f"embeddingModel: {model} should be the full path of a folder with {TOKENIZER} and model.onnx."
        )
    # The cache's layout is documented. Importing the hub's client to read it would cost a start 0.2 s and 20 MB.
    from huggingface_hub.constants import HF_HUB_CACHE

    for folder in sorted(Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}").glob("snapshots/*")):
        if weights := weights_in(folder):
            return ModelFiles(model, folder, weights)
    raise ModelMissing(f"The embedding model {model} is not on this machine. Run `scrubjay init` to download it.")


def is_to_download(model: str) -> bool:
    try:
        find(model)
    except ModelMissing:
        return bool(HUB_NAME.fullmatch(model))
    return False


def weights_in(folder: Path) -> Path | None:
    found = (folder / name for name in WEIGHTS if (folder / name).is_file() and (folder / TOKENIZER).is_file())
    return next(found, None)


def download(model: str = DEFAULT_MODEL) -> None:
    """Shows progress on a terminal."""
    try:
        if model != DEFAULT_MODEL:
            fetch(model, POOLING)
        complete = fetch(model, TOKENIZER) and any(fetch(model, name) for name in WEIGHTS)
    # The client raises its own errors, its HTTP library's and its transfer engine's, which share no base.
    except Exception as error:
        reason = next(iter(str(error).splitlines()), type(error).__name__)
        raise ModelMissing(f"Could not download {model}: {reason} Run `scrubjay init` again when online.") from error
    if not complete:
        raise ModelMissing(f"{model} lacks {TOKENIZER} or an ONNX file. Choose another embeddingModel.")


def fetch(model: str, name: str) -> bool:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        hf_hub_download(model, name, token=False)
    except RemoteEntryNotFoundError:
        return False
    return True
