import pytest

from tests.support import ui


@pytest.fixture
def empty_window(qtbot, oda):
    """With no chat, and on `oda` itself, which holds the keys that no keyring takes."""
    window = ui.open_window(oda)
    yield window
    ui.close_window(window)
