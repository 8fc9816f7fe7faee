import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TOKEN, configure, files_holding, scrubjay

from scrubjay.errors import BadInput, NotFound
from scrubjay.registry import skills

MAIN = "---\nname: cut-release\ndescription: Use when asked to cut a release.\nlicense: MIT\n---\n\nRun the script.\n"
FILES = {
    "scripts/tag.sh": '#!/bin/sh\n\ngit tag "$1"\n',
    "pkg/__init__.py": "",
    "notes.md": "\r\nUse Quillfeather.\r\n",
}


def offered(home):
    entries = json.loads(home.activated.read_text())["entries"] if home.activated.exists() else []
    return [Path(each["skill"]).parent for each in entries]


def test_an_activated_skill_is_on_the_disk_just_as_it_was_saved(shop, home):
    shop.skill_save(MAIN, files=FILES)
    assert offered(home) == []
    shop.skill_activate("cut-release")
    [folder] = offered(home)
    found = {each.relative_to(folder).as_posix(): each.read_bytes().decode() for each in folder.rglob("*.*")}
    assert found == {**FILES, "SKILL.md": MAIN} and folder.name == "cut-release"
    assert os.access(folder / "scripts/tag.sh", os.X_OK)
    shop.skill_activate("cut-release", active=False)
    assert not home.skills.exists() and not home.activated.exists()


def test_the_disk_follows_the_trash_and_a_new_secret_pattern(shop, home):
    id = shop.skill_save(MAIN, files=FILES).record.id
    shop.skill_activate("cut-release"), shop.skill_delete("cut-release")
    assert offered(home) == [] and not shop.search("Quillfeather")
    shop.restore([id])
    assert offered(home) == []
    shop.skill_activate("cut-release")
    configure(home, secretPatterns=[{"name": "q", "pattern": "Quill[a-z]+"}])
    shop.catch_up()
    assert (offered(home)[0] / "notes.md").exists() and not files_holding(home, "Quillfeather")


def test_a_changed_skill_has_to_be_activated_again(shop, home):
    first = shop.skill_save(MAIN, files=FILES).record.id
    shop.skill_activate("cut-release")
    assert shop.skill_save(MAIN, files=FILES).record.id == first and offered(home)
    second = shop.skill_save(MAIN, files={"notes.md": "Use walnuts."}).record
    assert shop.skill_list() == [second] == shop.skill_search("walnuts") and not offered(home)
    assert shop.skill_search("Quillfeather") == []
    shop.skill_delete("cut-release", hard=True)
    assert not files_holding(home, "Quillfeather")


def test_a_model_can_neither_activate_nor_replace_what_a_person_has(shop, agent, tmp_path):
    assert "skills activate" in agent("skill_save", text=MAIN)
    agent("skill_save", text=MAIN + "More.")
    shop.skill_activate("cut-release")
    for tool, arguments in (
        ("skill_activate", {"name": "x"}),
        ("skill_save", {"text": MAIN}),
        ("skill_save", {"path": str(tmp_path)}),
    ):
        with pytest.raises((BadInput, NotFound), match="user"):
            agent(tool, **arguments)
    assert not shop.recall("Use cut-release when asked to cut a release? Run the script.").text


def test_the_users_skills_are_in_every_project_unless_it_has_its_own(shop):
    mine, own = shop.skill_save(MAIN, scope="user").record, shop.skill_save(MAIN + "Here.").record
    assert shop.skill_get("cut-release").record == own and shop.skill_list(project="other") == [mine]
    assert shop.skill_get("cut-release", scope="user").record == mine
    with pytest.raises(NotFound, match="List the skills"):
        shop.skill_get("nope")


@pytest.mark.parametrize(
    "path",
    [
        "../x",
        "a/../../x",
        "/etc/x",
        "a\\..\\x",
        "C:x",
        "a//b",
        "a/",
        ".",
        "skill.md",
        "NUL.txt",
        "文" * 100,
        "a\0",
        "A/b/c",
        "a",
        TOKEN,
    ],
)
def test_a_path_cannot_leave_its_skill_or_clash(shop, path):
    with pytest.raises(BadInput):
        shop.skill_save(MAIN, files={"a/b": "One.", path: "Two."})
    assert shop.skill_list() == []


