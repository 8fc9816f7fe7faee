import os
import re
import subprocess
from pathlib import Path

from scrubjay import system
from scrubjay.errors import Unreadable

SECONDS = 20
# These may say which folders are safe.
CONFIG = re.compile(r"GIT_CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_)")


def environment() -> dict[str, str]:
    # GIT_DIR and its kin, set by a hook or by whoever started the worker, would point at another repository.
    environ = {name: value for name, value in os.environ.items() if not name.startswith("GIT_") or CONFIG.match(name)}
    # Older gits know only the second way to keep a partial clone from fetching.
    offline = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    return {**environ, **offline, "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}


def git(folder: Path, *arguments: str, input: str = "", seconds: float = SECONDS) -> str | None:
    """The output, or None if git refuses or is not installed."""
    done = run(folder, *arguments, input=input, seconds=seconds)
    return None if done is None or done.returncode else os.fsdecode(done.stdout).rstrip("\r\n")


def refusal(folder: Path) -> str:
    """Why git will not work here. Its own message often holds the remedy."""
    if (done := run(folder, "rev-list", "--no-walk", "--branches")) is None:
        return "git is not installed, or is not on the PATH."
    return " ".join(os.fsdecode(done.stderr).split())[:500] or "check that `git log` works there."


def run(
    folder: Path, *arguments: str, input: str = "", seconds: float = SECONDS
) -> subprocess.CompletedProcess[bytes] | None:
    try:
        return subprocess.run(
            ["git", "-C", folder, *arguments],
            env=environment(),
            input=os.fsencode(input),
            capture_output=True,
            timeout=seconds,
            **system.HIDDEN,
        )
    except FileNotFoundError:
        return None
    except subprocess.TimeoutExpired as error:
        raise Unreadable(f"git took over {seconds} s in {folder}. Check that `git log` works there.") from error
