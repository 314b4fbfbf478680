import pytest
from markdown_it import MarkdownIt

from oda_desktop.chat.export import as_markdown
from tests.support.editing import put
from tests.support.models import KEY
from tests.support.turns import calling, editing, reading, writing
from tests.support.wire import Failure, call

MARKUP = "``` <img src=x> ![a](http://127.0.0.1/x)\n````\n# <b>_it_</b>"


def rendered(chat):
    return MarkdownIt().enable("table").render(as_markdown(chat))


def test_the_export_has_messages_steps_changes_and_restores(chat, connect, folder):
    put(folder / "a.txt", "one\n")
    connect(calling(editing("a.txt", "one", "two"), reading("gone")), "It is **two** now.")
    chat.send("Count on")
    chat.rewind(chat.prompts()[0].id, conversation=False)
    text = as_markdown(chat)
    assert text.startswith("# Count on\n\n## You\n\n```text\nCount on\n```\n\n## Oda\n\n")
    assert "**Edit** ` a.txt ` (done)\n\n```diff\n@@ -1 +1 @@\n-one\n+two\n```" in text
    assert "**Read** ` gone ` (refused)" in text
    assert "It is **two** now.\n\n**1 file changed**\n\n- ` a.txt ` +1 −1" in text
    assert text.endswith("**Files only**: 1 restored · 0 deleted · 0 skipped · 0 failed\n")


def test_a_helpers_steps_are_part_of_the_export(chat, connect):
    connect(calling(call("helper", task="Make it")), calling(writing("a.txt")), "Made.", "Done.")
    chat.send("Go")
    assert "**Write** ` a.txt ` (done)" in as_markdown(chat)


def test_text_from_the_user_files_and_errors_stays_text(chat, connect):
    name = "`<img src=x>`\n# ![a](x).txt"
    connect(calling(writing(name, MARKUP), call(MARKUP), reading(MARKUP)), Failure(400, MARKUP))
    chat.send(MARKUP)
    html = rendered(chat)
    assert [html.count(tag) for tag in ("<img", "<b>", "<em>", "<a ", "<h1>")] == [0, 0, 0, 0, 1]


@pytest.mark.parametrize(
    "replies",
    [
        ["<img src=x>"],
        ["See ![a](http://127.0.0.1/x)"],
        ["```\nleft open"],
        ["<!-- left open"],
        ["[a]: http://127.0.0.1/x", "![a]"],
        ["| a | b |\n|---|---|\n| `c | <img src=x>` |"],
    ],
)
def test_a_reply_can_neither_fetch_anything_nor_swallow_the_rest(chat, connect, replies):
    connect(*replies, "The **end**.")
    for _ in range(len(replies) + 1):
        chat.send("Go")
    html = rendered(chat)
    assert "<img" not in html
    assert html.endswith("<p>The <strong>end</strong>.</p>\n")


@pytest.mark.parametrize("content", [b"Gr\xfc\xdfe\n", b"\0\1\2"])
def test_a_deleted_file_need_not_be_text(chat, connect, folder, content):
    put(folder / "a.bin", content)
    connect(calling(call("delete", file_path="a.bin")), "Gone.")
    chat.send("Delete it")
    assert "**Delete** ` a.bin ` (done)" in as_markdown(chat)


def test_a_key_is_in_neither_the_export_nor_the_data_folder(chat, connect, data_dir, monkeypatch):
    monkeypatch.setenv("ODA_API_KEY", KEY)
    chat.set_mode("Full")
    connect(calling(call("shell", command="env")), Failure(400, f"Bad header: Bearer {KEY}"))
    chat.send("Show the environment")
    text = as_markdown(chat)
    assert ["PATH=" in text, "Bad header" in text, KEY in text] == [True, True, False]
    stored = [path.read_bytes() for path in data_dir.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in data for data in stored)
