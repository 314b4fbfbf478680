"""The child process of `pdf`. The PDF is its standard input, and it writes lines of JSON."""

import base64
import json
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any, BinaryIO

from pypdf import PageObject, PdfReader
from pypdf.errors import FileNotDecryptedError

from oda_desktop.files.disk import MIB
from oda_desktop.files.pdf import DAMAGED, SECONDS
from oda_desktop.files.pdf_pages import Pages
from oda_desktop.files.pictures import JPEG, MAX_PIXELS, PNG, fit_image

_MEMORY_BYTES = 2048 * MIB
_PAGE_CHARS = 100_000
# A quarter of an em. pypdf's own guess, for a font without a space, runs words together.
_SPACE_WIDTH = 250
# A scan may still carry a page number or a scanner's stamp as text.
_STAMP_CHARS = 60
_SCAN_SIDE = 600
_PICTURES_A_PAGE = 4
_ORIENTATIONS = {90: 6, 180: 3, 270: 8}
_NEEDS_PASSWORD = (
    "the PDF needs a password — open it with the password, save a copy without one, "
    "and read that copy"
)


def main(arguments: Sequence[str]) -> int:
    first, count, *accepted = arguments
    logging.disable()
    _limit_resources()
    # By number, since a bundle without a console may have no sys.stdin or sys.stdout.
    with open(0, "rb", closefd=False) as file, open(1, "wb", closefd=False) as output:
        for message in _messages(file, int(first), int(count), accepted):
            output.write(json.dumps(message).encode() + b"\n")
            output.flush()
    return 0


def _limit_resources() -> None:
    """The limit on processor time holds even if Oda itself is killed meanwhile."""
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: 2 * SECONDS}
        for kind, most in {**limits, resource.RLIMIT_DATA: _MEMORY_BYTES}.items():
            with suppress(ValueError, OSError):  # It may be lower already.
                resource.setrlimit(kind, (most, most))


def _messages(
    file: BinaryIO, first: int, count: int, accepted: Sequence[str]
) -> Iterator[dict[str, Any]]:
    # pypdf raises many kinds of exception for a damaged file.
    try:
        reader = PdfReader(file)
        if reader.is_encrypted and not reader.decrypt(""):
            raise FileNotDecryptedError
        pages = Pages(reader)
    except Exception as error:
        yield {"refusal": _NEEDS_PASSWORD if isinstance(error, FileNotDecryptedError) else DAMAGED}
        return
    yield {"total": pages.total}
    for index in range(first - 1, min(first - 1 + count, pages.total)):
        try:
            yield _read_page(pages.get(index), accepted)
        except Exception:
            yield {"trouble": "it is damaged, or too complex"}


def _read_page(page: PageObject, accepted: Sequence[str]) -> dict[str, Any]:
    text = page.extract_text(space_width=_SPACE_WIDTH).strip()[:_PAGE_CHARS]
    if len(text) > _STAMP_CHARS:
        return {"text": text}
    images = []
    for key, image in page.images.items():
        width, height = int(image.width or 0), int(image.height or 0)
        # Pages may share one list of images. pypdf cannot tell whether a nested one is drawn.
        drawn = image.is_displayed or not isinstance(key, str)
        if drawn and (not text or min(width, height) >= _SCAN_SIDE):
            images.append((width * height, image))
    largest = sorted(range(len(images)), key=lambda n: -images[n][0])[:_PICTURES_A_PAGE]
    pictures = []
    for pixels, image in (images[n] for n in sorted(largest)):
        with suppress(Exception):  # The page's note says how many could not be shown.
            if accepted and pixels <= MAX_PIXELS and (decoded := image.image):
                preferred = PNG if decoded.mode in ("1", "P") else JPEG
                orientation = _ORIENTATIONS.get(page.rotation % 360, 1)
                picture = fit_image(decoded, preferred, accepted, orientation)
                pictures.append(asdict(picture) | {"data": base64.b64encode(picture.data).decode()})
    return {"text": text, "images": len(images), "pictures": pictures}


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
