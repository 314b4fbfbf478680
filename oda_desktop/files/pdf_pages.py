"""Reaching one page of a PDF without loading the pages before it."""

from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.generic import NameObject

_INHERITED = ("/Resources", "/MediaBox", "/CropBox", "/Rotate")
_DEEPEST = 100


class Pages:
    """pypdf loads every page to give one. This follows the counts in the tree of pages instead.

    Some writers get those counts wrong; where they do not add up, pypdf's way is used.
    """

    def __init__(self, reader: PdfReader) -> None:
        self._reader = reader
        self._root: Any = reader.root_object["/Pages"]
        self.total = _count(self._root)
        self._counted = self.total > 0 and self._descend(self.total - 1) is not None
        if not self._counted:
            self.total = len(reader.pages)

    def get(self, index: int) -> PageObject:
        page = self._descend(index) if self._counted else None
        return self._reader.pages[index] if page is None else page

    def _descend(self, index: int) -> PageObject | None:
        node = self._root
        inherited: dict[NameObject, Any] = {}
        try:
            for _ in range(_DEEPEST):
                inherited |= {NameObject(key): node[key] for key in _INHERITED if key in node}
                if "/Kids" not in node:
                    page = PageObject(self._reader, node.indirect_reference)
                    page.update(inherited)
                    return page
                node, index = _child(node, index)
        except (LookupError, TypeError, AttributeError):
            pass
        return None


def _child(node: Any, index: int) -> tuple[Any, int]:
    """The child that holds the node's page `index`, and that page's index within it."""
    kids = node["/Kids"]
    # The usual node above pages, which can have thousands.
    if len(kids) == _count(node) and "/Kids" not in (kid := kids[index].get_object()):
        return kid, 0
    kids = [kid.get_object() for kid in kids]
    if sum(map(_count, kids)) == _count(node):
        for kid in kids:
            if index < _count(kid):
                return kid, index
            index -= _count(kid)
    raise LookupError


def _count(node: Any) -> int:
    if "/Kids" not in node:
        return 1
    count = node["/Count"] if "/Count" in node else 0  # noqa: SIM401 (`get` follows no reference)
    return count if isinstance(count, int) else 0
