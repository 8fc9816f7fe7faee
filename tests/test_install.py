"""install.py, with real Python and pip, in a clone whose package is a stub that needs no download."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

PYPROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
WHEEL = "scrubjay-1-py3-none-any.whl"
BACKEND = f"""
import shutil

def build_wheel(folder, config_settings=None, metadata_directory=None):
    shutil.copy("{WHEEL}", folder)
    return "{WHEEL}"
"""
PROGRAM = """
import os, sys

def main():
    if sys.argv[1] == "init":
        print("in", os.getcwd(), "for", os.environ.get("SCRUBJAY_HOME"))
    print("{name}", *sys.argv[1:])
    return {status}
"""
# It runs install.py in a Python that seems to lack some modules, as do its children.
LACKING = """
import runpy, subprocess, sys

class Popen(subprocess.Popen):
    def __init__(self, command, **options):
        if any(word in {words!r} for word in command):
            command = [sys.executable, "-c", "raise SystemExit(1)"]
        super().__init__(command, **options)

subprocess.Popen = Popen
runpy.run_path("install.py", run_name="__main__")
"""


class Clone:
    def __init__(self, folder):
        self.folder = folder
        shutil.copy(Path(__file__).parents[1] / "install.py", folder)
        (folder / "pyproject.toml").write_text(PYPROJECT)
        (folder / "backend.py").write_text(BACKEND)
        self.release("first")

    def release(self, name, status=0):
        files = {
            "scrubjay.py": PROGRAM.format(name=name, status=status),
            "scrubjay-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: scrubjay\nVersion: 1\n",
            "scrubjay-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "scrubjay-1.dist-info/entry_points.txt": "[console_scripts]\nscrubjay = scrubjay:main\n",
            "scrubjay-1.dist-info/RECORD": "",
        }
        with zipfile.ZipFile(self.folder / WHEEL, "w") as wheel:
            for path, text in files.items():
                wheel.writestr(path, text)

    def python(self, *arguments, cwd=None, **env):
        env = {**os.environ, "PIP_NO_INDEX": "1", **env}
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=cwd or self.folder, env=env, capture_output=True, text=True)


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


@pytest.fixture
def command(user_folder):
    return user_folder / ".local/bin/scrubjay"


def test_installs_upgrades_and_mends(clone, command, user_folder):
    first = clone.python("install.py", "--yes", PIP_USER="1", SCRUBJAY_HOME="kept")
    assert (first.returncode, first.stdout.splitlines()[-1]) == (0, "first init --yes")
    assert "is not on your PATH" in first.stderr
    # init imports the repository that it is run in, which must not be scrubjay's own.
    assert f"in {clone.folder}" not in first.stdout and f"for {clone.folder / 'kept'}" in first.stdout

    clone.release("second", status=3)
    second = clone.python("install.py", PATH=f"{command.parent}{os.pathsep}{os.environ['PATH']}")
    assert (second.returncode, second.stdout.splitlines()[-1], second.stderr) == (3, "second init", "")

    clone.release("third")
    (user_folder / ".local/share/scrubjay/venv/bin/python").unlink()
    third = clone.python(clone.folder / "install.py", cwd=user_folder)
    assert third.returncode == 0 and f"in {user_folder} " in third.stdout
    assert subprocess.check_output([command, "status"], text=True) == "third status\n"


def test_a_strangers_file_is_left_alone(clone, command):
    command.parent.mkdir(parents=True)
    command.write_text("mine")
    done = clone.python("install.py", "--yes")
    assert (done.returncode, command.read_text()) == (0, "mine")
    assert "left alone" in done.stderr


def test_another_pip_stands_in_for_ensurepip(clone, command, user_folder, tmp_path_factory):
    system = tmp_path_factory.mktemp("system")
    if clone.python("-m", "venv", system).returncode:
        pytest.skip("This Python has no ensurepip, so the other tests went this way.")
    done = clone.python("-c", LACKING.format(words=["ensurepip"]), PATH=f"{system}/bin{os.pathsep}{os.defpath}")
    assert done.stdout.splitlines()[-1] == "first init"
    assert not list(user_folder.glob(".local/share/scrubjay/venv/bin/pip*"))


@pytest.mark.parametrize("words", [["import venv"], ["ensurepip", "--python"]], ids=["venv", "pip"])
def test_a_missing_module_names_the_remedy(clone, command, words):
    done = clone.python("-c", LACKING.format(words=words))
    assert (done.returncode, command.exists()) == (1, False)
    assert "python3-venv" in done.stderr


def test_an_old_python_is_told_so(clone, user_folder):
    done = clone.python("-c", "import sys; sys.version_info = (3, 10); import install")
    assert "needs Python 3.11 or later" in done.stderr
    assert not (user_folder / ".local").exists()
