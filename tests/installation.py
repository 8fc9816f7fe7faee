"""A second scrubjay: a real copy of the package, of another version, in a virtual environment of its own."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import scrubjay


class Installation:
    def __init__(self, folder, version):
        venv.create(folder, symlinks=True)
        self.python = str(folder / "bin/python")
        packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
        self.package = shutil.copytree(Path(scrubjay.__file__).parent, packages / "scrubjay")
        (packages / "dependencies.pth").write_text("\n".join(path for path in sys.path if path.endswith("-packages")))
        self.become(version)

    def become(self, version):
        (self.package / "version.py").write_text(f'__version__ = "{version}"\n')
        # Python would trust it if the new file had the size, and the second, of the old.
        for compiled in self.package.glob("__pycache__/version.*"):
            compiled.unlink()

    def append(self, name, text):
        with (self.package / name).open("a") as file:
            file.write(f"\n{text}\n")

    def run(self, *arguments):
        subprocess.run([self.python, "-P", "-m", "scrubjay", *arguments], check=True, timeout=120)
