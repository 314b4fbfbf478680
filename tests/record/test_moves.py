"""Taking a move back never leaves the file in neither place."""

import random
from itertools import pairwise

import pytest

from tests.support.editing import (
    contents,
    done,
    edit,
    mode,
    names,
    numbered,
    put,
    reasons,
    retype,
    turn,
)
from tests.support.faults import run_sql

TEXT = numbered(20)


@pytest.fixture
def path(folder):
    return put(folder / "a.txt", TEXT)


def move(chat, *places):
    for old, new in pairwise(places):
        done(chat.call("move", file_path=old, new_path=new))


@pytest.mark.parametrize("route", [("a.txt", "z.txt"), ("a.txt", "b.txt", "z.txt")])
@pytest.mark.parametrize("trouble", ["freed", "damaged", "new file", "folder"])
def test_a_moved_file_stays_if_its_old_place_is_not_put_back(chat, data_dir, path, route, trouble):
    prompt = turn(chat, ("other.txt", None, "x"))
    move(chat, *route)
    {
        "freed": chat.free_copies,
        "damaged": lambda: run_sql(data_dir, "UPDATE copies SET data = x'00'"),
        "new file": lambda: put(path, "mine"),
        "folder": path.mkdir,
    }[trouble]()
    if trouble in ("freed", "folder"):
        assert names(chat.plan_rewind(prompt.id).unrestorable) == ["a.txt", "z.txt"]
    result = chat.rewind(prompt.id)
    assert 'moved here from "a.txt"' in reasons(result.skipped)["z.txt"]
    assert names(result.deleted) == ["other.txt"]
    assert path.with_name("z.txt").read_text() == TEXT


@pytest.mark.parametrize(
    ("tick", "expected"),
    [
        (None, {"b.txt": TEXT.replace("<1>", "one").replace("<10>", "mine")}),
        ("keep_mine", {"a.txt": TEXT.replace("<10>", "mine")}),
        ("restore_anyway", {"a.txt": TEXT}),
    ],
)
def test_the_users_edit_travels_with_a_moved_file(chat, folder, path, tick, expected):
    prompt = turn(chat, ("a.txt", "<1>", "one"))
    retype(path, "<10>", "mine")
    move(chat, "a.txt", "b.txt")
    chat.rewind(prompt.id, **({tick: [path]} if tick else {}))
    assert contents(folder) == {name: text.encode() for name, text in expected.items()}
    assert chat.only_copies() == ([folder / "b.txt"] if tick == "restore_anyway" else [])
    chat.free_copies()
    assert chat.only_copies() == []


@pytest.mark.parametrize("route", [("new.txt", "z.txt"), ("new.txt", "b.txt", "z.txt")])
def test_the_users_edit_of_a_file_that_oda_made_and_then_moved_needs_a_tick(chat, folder, route):
    first = turn(chat, ("new.txt", None, TEXT))
    retype(folder / "new.txt", "<10>", "mine")
    second = turn(chat)
    move(chat, *route)
    before = contents(folder)
    assert names(chat.plan_rewind(second.id).restorable) == ["new.txt", "z.txt"]
    plan = chat.plan_rewind(first.id)
    (file,) = plan.changed_outside
    assert not file.can_keep_mine
    assert 9 in chat.preview(plan, file).lost_lines
    for ticks in ({}, {"keep_mine": [file]}):
        assert names(chat.rewind(first.id, **ticks).skipped) == ["z.txt"]
    assert contents(folder) == before
    chat.rewind(first.id, restore_anyway=[file])
    assert (contents(folder), chat.only_copies()) == ({}, [file.path])
    chat.undo_rewind()
    assert (contents(folder), chat.only_copies()) == (before, [])


def test_an_edit_at_the_new_place_stays_there_and_the_old_file_comes_back(chat, folder, path):
    prompt = turn(chat)
    move(chat, "a.txt", "b.txt")
    put(folder / "b.txt", "mine")
    chat.rewind(prompt.id)
    assert contents(folder) == {"a.txt": TEXT.encode(), "b.txt": b"mine"}


def test_an_undo_does_not_lose_a_moved_file_either(chat, folder, path):
    prompt = turn(chat)
    move(chat, "a.txt", "b.txt")
    chat.rewind(prompt.id)
    put(folder / "b.txt", "mine")
    assert names(chat.undo_rewind().skipped) == ["a.txt", "b.txt"]
    assert contents(folder) == {"a.txt": TEXT.encode(), "b.txt": b"mine"}


@pytest.mark.parametrize("whole_chat", [False, True])
def test_reverting_a_moved_file_moves_it_back(chat, folder, path, whole_chat):
    turn(chat, ("other.txt", None, "x"))
    move(chat, "a.txt", "c.txt")
    chat.settle()
    files = chat.changed_files(None if whole_chat else chat.turn_stretches()[-1])
    chat.revert_file(next(file for file in files if file.path.name == "c.txt"))
    assert contents(folder) == {"a.txt": TEXT.encode(), "other.txt": b"x"}


def test_a_move_before_the_prompt_ties_nothing_together(chat, folder, path):
    turn(chat)
    move(chat, "a.txt", "b.txt")
    prompt = turn(chat, ("a.txt", None, "new"), ("b.txt", "<1>", "one"))
    put(folder / "b.txt", "mine")
    chat.rewind(prompt.id)
    assert contents(folder) == {"b.txt": b"mine"}


