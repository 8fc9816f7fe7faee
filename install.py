"""Install scrubjay for this user and run `scrubjay init`. Run it again to upgrade."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

OLDEST = (3, 11)
# Python 3.6 has to get this far, so the whole file keeps to its syntax.
if sys.version_info < OLDEST:
    sys.exit(f"scrubjay needs Python 3.11 or later, and this is {sys.version.split()[0]}. Use a newer Python.")

SOURCE = Path(__file__).resolve().parent
WINDOWS = sys.platform == "win32"
# When the system's Python is upgraded, a virtual environment may still run but no longer find its packages.
IS_SOUND = f"import os, site, sys; assert sys.version_info >= {OLDEST} and os.path.isdir(site.getsitepackages()[0])"
NO_PIP = (
    "This Python has no `ensurepip` module, and there is no pip 22.3 or later to stand in for it. "
    "On Debian and Ubuntu, run `sudo apt install python3-venv`; elsewhere, install your system's package for it."
)


def program(venv: Path, name: str) -> Path:
    return venv / "Scripts" / f"{name}.exe" if WINDOWS else venv / "bin" / name


def works(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
    except OSError:
        return False


def prepare(venv: Path) -> list[str | Path]:
    """Make a virtual environment, unless a sound one is there. Returns the command for its pip."""
    python = program(venv, "python")
    if not works(python, "-I", "-c", IS_SOUND):
        if not works(sys.executable, "-c", "import venv"):
            sys.exit("This Python has no `venv` module. Install your system's package for it, such as python3-venv.")
        if subprocess.call([sys.executable, "-m", "venv", "--clear", "--without-pip", venv]):
            sys.exit(f"Could not create {venv}. Check that you can write there.")
    own: list[str | Path] = [python, "-I", "-m", "pip"]
    if works(*own, "--version") or works(python, "-I", "-m", "ensurepip"):
        return own
    for pip in ([sys.executable, "-m", "pip"], ["pip3"], ["pip"]):
        if works(*pip, "--python", python, "--version"):
            return [*pip, "--python", python]
    sys.exit(NO_PIP)


def pip_install(venv: Path, *arguments: str | Path) -> None:
    # --no-user undoes a pip.conf that says `user = true`, which no virtual environment allows.
    options = ["--quiet", "--no-user", "--disable-pip-version-check", "--no-warn-script-location"]
    if subprocess.call([*prepare(venv), "install", *options, *arguments]):
        sys.exit("pip failed, for the reason above. Once that is put right, run this again.")


def data_folder() -> Path:
    chosen = os.environ.get("LOCALAPPDATA" if WINDOWS else "XDG_DATA_HOME")
    return Path(chosen or Path.home() / ".local/share").absolute() / "scrubjay"


def is_ours(command: Path, target: Path) -> bool:
    if WINDOWS:
        return str(target.with_name("python.exe")).encode() in command.read_bytes()
    return command.is_symlink() and command.resolve() == target.resolve()


def link(target: Path) -> str | None:
    """Put the command in ~/.local/bin. Returns what the user still has to do, if anything."""
    folder = Path.home() / ".local/bin"
    command = folder / target.name
    try:
        if os.path.lexists(command) and not is_ours(command, target):
            return f"{command} is not from this installer, so it was left alone. The new scrubjay is {target}."
        folder.mkdir(parents=True, exist_ok=True)
        command.unlink(missing_ok=True)
        # Links need special rights on Windows, but there the program is a launcher that works from anywhere.
        (shutil.copyfile if WINDOWS else os.symlink)(target, command)
    except OSError as error:
        return f"Could not write {command}: {error.strerror}. Run scrubjay as {target}."
    if folder.resolve() not in [Path(each).resolve() for each in os.get_exec_path()]:
        return f"{folder} is not on your PATH. Add it to use the `scrubjay` command; the plugin works without."
    first = shutil.which("scrubjay")
    if first and not command.samefile(first):
        return f"{first} comes before {command} on your PATH. Remove it to use the new scrubjay."
    return None


def init(scrubjay: Path, yes: bool) -> int:
    """It imports the repository that it is run in, and scrubjay's own clone is no project of the user's."""
    command: list[str | Path] = [scrubjay, "init", *(["--yes"] if yes else [])]
    if not Path.cwd().resolve().is_relative_to(SOURCE):
        return subprocess.call(command)
    if home := os.environ.get("SCRUBJAY_HOME"):
        os.environ["SCRUBJAY_HOME"] = str(Path(home).expanduser().absolute())
    # Not the user's home folder, which may be a repository of dotfiles.
    with tempfile.TemporaryDirectory() as neutral:
        return subprocess.call(command, cwd=neutral)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-y", "--yes", action="store_true", help="let `scrubjay init` go ahead without asking")
    yes = parser.parse_args().yes
    venv = data_folder() / "venv"
    scrubjay = program(venv, "scrubjay")
    print(f"Installing scrubjay in {venv}. This takes a minute or so.", flush=True)
    if WINDOWS:
        # There a running worker locks its files. Elsewhere it serves on, until it sees the new version or `init` runs.
        works(scrubjay, "stop")
    pip_install(venv, "--upgrade", SOURCE)
    advice = link(scrubjay)
    status = init(scrubjay, yes)
    if advice:
        print(f"Note: {advice}", file=sys.stderr)
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
