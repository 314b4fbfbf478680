"""What counts as text, and its lines and line endings. Only LF ends a line."""

import codecs
import io

from oda_desktop.errors import FileError

BOM = codecs.BOM_UTF8
LF = b"\n"
CRLF = b"\r\n"

_CHECKED_BYTES = 65_536


class TextCheck:
    """Checks, piece by piece, that a file is UTF-8 without a NUL."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")()

    def feed(self, piece: bytes, *, last: bool) -> None:
        if b"\0" in piece:
            raise FileError(
                "it is a binary file or UTF-16, not UTF-8 text — if it is text, save it as UTF-8, "
                "then retry"
            )
        if piece.isascii() and not self._decoder.getstate()[0]:
            return
        try:
            self._decoder.decode(piece, last)
        except UnicodeDecodeError:
            raise FileError(
                "it is not UTF-8 text — if it is text in another encoding, save it as UTF-8, "
                "then retry"
            ) from None


def require_text(data: bytes) -> None:
    # In pieces, since decoded text can take four times the room, and ASCII needs no decoding.
    check = TextCheck()
    for start in range(0, len(data), _CHECKED_BYTES):
        check.feed(data[start : start + _CHECKED_BYTES], last=start + _CHECKED_BYTES >= len(data))


def is_text(data: bytes) -> bool:
    try:
        require_text(data)
    except FileError:
        return False
    return True


def split_lines(data: bytes) -> list[bytes]:
    """Lines with their endings. `bytes.splitlines` would also break at a lone CR."""
    return io.BytesIO(data).readlines()


def count_lines(data: bytes) -> int:
    return data.count(LF) + (bool(data) and not data.endswith(LF))


def without_ending(line: bytes) -> bytes:
    return line[:-2] if line.endswith(CRLF) else line.removesuffix(LF)


def has_crlf(data: bytes) -> bool:
    # Looking for one byte is some thirty times faster than for two.
    return b"\r" in data and CRLF in data


def with_endings(data: bytes, ending: bytes) -> bytes:
    plain = data.replace(CRLF, LF) if has_crlf(data) else data
    return plain if ending == LF else plain.replace(LF, ending)


def usual_ending(data: bytes) -> bytes:
    """The ending that most lines have."""
    return CRLF if has_crlf(data) and data.count(CRLF) * 2 >= data.count(LF) else LF
