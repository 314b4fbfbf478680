"""Oda's changes as a patch for `git apply`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from oda_desktop.files.diff import diff
from oda_desktop.files.paths import is_within, shown_path
from oda_desktop.record.review import FileReview


@dataclass(frozen=True)
class Export:
    data: bytes
    left_out: dict[Path, str]
    """The files that the patch cannot hold, each with its reason."""


def export_patch(reviews: Iterable[FileReview], folder: Path) -> Export:
    sections, left_out = [], {}
    for review in reviews:
        if not is_within(review.path, folder):
            left_out[review.path] = "it is outside the chat's folder"
        elif review.problem:
            left_out[review.path] = review.problem
        else:
            name = os.fsencode(shown_path(review.path, folder))
            sections += [_section(name, each.old, each.standing()) for each in review.comparisons]
    return Export(b"".join(sections), left_out)


def _section(name: bytes, old: bytes | None, new: bytes | None) -> bytes:
    if old == new:
        return b""
    old_name, new_name = _quoted(b"a/" + name), _quoted(b"b/" + name)
    header = b"diff --git %s %s\n" % (old_name, new_name)
    if old is None:
        header, old_name = header + b"new file mode 100644\n", b"/dev/null"
    if new is None:
        header, new_name = header + b"deleted file mode 100644\n", b"/dev/null"
    hunks = diff(old or b"", new or b"").text
    return header + (b"--- %s\n+++ %s\n%s" % (old_name, new_name, hunks) if hunks else b"")


def _quoted(name: bytes) -> bytes:
    """Git's C-style quoting, with every byte that could mislead written in octal."""
    plain = [32 < byte < 127 and byte not in b'"\\' for byte in name]
    if all(plain):
        return name
    spelt = (
        bytes([byte]) if fine or byte == 32 else b"\\%03o" % byte
        for byte, fine in zip(name, plain, strict=True)
    )
    return b'"' + b"".join(spelt) + b'"'
