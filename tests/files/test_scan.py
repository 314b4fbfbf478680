from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oda_desktop.cancellation import Cancellation, Cancelled
from oda_desktop.files import scan
from oda_desktop.files.disk import digest_of
from tests.support.editing import put
from tests.support.seeded import QUICK

TEXTS = st.lists(st.sampled_from(["a", "é", "😀" * 3, "\n", "\r\n", "\r", "\ufeff"]), max_size=30)


@QUICK
@given(TEXTS.map("".join), st.integers(1, 8), st.integers(1, 5), st.integers(3, 9))
def test_a_window_is_the_same_wherever_the_pieces_are_cut(tmp_path, text, first, count, piece):
    path = put(tmp_path / "a.txt", text)
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    if not lines[-1]:
        lines.pop()
    with patch.object(scan, "_PIECE_BYTES", piece):
        found = scan.scan_lines(path, first, count, 4, 1000, Cancellation())
    assert found.lines == [line[:5] for line in lines[first - 1 :][:count]]
    assert (found.total, found.digest) == (len(lines), digest_of(text.encode()))


def test_stop_ends_a_scan(tmp_path):
    cancellation = Cancellation()
    cancellation.cancel()
    with pytest.raises(Cancelled):
        scan.scan_lines(put(tmp_path / "a.txt", "x"), 1, 1, 4, 1000, cancellation)
