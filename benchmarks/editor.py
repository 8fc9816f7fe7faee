"""What the plugin costs inside real OpenCode, against the same OpenCode without it, turn about.

python benchmarks/editor.py [hooks] [tokens] [mcp]
"""

import asyncio
import json
import os
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import median

from harness import DATA, Prose, new_user, read

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from hosts.model import Model
from hosts.opencode import OpenCode1, OpenCode2
from hosts.user import User

from scrubjay.opencode.install import DEADLINES

NOTES = read(DATA / "notes.jsonl")
TOKENIZER = "openai-community/gpt2"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
os.environ.setdefault("HF_HOME", str(CACHE / "huggingface"))
os.environ.setdefault("KF_RULE_CACHE_DIR", str(CACHE / "scrubjay-tests" / "rules"))
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


@contextmanager
def pair(version):
    """Two servers, each with a repository: the first has the plugin."""
    with ExitStack() as stack:
        hosts = []
        for has_plugin in (True, False):
            user = stack.enter_context(User(Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()))
            user.change_plugin(**DEADLINES)
            if not has_plugin:
                user.scrubjay("stop")
                shutil.rmtree(user.config / "plugins")
            host = stack.enter_context(version(user, stack.enter_context(Model())).serving())
            hosts.append((host, user.repository({f"src/part{n}.py": "x = 1\n" * 50 for n in range(200)})))
        yield hosts


def fill(user, folder):
    (path := user.root / "history.jsonl").write_text("\n".join(map(json.dumps, Prose(1).history(3000, folder.name))))
    user.scrubjay("import", path)
    user.worker.call("save_batch", records=[{"text": note["note"]} for note in NOTES[:100]], directory=str(folder))
    user.settle()


def turn(session, prompt, *steps):
    """Milliseconds for the whole turn, and from each model request to the next."""
    began = time.perf_counter()
    requests = session.ask_only(prompt, *steps)
    whole = time.perf_counter() - began
    # A person takes longer than this to type the next.
    time.sleep(0.3)
    return whole * 1000, [(later.at - earlier.at) * 1000 for earlier, later in pairwise(requests)]


def hooks():
    for version in (OpenCode1, OpenCode2):
        with pair(version) as hosts:
            fill(hosts[0][0].user, hosts[0][1])
            times = {what: ([], []) for what in ("turn", "read", "write", "shell")}
            for n, note in enumerate(NOTES[:60]):
                if n % 10 == 0:
                    sessions = [host.session(folder) for host, folder in hosts]
                for side in (0, 1) if n % 2 else (1, 0):
                    host, session = hosts[side][0], sessions[side]
                    times["turn"][side].append(turn(session, note["question"])[0])
                    steps = (
                        host.read(f"src/part{n}.py"),
                        host.write(f"src/new{n}.py", "x = 1\n"),
                        host.shell(f"echo {n}"),
                    )
                    for what, took in zip(("read", "write", "shell"), turn(session, "Go on.", *steps)[1], strict=True):
                        times[what][side].append(took)
            for what, (ours, bare) in times.items():
                added = median(one - other for one, other in zip(ours, bare, strict=True))
                print(f"OpenCode {version.version}, {what}: {added:+.1f} ms, on top of {median(bare):.0f}")


def tokens():
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json")).compile()
    for version in (OpenCode1, OpenCode2):
        with pair(version) as hosts:
            requests = [host.session(folder).ask_only("hello")[0] for host, folder in hosts]
            texts = [each.seen + json.dumps(each.tools, separators=(",", ":")) for each in requests]
            ours, bare = (len(tokenizer.encode(text).ids) for text in texts)
            print(f"OpenCode {version.version}: {ours - bare} tokens, {len(texts[0]) - len(texts[1])} characters")


def mcp():
    from mcp import Client, StdioServerParameters

    async def listing(user):
        environ = {**os.environ, "SCRUBJAY_HOME": str(user.home)}
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "scrubjay", "start-mcp"], env=environ, cwd=user.work
        )
        began = time.perf_counter()
        async with Client(server) as client:
            await client.list_tools()
            took = time.perf_counter() - began
            await client.call_tool("context")
        user.run("stop")
        return took

    with new_user() as user:
        print(f"start-mcp lists its tools: {median(asyncio.run(listing(user)) for _ in range(9)):.2f} s")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["hooks", "tokens", "mcp"]:
        {part.__name__: part for part in (hooks, tokens, mcp)}[name]()
