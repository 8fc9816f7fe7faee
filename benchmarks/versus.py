"""MemPalace in an environment of its own. Run as a script, this file is the part that lives there."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ENVIRONMENT = Path(os.environ.get("MEMPALACE_VENV") or Path.home() / ".cache" / "scrubjay-benchmarks" / "mempalace")
MODEL_FILES = ("config.json", "special_tokens_map.json", "tokenizer_config.json", "tokenizer.json", "vocab.txt")
QUIET = {"ANONYMIZED_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


class MemPalace:
    def __init__(self, history):
        self.home = Path(tempfile.mkdtemp())
        fill_model_folder(self.home / ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx")
        environ = {"PATH": os.defpath, "HOME": str(self.home), "HF_HUB_OFFLINE": "1", **QUIET}
        self.process = subprocess.Popen(
            [installed(), __file__],
            cwd=self.home,
            env=environ,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.ask(history)

    def ask(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def search(self, query):
        """Milliseconds, as timed within its own process."""
        return self.ask(query)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()
        shutil.rmtree(self.home)


def installed():
    python = ENVIRONMENT / "bin" / "python"
    if not (ENVIRONMENT / "bin" / "mempalace").exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "mempalace==3.11.0", "tokenizers<1"], check=True)
    return python


def fill_model_folder(folder):
    """So that Chroma does not download its own copy. It runs the unquantized weights."""
    os.environ.update(QUIET)
    from huggingface_hub import hf_hub_download

    folder.mkdir(parents=True)
    for name in (*MODEL_FILES, "onnx/model.onnx"):
        shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", name), folder / Path(name).name)


def serve():
    from mempalace.palace import get_collection
    from mempalace.searcher import search_memories

    palace, history = str(Path("palace").absolute()), json.loads(input())
    collection = get_collection(palace)
    for at in range(0, len(history), 100):
        lines = history[at : at + 100]
        collection.upsert(
            ids=[line["id"] for line in lines],
            documents=[line["text"] for line in lines],
            metadatas=[{"wing": line["project"], "room": "general", "source_file": line["session"]} for line in lines],
        )
    print(collection.count(), flush=True)
    for line in sys.stdin:
        began = time.perf_counter()
        found = search_memories(json.loads(line), palace, wing=history[0]["project"], n_results=10)
        took = (time.perf_counter() - began) * 1000
        assert found["results"], found
        print(took, flush=True)


if __name__ == "__main__":
    serve()
