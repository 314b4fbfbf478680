from dataclasses import replace
from pathlib import Path

import pytest

from oda_desktop.models.library import compatible_choice
from oda_desktop.models.providers import Provider
from oda_desktop.ui.settings.models_page import ModelsPage
from tests.support.model_screens import (
    control,
    dialog_over,
    press,
    shown,
    tab_stops,
    type_into,
    words,
)
from tests.support.models import KEY, ask
from tests.support.openai_server import OpenAIServer, Pause, Reply
from tests.support.provider_servers import AnthropicServer

SLOW = 30_000


@pytest.fixture
def page(qtbot, oda):
    yield from shown(qtbot, ModelsPage, oda)


@pytest.fixture
def two_saved(oda, closed_address):
    choices = [compatible_choice(closed_address, name) for name in ("<b>one</b>", "two")]
    for choice in choices:
        oda.models.save(choice, KEY)
    return choices


def editor_for(page, provider, address=None):
    press(page, "Add a model")
    editor = dialog_over(page)
    control(editor, "Provider").setCurrentText(provider.facts.title)
    if address:
        type_into(editor, "Address", address)
    return editor


def test_a_service_is_listed_tested_and_saved(qtbot, oda, serve, system_keyring, page):
    models = ["claude-haiku-4-5", {"id": "claude-sonnet-5-5", "max_input_tokens": 1_000_000}]
    server = serve(AnthropicServer("OK", "Hi.", key=KEY, models=models), Provider.ANTHROPIC)
    assert "No models yet" in words(page)
    editor = editor_for(page, Provider.ANTHROPIC)
    type_into(editor, "API key", KEY)
    press(editor, "List models")
    qtbot.waitUntil(lambda: "Found 2 models." in words(editor), timeout=SLOW)
    press(editor, "Test connection")
    qtbot.waitUntil(lambda: "The model answered." in words(editor), timeout=SLOW)
    with qtbot.waitSignal(page.changed):
        press(editor, "Save")
    assert "claude-sonnet-5-5\nAnthropic · 1,000,000 tokens · text and images" in words(page)
    assert system_keyring.entries == {server.url: KEY}
    assert ask(oda.models.open(oda.models.default())).text == "Hi."


def test_mistakes_are_explained_in_the_dialog(qtbot, oda, serve, page):
    server = serve(OpenAIServer(key=KEY))
    editor = editor_for(page, Provider.COMPATIBLE, "not an address")
    press(editor, "Save")
    assert "must be an http:// or https:// URL" in words(editor)
    type_into(editor, "Address", server.url)
    press(editor, "Save")
    assert "Give the model's name" in words(editor)
    type_into(editor, "API key", "wrong")
    press(editor, "List models")
    qtbot.waitUntil(lambda: "key was not accepted" in words(editor), timeout=SLOW)
    assert oda.models.saved() == []


def test_without_a_keyring_the_screen_says_how_long_a_key_lasts(qtbot, two_saved, page):
    assert "lasts until Oda quits" in words(page)
    editor = editor_for(page, Provider.OPENAI)
    qtbot.waitUntil(lambda: "To keep it, set OPENAI_API_KEY" in words(editor))


def test_a_key_typed_for_one_provider_is_not_kept_for_the_next(page):
    editor = editor_for(page, Provider.OPENAI)
    type_into(editor, "API key", KEY)
    control(editor, "Provider").setCurrentText("Google")
    assert control(editor, "API key").text() == ""


def test_oda_api_key_is_sent_only_once_it_is_ticked(qtbot, serve, monkeypatch, page):
    monkeypatch.setenv("ODA_API_KEY", KEY)
    editor = editor_for(page, Provider.COMPATIBLE, serve(OpenAIServer(key=KEY)).url)
    press(editor, "List models")
    qtbot.waitUntil(lambda: "A key is needed" in words(editor), timeout=SLOW)
    press(editor, "Send this server the key")
    press(editor, "List models")
    qtbot.waitUntil(lambda: "Found 1 model." in words(editor), timeout=SLOW)


def test_closing_the_dialog_ends_a_test_that_hangs(qtbot, serve, page):
    server = serve(OpenAIServer(Reply(pause=(pause := Pause()))))
    editor = editor_for(page, Provider.COMPATIBLE, server.url)
    type_into(editor, "Model", "slow")
    press(editor, "Test connection")
    qtbot.waitUntil(pause.reached.is_set, timeout=SLOW)
    press(editor, "Cancel")
    page._workers.close()
    assert not pause.released.is_set()


def test_editing_keeps_the_key_and_the_default(qtbot, oda, two_saved, page):
    with qtbot.waitSignal(page.changed):
        press(page, "Make two the default")
    press(page, "Edit two")
    editor = dialog_over(page)
    type_into(editor, "Model", "three")
    type_into(editor, "Context size", "64000")
    press(editor, "This model accepts images")
    with qtbot.waitSignal(page.changed):
        press(editor, "Save")
    edited = replace(two_saved[1], name="three", context_tokens=64_000, accepts_images=True)
    assert (oda.models.saved(), oda.models.default()) == ([two_saved[0], edited], edited)
    assert oda.models.keys.find(edited) == KEY


def test_removing_asks_first(qtbot, oda, two_saved, page):
    press(page, "Remove <b>one")
    press(dialog_over(page), "Cancel")
    assert oda.models.saved() == two_saved
    press(page, "Remove <b>one")
    with qtbot.waitSignal(page.changed):
        press(dialog_over(page), "Remove")
    assert oda.models.saved() == two_saved[1:]
    assert "one</b>" not in words(page)


def test_a_download_outlives_the_page_and_removing_it_frees_the_file(qtbot, oda, hub, page):
    hub.pause = Pause()
    press(page, "Download Qwen")
    page.close()
    hub.pause.release()
    qtbot.waitUntil(lambda: oda.models.default() is not None, timeout=SLOW)
    file = Path(oda.models.default().path)
    page.show()
    qtbot.waitUntil(lambda: "This computer ·" in words(page))
    assert not any(stop.startswith("Download") for stop in tab_stops(page))
    press(page, "Remove Qwen")
    assert "downloaded file is deleted" in words(dialog_over(page))
    with qtbot.waitSignal(page.changed):
        press(dialog_over(page), "Remove")
    assert not file.exists()


def test_tab_passes_every_control_from_top_to_bottom(two_saved, page):
    assert tab_stops(page) == [
        "Add a model…",
        "Edit <b>one</b>",
        "Remove <b>one</b>",
        "Make two the default",
        "Edit two",
        "Remove two",
        "Download Qwen3.5 4B (2.7 GB)",
        "Choose a GGUF file…",
    ]
    assert tab_stops(editor_for(page, Provider.COMPATIBLE)) == [
        "Provider",
        "Address",
        "API key",
        "Model",
        "List models",
        "Context size",
        "This model accepts images",
        "Test connection",
        "Cancel",
        "Save",
    ]
