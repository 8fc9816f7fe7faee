"""Install all that the tests need, and run every check. Arguments are passed to pytest."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

import install  # noqa: E402
from tests.hosts import offline  # noqa: E402
from tests.hub import postgres  # noqa: E402
from tests.viewer.chromium import BROWSERS  # noqa: E402

VENV, NODE_MODULES = ROOT / ".venv", ROOT / "node_modules"
FETCH_MODEL = """
from scrubjay.embedding import model_files
from scrubjay.settings import DEFAULT_MODEL
if model_files.is_to_download(DEFAULT_MODEL):
    model_files.download(DEFAULT_MODEL)
"""


def tool(name: str) -> Path:
    return install.program(VENV, name)


def needed(name: str) -> str:
    return shutil.which(name) or sys.exit(f"`{name}` is not on the PATH. The tests need Python, git and Node.js.")


def must(what: str, *command: str | Path, env: dict[str, str] | None = None) -> None:
    if subprocess.call(command, env=env):
        sys.exit(f"Could not {what}, for the reason above.")


def unless_current(folder: Path, sources: list[str], fill: Callable[[], None]) -> None:
    """Fill the folder again only if the files that describe it have changed, or it has moved."""
    described = b"".join((ROOT / name).read_bytes() for name in sources) + f"{ROOT} {sys.version}".encode()
    stamp, digest = folder / ".installed", hashlib.sha256(described).hexdigest()
    if not stamp.is_file() or stamp.read_text() != digest:
        print(f"Installing into {folder.name}...", flush=True)
        fill()
        stamp.write_text(digest)


def install_python_packages() -> None:
    # Not at the top, where an old Python would fail before `install` has said why.
    import tomllib

    group = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["dependency-groups"]["dev"]
    install.pip_install(VENV, "--constraint", "constraints.txt", "--editable", ".[sandbox,hub]", *group)


def install_node_packages() -> None:
    quiet = ["--no-package-lock", "--no-audit", "--no-fund", "--no-update-notifier"]
    # Both versions of OpenCode want the same name in node_modules/.bin.
    must("install from npm", needed("npm"), "install", "--include=dev", "--no-bin-links", "--ignore-scripts", *quiet)
    # Each one's script picks the program for this machine and runs it, which must not touch the user's own set-up.
    for version, package in offline.PACKAGES.items():
        with tempfile.TemporaryDirectory() as name:
            offline.write_config(Path(name), version, "http://127.0.0.1:0")
            env = offline.environment(Path(name))
            must(f"set up {package}", needed("node"), NODE_MODULES / package / "postinstall.mjs", env=env)


def install_programs() -> None:
    """Only root on Debian or its kin can have them installed unasked."""
    missing = {
        "chromium fonts-dejavu-core": not any(map(shutil.which, BROWSERS)),
        "postgresql": not postgres.programs(),
        "openssl": not shutil.which("openssl"),
    }
    if not (packages := " ".join(names for names in missing if missing[names])):
        return
    if not (shutil.which("apt-get") and os.geteuid() == 0):
        sys.exit(f"The tests need these, as Debian names them: {packages}. Install them, and put them on the PATH.")
    must("update apt's lists", "apt-get", "update", "-qq")
    quietly = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    must(f"install {packages}", "apt-get", "install", "-qqy", "--no-install-recommends", *packages.split(), env=quietly)


def checks(arguments: list[str]) -> dict[str, list[str | Path]]:
    return {
        "ruff check": [tool("ruff"), "check"],
        "ruff format": [tool("ruff"), "format", "--check"],
        "mypy": [tool("mypy")],
        "lint-imports": [tool("lint-imports")],
        "tsc": [needed("node"), NODE_MODULES / "typescript/bin/tsc"],
        "tsc, for the viewer": [needed("node"), NODE_MODULES / "typescript/bin/tsc", "-p", "tsconfig.viewer.json"],
        "pytest": [tool("pytest"), "-n", "2", "--dist", "loadgroup", *arguments],
    }


def passes(name: str, command: list[str | Path]) -> bool:
    print(f"\n== {name}", flush=True)
    began = time.monotonic()
    passed = subprocess.call(command) == 0
    print(f"== {name} {'passed' if passed else 'FAILED'} in {time.monotonic() - began:.0f} s", flush=True)
    return passed


def main() -> None:
    os.chdir(ROOT)
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    for name in ("git", "node", "npm"):
        needed(name)
    unless_current(VENV, ["pyproject.toml", "constraints.txt"], install_python_packages)
    unless_current(NODE_MODULES, ["package.json"], install_node_packages)
    install_programs()
    must("download the embedding model", tool("python"), "-c", FETCH_MODEL)
    failed = [name for name, command in checks(sys.argv[1:]).items() if not passes(name, command)]
    if failed:
        sys.exit(f"\nFailed: {', '.join(failed)}.")
    print("\nAll checks passed.")


if __name__ == "__main__":
    main()
