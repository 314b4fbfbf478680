"""Touches every kind of shipped file. .ci/wheel runs this against the installed wheel too."""

import tempfile
from importlib import resources

from tests.support import ui
from tests.support.command import run_oda, run_words
from tests.support.media import text_pdf
from tests.support.openai_server import OpenAIServer, Reply, call


def test_the_tour_plays_in_the_window_and_rewinds(qtbot, oda, tmp_path, monkeypatch):
    monkeypatch.setattr("oda_desktop.chat.tour.SECONDS_PER_WORD", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    window = ui.open_window(oda, tour=True)
    try:
        ui.see(window, "Now it is your turn")
        ui.settle(window)
        assert not window.windowIcon().pixmap(32).isNull()
    finally:
        ui.close_window(window)

    chat = oda.open_chat(oda.chats()[0].id)
    result = chat.rewind(chat.prompts()[0].id)
    assert result.summary == "1 restored · 1 deleted · 1 skipped · 0 failed"
    sample = resources.files("oda_desktop.resources") / "tour" / "report.py"
    assert (chat.folder / "report.py").read_bytes() == sample.read_bytes()


def test_oda_run_searches_reads_a_pdf_and_edits(folder, serve):
    (folder / "a.txt").write_text("needle\n")
    text_pdf(["From the PDF"]).write(folder / "b.pdf")
    calls = [
        call("grep", pattern="needle"),
        call("read", file_path="b.pdf"),
        call("edit", file_path="a.txt", old_string="needle", new_string="thread"),
    ]
    server = serve(OpenAIServer(Reply(calls=calls), "Done."))

    ran = run_oda(*run_words(folder, server))

    assert (ran.returncode, ran.stderr) == (0, b"")
    found, page, _ = (m["content"] for m in server.requests[1]["messages"] if m["role"] == "tool")
    assert "a.txt" in found
    assert "From the PDF" in page
    assert (folder / "a.txt").read_text() == "thread\n"
