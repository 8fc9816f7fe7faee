import os
from pathlib import Path

import psutil
import pytest
from support import configure, scrubjay

from scrubjay.cli import doctor
from scrubjay.opencode import Site


def failures(check, home):
    return [text for verdict, text in doctor.findings(check, home) if verdict == "FAIL"]


def test_all_is_well_after_init_and_the_probe_leaves_nothing(home):
    scrubjay("init", "--yes", cwd=home.path)
    said = scrubjay("doctor").stdout
    assert "saved, found and erased a probe" in said and all(line.startswith("ok") for line in said.splitlines())
    assert not scrubjay("projects").stdout
    Site().entry.unlink()
    assert "scrubjay init" in failures(doctor.plugin, home)[0]


def test_before_init_it_says_so_and_writes_nothing(user_folder):
    assert "scrubjay init" in scrubjay("doctor", code=1).stdout and not list(user_folder.iterdir())


def test_a_missing_model_is_named_with_its_remedy(home, monkeypatch, user_folder):
    monkeypatch.setenv("HF_HUB_CACHE", str(user_folder / "no-models"))
    assert "FAIL  The embedding model" in (said := scrubjay("doctor", code=1).stdout) and "saved, found" in said


def test_bad_settings_are_named_once(home):
    configure(home, workerPort="high")
    assert scrubjay("doctor", code=1).stdout.count("workerPort") == 1


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes.")
def test_a_file_that_others_can_read_fails_unless_it_is_another_tools(keyword_memory, home):
    (home.path / "theirs.db").touch(0o644)
    assert not failures(doctor.folder, home)
    home.database.chmod(0o644)
    assert "chmod" in failures(doctor.folder, home)[0]


@pytest.mark.skipif(os.name != "posix", reason="Windows is asked another way.")
def test_a_home_on_a_network_disk_gets_a_warning(keyword_memory, home, monkeypatch):
    mount = psutil.disk_partitions(all=True)[0]._replace(mountpoint=str(Path(home.path).parent), fstype="nfs4")
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: [mount])
    assert "network disk" in keyword_memory.status().problems[0]
    assert any(verdict == "note" and "SCRUBJAY_HOME" in text for verdict, text in doctor.findings(doctor.folder, home))
