import pytest

from oda_desktop import OdaError


@pytest.mark.parametrize("chat_id", [99, 10**30, -1, "one", "", None, 1.5])
def test_an_unknown_chat_id_gets_a_clear_error(oda, chat, chat_id):
    with pytest.raises(OdaError, match="no chat with the id"):
        oda.open_chat(chat_id)


def test_an_id_may_be_text(oda, chat):
    assert oda.open_chat(str(chat.id)) is chat


def test_a_search_covers_earlier_versions_and_takes_its_words_as_text(oda, chat):
    chat.add_prompt("First")
    chat.rewind(chat.add_prompt("Straße, 100% 'sure'").id, restore_anyway=None)
    assert oda.search_chats("STRASSE, 100% 's") == {chat.id}
    assert oda.search_chats("S%e") == set()
