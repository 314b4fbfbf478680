import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtWidgets import QWidget

from oda_desktop.ui.prose import Prose
from oda_desktop.ui.transcript.markdown import CodeBlock, MarkdownView
from oda_desktop.ui.transcript.segments import segments
from oda_desktop.ui.workers import Workers
from tests.support import ui
from tests.support.seeded import QUICK

BLOCKS = [
    *("Plain **bold** words.\n\n", "# Title\n", "> quoted\n\n", "word " * 400 + "\n\n"),
    *("```py\nx = 1\n\ny = 2\n```\n", "~~~\n```\n~~~\n", "| a | b |\n|---|---|\n| 1 | 2 |\n\n"),
    "".join(f"- {'item ' * 40}\n" for _ in range(9)) + "\n",
]


@pytest.fixture
def workers(qapp):
    made = Workers()
    yield made
    made.close()


def contents(view):
    view.show()
    parts = (w for w in ui.shown(view, QWidget) if isinstance(w, Prose | CodeBlock))
    ui.spin()
    return [
        word
        for part in sorted(parts, key=view.layout().indexOf)
        for word in (part.toPlainText().split() if isinstance(part, Prose) else [part.code()])
    ]


@QUICK
@given(st.lists(st.sampled_from(BLOCKS), max_size=5), st.integers(0, 200))
def test_a_streamed_reply_ends_up_as_the_whole_text_would(workers, blocks, size):
    text, size = "".join(blocks), size + 1 + sum(map(len, blocks)) // 25
    streamed, whole = MarkdownView(workers, ""), MarkdownView(workers, text)
    for start in range(0, len(text), size):
        streamed.append(text[start : start + size])
    assert contents(streamed) == contents(whole)
    for view in (streamed, whole):
        view.deleteLater()


def test_a_long_reply_fills_in_and_keeps_what_streams_meanwhile(workers):
    text = "".join(f"Paragraph {number}.\n\n" for number in range(2000))
    view, filled = MarkdownView(workers, text), []
    view.filled.connect(lambda: filled.append(True))
    view.append("The end.")
    ui.until(lambda: filled)
    assert contents(view) == f"{text}The end.".split()
    view.deleteLater()


def test_a_flood_of_text_is_shown_a_part_at_a_time(workers):
    text = "".join(BLOCKS) * 2
    view, filled = MarkdownView(workers, ""), []
    view.filled.connect(lambda: filled.append(True))
    view.append(text)
    assert not view.findChildren(CodeBlock)
    ui.until(lambda: filled)
    whole = MarkdownView(workers, text)
    assert contents(view) == contents(whole)
    for made in (view, whole):
        made.deleteLater()


def test_a_long_list_is_cut_where_its_numbers_go_on():
    counted = segments("".join(f"{number}. item\n" for number in range(3, 9)), 20)
    assert [part.content.split("\n")[0] for part in counted] == ['<ol start="3">', '<ol start="6">']
    assert len(segments("1. item\n" * 6, 20)) == 1