def test_an_earlier_move_does_not_hold_back_a_new_file_at_its_old_place(chat, folder, path):
    turn(chat)
    move(chat, "a.txt", "b.txt")
    prompt = turn(chat, ("a.txt", None, "new"))
    done(chat.call("delete", file_path="b.txt"))
    put(folder / "b.txt", "mine")
    assert names(chat.rewind(prompt.id).deleted) == ["a.txt"]
    assert contents(folder) == {"b.txt": b"mine"}


def test_files_that_swapped_places_go_back_together_or_not_at_all(chat, folder, path):
    other, prompt = put(folder / "b.txt", "b"), turn(chat)
    for old, new in (("a.txt", "spare"), ("b.txt", "a.txt"), ("spare", "b.txt")):
        move(chat, old, new)
    put(path, "mine")
    chat.rewind(prompt.id)
    assert (path.read_text(), other.read_text()) == ("mine", TEXT)


def test_modes_follow_their_files_through_a_rewind_and_its_undo(chat, folder, path):
    path.chmod(0o755)
    prompt = turn(chat)
    done(chat.call("delete", file_path="a.txt"))
    put(path, "private").chmod(0o600)
    chat.rewind(prompt.id, restore_anyway=[path])
    assert (path.read_text(), mode(path)) == (TEXT, 0o755)
    chat.undo_rewind()
    assert (path.read_text(), mode(path)) == ("private", 0o600)


def test_a_conflict_holds_back_the_files_that_changed_places_with_it(chat, folder, path):
    other, prompt = put(folder / "b.txt", "b"), turn(chat)
    move(chat, "b.txt", "c.txt")
    move(chat, "a.txt", "b.txt")
    put(path, "mine")
    chat.rewind(prompt.id, keep_mine=[path])
    assert (path.read_text(), other.read_text()) == ("mine", TEXT)


def test_a_turns_move_is_not_reverted_while_its_old_place_stays_empty(chat, folder, path):
    prompt, first = turn(chat), chat.version
    move(chat, "a.txt", "b.txt")
    chat.rewind(prompt.id)
    move(chat, "a.txt", "c.txt")
    chat.switch_version(first)
    chat.revert_file(chat.changed_files(chat.turn_stretches()[0])[-1])
    assert list(contents(folder).values()) == [TEXT.encode()]


def is_free(place):
    return not place.exists() and not any(parent.is_file() for parent in place.parents)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("layout", ["a b c d", "a b a/c a/d b/e"])
def test_no_mix_of_moves_and_ways_back_loses_the_users_text_without_a_tick(
    chat, folder, layout, seed
):
    chance, places = random.Random(seed), [folder / name for name in layout.split()]
    prompts, versions, typed = [turn(chat)], [chat.version], set()
    for number in range(30):
        place, other = chance.sample(places, 2)
        keep_mine = chance.choice([[], places])
        match chance.choice(["move"] * 3 + ["type", "type", "write", "prompt", "back", "back"]):
            case "move" if place.is_file() and is_free(other):
                move(chat, place, other)
            case "type" if place.is_file() or is_free(place):
                place.parent.mkdir(exist_ok=True)
                typed.add(f"user{number}")
                with place.open("a") as file:
                    file.write(f"user{number}\n")
            case "write" if is_free(place):
                turn(chat, (place, None, TEXT))
            case "prompt":
                prompts.append(turn(chat))
            case "back" if number % 3 == 0:
                chat.switch_version(chance.choice(versions), keep_mine=keep_mine)
            case "back":
                prompt, conversation = chance.choice(prompts), chance.random() < 0.7
                chat.rewind(prompt.id, keep_mine=keep_mine, conversation=conversation)
                versions.append(chat.version)
                if number % 3 == 1:
                    chat.undo_rewind()
        assert typed <= set(b" ".join(contents(folder).values()).decode().split())


def test_the_summary_tells_a_move_and_counts_only_the_lines_edited(chat, folder, path):
    turn(chat)
    move(chat, "a.txt", "b.txt")
    done(edit(chat, "b.txt", "<1>", "one"))
    assert [(f.path.name, f.moved.name, f.added, f.removed) for f in chat.changed_files(None)] == [
        ("a.txt", "b.txt", 0, 0),
        ("b.txt", "a.txt", 1, 1),
    ]


def test_the_summary_follows_a_file_through_several_moves(chat, folder, path):
    def moves():
        return [(file.path.name, file.moved and file.moved.name) for file in chat.changed_files()]

    turn(chat, ("new.txt", None, "new"))
    for old, new in ("a.txt", "b.txt"), ("b.txt", "c.txt"), ("new.txt", "newer.txt"):
        move(chat, old, new)
    assert moves() == [("a.txt", "c.txt"), ("c.txt", "a.txt"), ("newer.txt", None)]
    done(chat.call("delete", file_path="c.txt"))
    assert moves() == [("a.txt", None), ("newer.txt", None)]


@pytest.mark.parametrize("whole_chat", [False, True])
@pytest.mark.parametrize(
    ("moves", "reverted"),
    [("ab", "a"), ("ab bc", "c"), ("ab bc", "a"), ("ab bc cd", "d"), ("at xa tx", "x")],
)
def test_reverting_a_moved_file_leaves_no_name_in_between(
    chat, folder, moves, reverted, whole_chat
):
    for name in "ax":
        put(folder / name, name)
    turn(chat)
    for old, new in moves.split():
        move(chat, old, new)
    chat.settle()
    files = chat.changed_files(None if whole_chat else chat.turn_stretches()[-1])
    chat.revert_file(next(file for file in files if file.path.name == reverted))
    assert contents(folder) == {"a": b"a", "x": b"x"}
