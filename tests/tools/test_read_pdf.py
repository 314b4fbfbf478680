import os
import threading

import psutil
import pytest
from PIL import Image
from pypdf.generic import NameObject

from oda_desktop.chat.items import Status
from oda_desktop.files import pdf
from oda_desktop.tools import read_pdf
from tests.support.approvals import ALLOW, call_answering
from tests.support.media import opened, scan_pdf, text_pdf


def read(chat, writer, **window):
    writer.write(chat.folder / "a.pdf")
    return chat.call("read", file_path="a.pdf", **window)


def numbered(count):
    return text_pdf(f"Text {number}." for number in range(1, count + 1))


def slow_pdf():
    """Its first page takes many seconds to read."""
    return text_pdf(["x\n" * 400_000, "Second"])


def workers():
    children = (
        p for p in psutil.process_iter(["ppid", "cmdline"]) if p.info["ppid"] == os.getpid()
    )
    return [p for p in children if "pdf_worker" in " ".join(p.info["cmdline"] or ())]


@pytest.mark.parametrize(
    ("window", "first", "last", "footer"),
    [
        ({}, 1, 10, "(Showing pages 1-10 of 25. Use offset=11 to continue.)"),
        (
            {"offset": 2, "limit": 99},
            2,
            21,
            "(Showing pages 2-21 of 25. Use offset=22 to continue.)",
        ),
        ({"offset": 25}, 25, 25, "(End of file - total 25 pages)"),
    ],
)
def test_a_pdf_is_read_by_pages(chat, window, first, last, footer):
    pages = "".join(f"--- Page {n} ---\nText {n}.\n\n" for n in range(first, last + 1))
    assert read(chat, numbered(25), **window).text == pages + footer


def test_an_offset_past_the_last_page_is_refused(chat):
    step = read(chat, numbered(2), offset=3)
    assert step.text == 'offset 3 is out of range for "a.pdf" (2 pages)'


def test_a_pdf_is_told_by_content(chat, folder):
    numbered(1).write(folder / "report")
    assert "--- Page 1 ---" in chat.call("read", file_path="report").text
    (folder / "text.pdf").write_text("plain\n")
    assert chat.call("read", file_path="text.pdf").text.startswith("1: plain")
    (folder / "notes.md").write_text("It starts with %PDF-1.7\n")
    assert chat.call("read", file_path="notes.md").text.startswith("1: It starts")


def test_long_pages_end_the_window_early(chat):
    step = read(chat, text_pdf(["word " * 4000] * 4))
    assert step.text.endswith("(Output capped. Showing pages 1-2 of 4. Use offset=3 to continue.)")


def test_one_page_past_the_limit_is_cut_and_says_so(chat):
    step = read(chat, text_pdf(["word " * 20_000]))
    assert len(step.text.encode()) <= 51_200
    assert "The rest of this page is cut" in step.text


def test_a_pdf_that_needs_a_password_is_refused_by_name(chat):
    writer = numbered(1)
    writer.encrypt("open", algorithm="AES-128")
    step = read(chat, writer)
    assert not step.ok
    assert step.text.startswith('cannot read "a.pdf": the PDF needs a password')


def test_a_pdf_with_only_an_owner_password_is_read(chat):
    writer = numbered(1)
    writer.encrypt("", "owner", algorithm="AES-256")
    assert "Text 1." in read(chat, writer).text


def test_a_scan_gives_its_image_turned_as_the_page_is(chat):
    writer = scan_pdf([Image.new("RGB", (80, 40), "red"), Image.new("1", (30, 50))])
    writer.pages[0].rotate(90)
    writer.add_blank_page()
    step = read(chat, writer)
    assert [opened(chat.picture(ref)).size for ref in step.pictures] == [(40, 80), (30, 50)]
    assert (
        "Page 2 ---\n(This page has no text and may be a scan: see attached image 2.)" in step.text
    )
    assert "Page 3 ---\n(This page has no text and no image.)" in step.text


def test_a_stamped_scan_gives_its_text_and_its_image(chat):
    writer = scan_pdf([Image.new("L", (620, 800))])
    writer.pages[0].merge_page(text_pdf(["Copy 7"]).pages[0])
    step = read(chat, writer)
    assert ("Copy 7" in step.text, len(step.pictures)) == (True, 1)


def test_heavy_scans_end_the_window_early(chat, monkeypatch):
    monkeypatch.setattr(read_pdf, "MAX_PICTURE_BYTES", 1)
    step = read(chat, scan_pdf([Image.new("L", (9, 9))] * 2))
    assert len(step.pictures) == 1
    assert step.text.endswith("Use offset=2 to continue.)")


def test_a_scan_gives_a_note_to_a_model_without_image_input(chat, folder):
    scan_pdf([Image.new("RGB", (80, 40))]).write(folder / "a.pdf")
    step, _ = call_answering(chat, ALLOW, "read", sees_images=False, file_path="a.pdf")
    assert (step.ok, step.pictures) == (True, ())
    assert 'may be a scan, but model "Scripted" does not declare image input' in step.text


def test_a_damaged_pdf_is_refused(chat, folder):
    (folder / "a.pdf").write_bytes(b"%PDF-1.7\n1 0 obj <<")
    step = chat.call("read", file_path="a.pdf")
    assert (step.ok, "the PDF is damaged" in step.text) == (False, True)


def test_a_damaged_page_does_not_cost_the_others(chat):
    writer = numbered(2)
    writer.pages[0]["/Contents"].get_object()[NameObject("/Filter")] = NameObject("/Unknown")
    text = read(chat, writer).text
    assert "Page 1 ---\n(This page could not be read" in text
    assert "Text 2." in text


def test_a_slow_page_is_given_up_and_does_not_cost_those_after_it(chat, monkeypatch):
    assert "Second" in read(chat, slow_pdf(), offset=2).text
    monkeypatch.setattr(pdf, "SECONDS", 1)
    assert "not read within 1 s" in chat.call("read", file_path="a.pdf").text
    assert not workers()


def test_stop_ends_the_reading_process(chat, folder):
    slow_pdf().write(folder / "a.pdf")
    steps = []
    thread = threading.Thread(target=lambda: steps.append(chat.call("read", file_path="a.pdf")))
    thread.start()
    while thread.is_alive() and not workers():
        thread.join(0.01)
    chat.stop()
    thread.join()
    assert (steps[0].status, workers()) == (Status.INTERRUPTED, [])


def test_a_text_that_only_begins_with_the_header_is_read_as_text(chat, folder):
    (folder / "notes.txt").write_text("%PDF-1.4\nis how such a file begins.\n")
    assert chat.call("read", file_path="notes.txt").text.startswith("1: %PDF-1.4\n2: is how")
