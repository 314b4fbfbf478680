import pytest

from oda_desktop.errors import Refusal
from oda_desktop.tools.tool import parse_arguments
from tests.support.editing import contents, put, refusal

CALLS = [
    ("edit", {"file_path": "a.txt", "old_string": "x", "new_string": "y"}),
    ("write", {"file_path": "b.txt", "content": "y"}),
    ("read", {"file_path": "a.txt"}),
    ("str_replace_editor", {"command": "create", "path": "{}/b.txt", "file_text": "y"}),
]


@pytest.mark.parametrize(("tool", "arguments"), CALLS, ids=[tool for tool, _ in CALLS])
def test_a_wrong_value_where_text_belongs_is_refused_by_name(chat, folder, tool, arguments):
    put(folder / "a.txt", "x")
    arguments = {name: value.format(folder) for name, value in arguments.items()}
    for name in arguments:
        for value in (None, 7, True, ["x"], {"x": 1}, "x\0", "\ud83d"):
            assert f"`{name}`" in refusal(chat.call(tool, **arguments | {name: value}))
    assert contents(folder) == {"a.txt": b"x"}


def test_an_unknown_tool_command_or_argument_lists_the_known_ones(chat):
    assert "str_replace_editor" in refusal(chat.call("edit_file"))
    assert "insert" in refusal(chat.call("str_replace_editor", command="undo", path="/a"))
    assert "offset" in refusal(chat.call("read", file_path="a", start=1))


@pytest.mark.parametrize("value", [b"bytes", object(), 10**5000], ids=["bytes", "object", "huge"])
def test_what_json_cannot_hold_is_refused_not_raised(chat, value):
    assert "nothing ran" in refusal(chat.call("write", file_path="a", content=value))


@pytest.mark.parametrize("text", ['{"content": "cut', "[]", "7", "[" * 100_000], ids=len)
def test_arguments_that_are_no_json_object_are_refused(text):
    with pytest.raises(Refusal, match="nothing ran"):
        parse_arguments(text)


def test_a_whole_number_may_be_written_with_a_point(chat, folder):
    put(folder / "a.txt", "one\ntwo\n")
    assert chat.call("read", file_path="a.txt", offset=2.0).text.startswith("2: two")


def test_a_blank_command_is_called_empty(chat):
    message = refusal(chat.call("str_replace_editor", command="", path="/a"))
    assert message == "Parameter `command` is empty for command: str_replace_editor"
