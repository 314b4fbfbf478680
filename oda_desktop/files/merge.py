"""Three-way merge of text, which gives up rather than write conflict markers."""

from itertools import pairwise

from oda_desktop.files.diff import diff, edited
from oda_desktop.files.text import BOM, is_text


class Conflict(Exception):
    """Both sides changed the same or adjacent lines, or the file is absent or binary."""


def merge(base: bytes | None, ours: bytes | None, theirs: bytes | None) -> bytes | None:
    """`ours` with the change from `base` to `theirs` made too. None is an absent file."""
    if ours in (base, theirs):
        return theirs
    if base == theirs:
        return ours
    if base is None or ours is None or theirs is None:
        raise Conflict
    if not (is_text(base) and is_text(ours) and is_text(theirs)):
        raise Conflict
    # A BOM belongs to the file, not to its first line.
    marked = (theirs if ours.startswith(BOM) == base.startswith(BOM) else ours).startswith(BOM)
    base, ours, theirs = (side.removeprefix(BOM) for side in (base, ours, theirs))
    # An edit that both sides made counts once.
    edits = sorted(
        {*diff(base, ours).edits(), *diff(base, theirs).edits()},
        key=lambda edit: (edit.start, edit.end),
    )
    if any(second.start <= first.end for first, second in pairwise(edits)):
        raise Conflict
    return (BOM if marked else b"") + edited(base, edits)
