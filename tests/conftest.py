import os

import pytest

from oda_desktop import Oda

os.environ["QT_QPA_PLATFORM"] = os.environ.get("ODA_TEST_QPA", "offscreen")


@pytest.fixture(autouse=True)
def _own_surroundings(tmp_path_factory, monkeypatch):
    """No test sees the real home folder, data folder, keyring or keys."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("ODA_HOME", str(home / "oda"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL")):
            monkeypatch.delenv(name)


@pytest.fixture
def folder(tmp_path):
    path = tmp_path.resolve() / "work"
    path.mkdir()
    return path


@pytest.fixture
def data_dir(tmp_path):
    return tmp_path.resolve() / "data"


@pytest.fixture
def oda(data_dir):
    with Oda(data_dir) as opened:
        yield opened


@pytest.fixture
def chat(oda, folder):
    return oda.new_chat(folder)
