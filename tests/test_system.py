import re
from pathlib import Path

import pytest

from scrubjay import system

PLATFORM = re.compile(
    r"\bsys\.platform\b|\bos\.(name|uname)\b|\bpsutil\.(WINDOWS|POSIX|LINUX|MACOS)\b"
    r"|^\s*(import|from) (platform|fcntl|msvcrt|winreg)\b|^\s*from (sys|os) import .*\b(platform|name)\b",
    re.MULTILINE,
)
MOUNTS = {
    "/": "ext4",
    "/home": "nfs4",
    "/home/ada/scratch": "xfs",
    "/mnt/c": "9p",
    "/mnt/far": "fuse.sshfs",
    "/mnt/stick": "fuseblk",
    "/Volumes/team": "smbfs",
}


def test_only_one_module_asks_which_platform_this_is():
    here = Path(system.__file__)
    assert [path for path in here.parent.rglob("*.py") if PLATFORM.search(path.read_text("utf-8"))] == [here]


@pytest.mark.parametrize("path", ["/home", "/home/ada/.config", "/mnt/c/Users", "/mnt/far/a", "/Volumes/team/a"])
def test_a_network_disk_is_known_by_its_mount(path):
    assert system.is_on_network_mount(Path(path), MOUNTS)


@pytest.mark.parametrize("path", ["/", "/homely", "/home/ada/scratch/memory", "/mnt/stick/a"])
def test_the_nearest_mount_decides(path):
    assert not system.is_on_network_mount(Path(path), MOUNTS)


def test_a_local_folder_is_not_remote_even_if_it_is_missing_or_a_loop(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert not any(system.is_remote(tmp_path / name) for name in (".", "not/yet", "loop"))


@pytest.mark.parametrize(("mode", "is_open"), [(0o700, False), (0o750, True), (0o701, True)])
def test_open_to_others(tmp_path, mode, is_open):
    tmp_path.chmod(mode)
    assert system.open_to_others(tmp_path) is is_open
    assert not system.open_to_others(tmp_path / "missing")
