import configparser
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "packaging" / "desktop_entry.py"


@pytest.fixture
def share(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    return tmp_path / "share"


def run(*words):
    return subprocess.run([sys.executable, SCRIPT, *words], capture_output=True, text=True)


def test_the_entry_names_the_program_and_its_icon_and_can_be_removed(share, tmp_path):
    program = tmp_path / 'my "$oda"'
    program.touch(mode=0o755)

    assert run(program).returncode == 0
    file = configparser.RawConfigParser()
    file.read(share / "applications" / "oda.desktop", "utf-8")
    entry = file["Desktop Entry"]
    assert entry["Exec"] == rf'"{tmp_path}/my \\"\\$oda\\""'
    assert (share / "icons/hicolor/scalable/apps" / f"{entry['Icon']}.svg").is_file()

    assert run("--remove").returncode == 0
    assert not any(path.is_file() for path in share.rglob("*"))


@pytest.mark.parametrize(("name", "cause"), [("oda", "no program"), ("100%", "a plainer name")])
def test_a_program_that_a_menu_could_not_start_gets_no_entry(share, tmp_path, name, cause):
    (tmp_path / "100%").touch(mode=0o755)
    ran = run(tmp_path / name)
    assert ran.returncode == 2
    assert cause in ran.stderr
    assert not share.exists()
