from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from oda_desktop.models.providers import Provider
from oda_desktop.ui.settings.first_start import FirstStart
from tests.support.hub_server import CONTENT
from tests.support.model_screens import (
    control,
    dialog_over,
    press,
    shown,
    tab_stops,
    type_into,
    words,
)
from tests.support.models import KEY, gguf_header
from tests.support.openai_server import OpenAIServer, Pause
from tests.support.provider_servers import AnthropicServer, OllamaServer, OpenRouterServer

SLOW = 30_000


@pytest.fixture
def screen(qtbot, oda):
    yield from shown(qtbot, FirstStart, oda)


@pytest.fixture
def already_here(serve, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    serve(OllamaServer("OK", models=["qwen"]), Provider.OLLAMA)
    serve(AnthropicServer("OK", key=KEY, models=["claude-sonnet-5-5"]), Provider.ANTHROPIC)


def test_with_nothing_found_it_offers_the_tour(qtbot, screen):
    assert "Ready to use" not in words(screen)
    with qtbot.waitSignal(screen.tour_requested):
        press(screen, "Take the tour")


@pytest.mark.parametrize(
    ("title", "name"), [("Ollama", "qwen"), ("Anthropic", "claude-sonnet-5-5")]
)
def test_what_is_already_here_takes_one_click(qtbot, oda, already_here, screen, title, name):
    with qtbot.waitSignal(screen.changed, timeout=SLOW):
        qtbot.mouseClick(control(screen, f"Use {title}"), Qt.MouseButton.LeftButton)
    assert oda.models.default().label == f"{name} · {title}"


def test_a_pasted_key_goes_to_the_service_that_it_belongs_to(qtbot, oda, serve, screen):
    preselected = serve(AnthropicServer(), Provider.ANTHROPIC)
    serve(OpenRouterServer("OK", key="sk-or-right", models=["a/b"]), Provider.OPENROUTER)
    type_into(screen, "API key", "sk-or-wrong")
    qtbot.keyClick(control(screen, "API key"), Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: "not accepted by OpenRouter" in words(screen), timeout=SLOW)
    assert oda.models.saved() == []
    type_into(screen, "API key", "sk-or-right")
    with qtbot.waitSignal(screen.changed, timeout=SLOW):
        qtbot.keyClick(control(screen, "API key"), Qt.Key.Key_Return)
    assert oda.models.default().name == "a/b"
    assert preselected.headers == []
    assert "lasts until Oda quits" in words(screen)


def test_a_download_shows_its_progress_and_can_be_cancelled_and_resumed(qtbot, oda, hub, screen):
    hub.pause = Pause()
    assert hub.headers == []
    press(screen, "Download Qwen")
    qtbot.waitUntil(lambda: control(screen, "Download progress").value() == 500, timeout=SLOW)
    press(screen, "Cancel download")
    qtbot.waitUntil(lambda: "Downloading" not in words(screen))
    assert oda.models.saved() == []
    hub.pause.release()
    with qtbot.waitSignal(screen.changed, timeout=SLOW):
        press(screen, "Download Qwen")
    assert Path(oda.models.default().path).read_bytes() == CONTENT


def test_a_download_without_a_connection_says_so(qtbot, screen):
    press(screen, "Download Qwen3.5 4B (2.7 GB)")
    qtbot.waitUntil(lambda: "internet connection" in words(screen), timeout=SLOW)


def test_a_picked_file_must_be_a_gguf(qtbot, oda, tmp_path, screen):
    def pick(content):
        (file := tmp_path / "mine.gguf").write_bytes(content)
        press(screen, "Choose a GGUF file")
        dialog = dialog_over(screen)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(file))
        dialog.accept()

    pick(b"<html>")
    qtbot.waitUntil(lambda: "mine.gguf is not a GGUF model file." in words(screen))
    with qtbot.waitSignal(screen.changed):
        pick(gguf_header(8192))
    assert oda.models.default().label == "mine · This computer"


def test_a_server_of_ones_own_can_be_entered(qtbot, oda, serve, screen):
    server = serve(OpenAIServer())
    press(screen, "Connect to my own server")
    editor = dialog_over(screen)
    type_into(editor, "Address", server.url)
    type_into(editor, "Model", "team")
    with qtbot.waitSignal(screen.changed):
        press(editor, "Save")
    assert (oda.models.default().base_url, oda.models.default().name) == (server.url, "team")


def test_tab_passes_every_control_from_top_to_bottom(already_here, screen):
    assert tab_stops(screen) == [
        "Use Anthropic",
        "Use Ollama",
        "Download Qwen3.5 4B (2.7 GB)",
        "Choose a GGUF file…",
        "Service",
        "Get a key",
        "API key",
        "Connect",
        "Connect to my own server…",
        "Open a folder first…",
        "Take the tour",
    ]