@given(st.text("./\\:a ~", max_size=8))
def test_any_path_that_is_taken_stays_inside(path):
    if skills.is_inside(path):
        assert os.path.normpath(f"/top/{path}") == f"/top/{path}" and "\\" not in path


def test_nor_can_one_from_an_edited_export(shop, home, tmp_path):
    shop.skill_save(MAIN, files={"notes.md": "Out."}), shop.skill_activate("cut-release")
    shop.export(export := tmp_path / "all.jsonl")
    export.write_text(export.read_text().replace('"name":"notes.md"', '"name":"../../../out.md"'))
    scrubjay("import", export, environ={"SCRUBJAY_HOME": str(tmp_path / "other")})
    assert [each.name for each in tmp_path.rglob("*.md")] == ["SKILL.md"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Just words.", "should begin"),
        (MAIN.replace("cut-release", "Cut Release"), "lower-case"),
        (MAIN.replace("description", "about"), "description"),
        (MAIN.replace("license: MIT", "a: 'b"), "YAML"),
        (MAIN.replace("Run the script.", ""), "no instructions"),
    ],
)
def test_a_bad_skill_names_its_fault(shop, text, cause):
    with pytest.raises(BadInput, match=cause):
        shop.skill_save(text)


@given(st.text(min_size=1, max_size=60).filter(str.strip))
def test_any_description_is_read_back(description):
    assert skills.manifest_of(skills.written("a", description, "Do.")).description == " ".join(description.split())


def test_a_folder_as_people_save_it(shop, tmp_path):
    (folder := tmp_path / "cut").mkdir()
    (folder / "SKILL.md").write_text(MAIN.replace("Use when", "Use when:"), "utf-8-sig", newline="\r\n")
    (folder / "key.txt").write_text(f"Use {TOKEN} here."), (folder / "logo.png").write_bytes(b"\x89PNG\0\xff")
    (tmp_path / "outside").write_text("Mine."), (folder / "link").symlink_to(tmp_path / "outside")
    added = scrubjay("skills", "add", folder)
    assert "Use when: asked" in added.stdout and "logo.png" in added.stderr and "link is left out" in added.stderr
    assert "--- key.txt\nUse [REDACTED] here." in scrubjay("skills", "show", "cut-release").stdout
    scrubjay("skills", "activate", "cut-release", environ={"SCRUBJAY_SESSION_ID": "ses_1"}, code=4)
    assert "project\tactive" in scrubjay("skills", "activate", "cut-release").stdout


def test_a_model_cannot_delete_any_of_an_activated_skill(shop, agent):
    skill = shop.skill_save(MAIN, files=FILES)
    shop.skill_activate("cut-release")
    for id in skill.record.id, skill.files[0].id:
        with pytest.raises(BadInput, match="activated"):
            agent("forget", ids=[id])


def test_of_two_that_come_to_share_a_name_the_last_stands(shop, home):
    first = shop.skill_save(MAIN, files=FILES).record.id
    shop.skill_activate("cut-release"), shop.skill_save(MAIN + "Other.", project="other")
    shop.project_merge("other", "shop")
    assert len(shop.skill_list()) == 1 and offered(home) == []
    assert first in shop.skill_delete("cut-release", hard=True).ids


def test_no_file_is_changed_unsaid(shop):
    assert shop.skill_save(MAIN, files={"a": f"Use {TOKEN}.", "b": "Fine."}).blanked == ["a"]
    with pytest.raises(BadInput, match=r"api\.h has an unclosed"):
        shop.skill_save(MAIN, files={"api.h": "// usage: tool <private> <public>"})


@pytest.mark.parametrize(
    ("lines", "description"),
    [
        ("description: Fix issue #12 now", "Fix issue #12 now"),
        ("description: For PDFs.\n  Triggers: pdf", "For PDFs. Triggers: pdf"),
        ("description: >\n  Folded\n  text\nargument-hint: [pr] [priority]", "Folded text"),
    ],
)
def test_front_matter_as_people_write_it(lines, description):
    assert skills.manifest_of(f"---\nname: a\n{lines}\n---\nDo.").description == description
