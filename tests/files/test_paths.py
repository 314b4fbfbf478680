import os

import pytest

from oda_desktop.files.paths import real_path, resolves_to_itself
from tests.support.editing import put


@pytest.fixture
def case_blind(folder, monkeypatch):
    """Look-ups answer as on a disk that ignores case, which a test cannot mount."""

    def exists(path, *_, **__):
        parent, name = os.path.split(path)
        return os.path.isdir(parent) and name.lower() in map(str.lower, os.listdir(parent))

    put(folder / "Src" / "Main.py", "")
    monkeypatch.setattr(os, "access", exists)
    monkeypatch.setattr(os.path, "lexists", exists)


@pytest.mark.usefixtures("case_blind")
def test_a_disk_that_ignores_case_gives_one_spelling(folder):
    assert real_path(folder / "SRC" / "main.PY") == folder / "Src" / "Main.py"
    assert real_path(folder / "src" / "New.py") == folder / "Src" / "New.py"


def test_names_that_differ_in_case_stay_apart_where_the_disk_keeps_them_apart(folder):
    lower, upper = put(folder / "a", "1"), put(folder / "A", "2")
    if lower.samefile(upper):
        pytest.skip("this disk ignores case")
    assert (real_path(lower), real_path(upper)) == (lower, upper)


def test_a_path_resolves_to_itself_only_in_its_real_spelling(folder):
    (folder / "real").mkdir()
    (folder / "link").symlink_to("real")
    (folder / "loop").symlink_to("loop")
    names = ["real", "real/absent/a", "link", "link/a", "loop/a", "real/../real"]
    for linkless in None, set():
        real = [name for name in names * 2 if resolves_to_itself(folder / name, linkless)]
        assert real == names[:2] * 2
