"""A file that Oda turned into a folder comes back, and never at the cost of the user's files."""

import pytest

from tests.support.editing import contents, done, mode, names, put, reasons, turn, write
from tests.support.faults import run_sql

SCRIPT = {"tool": b"run\n"}


@pytest.fixture(params=["deleted", "moved"])
def prompt(request, chat, folder):
    put(folder / "tool", SCRIPT["tool"]).chmod(0o755)
    prompt = turn(chat)
    if request.param == "moved":
        done(chat.call("move", file_path="tool", new_path="spare"))
        done(chat.call("move", file_path="spare", new_path="tool/main"))
    else:
        done(chat.call("delete", file_path="tool"))
        done(write(chat, "tool/main", SCRIPT["tool"].decode()))
    done(write(chat, "tool/parts/help", "help\n"))
    return prompt


def test_the_file_comes_back_and_an_undo_makes_the_folder_again(chat, folder, prompt):
    as_folder = contents(folder)
    plan = chat.plan_rewind(prompt.id)
    assert names(plan.restorable) == ["help", "main", "tool"]
    assert chat.preview(plan, plan.files[0]).afterwards == SCRIPT["tool"]
    for _ in range(2):
        assert chat.rewind(prompt.id).summary == "1 restored · 2 deleted · 0 skipped · 0 failed"
        assert (contents(folder), mode(folder / "tool")) == (SCRIPT, 0o755)
        assert chat.undo_rewind().summary == "2 restored · 1 deleted · 0 skipped · 0 failed"
        assert contents(folder) == as_folder


@pytest.mark.parametrize("mine", ["tool/mine", "tool/parts/mine", "tool/parts/help"])
@pytest.mark.parametrize(
    ("prompt", "kept"),
    [("deleted", {}), ("moved", {"tool/main": SCRIPT["tool"]})],
    indirect=["prompt"],
)
def test_the_folder_stays_around_the_users_text(chat, folder, prompt, kept, mine):
    put(folder / mine, "mine")
    assert "stay" in reasons(chat.rewind(prompt.id).skipped)["tool"]
    assert contents(folder) == {mine: b"mine"} | kept


def test_an_empty_folder_of_the_users_is_not_removed(chat, folder, prompt):
    (folder / "tool" / "mine").mkdir()
    assert "tool" in names(chat.rewind(prompt.id).skipped)
    assert (folder / "tool" / "mine").is_dir()


@pytest.mark.parametrize("prompt", ["moved"], indirect=True)
def test_a_moved_file_stays_in_the_folder_if_its_copy_is_damaged(chat, data_dir, folder, prompt):
    run_sql(data_dir, "UPDATE copies SET data = x'00'")
    assert names(chat.rewind(prompt.id).failed) == ["tool"]
    assert contents(folder) == {"tool/main": SCRIPT["tool"]}


def test_an_undo_leaves_the_file_once_the_user_has_changed_it(chat, folder, prompt):
    chat.rewind(prompt.id)
    put(folder / "tool", "mine")
    assert names(chat.undo_rewind().skipped) == ["help", "main", "tool"]
    assert contents(folder) == {"tool": b"mine"}


def test_the_place_is_not_taken_for_changed_outside(chat, folder, prompt):
    assert not chat.outside_changes(folder / "tool")
