"""Importing this loads all that Oda otherwise loads on its first step and rewind."""

import tempfile
from pathlib import Path

from oda_desktop import Oda
from tests.support.editing import turn

with tempfile.TemporaryDirectory() as _scratch, Oda(Path(_scratch) / "data") as _oda:
    _chat = _oda.new_chat(_scratch)
    _chat.rewind(turn(_chat, ("a.txt", None, "one"), ("a.txt", "one", "two")).id)
    _chat.undo_rewind()
    _chat.items()
