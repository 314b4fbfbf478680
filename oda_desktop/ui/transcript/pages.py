"""A long reply as pages, each a row of the transcript, so that only those in view are laid out."""

from collections.abc import Sequence
from dataclasses import dataclass

from oda_desktop.ui.transcript.segments import Segment, first_unsettled, segments

PARSED_AT_ONCE_CHARS = 12_000
_FINISHED_PROSE_CHARS = 4000
# In a Segment's weights. The most takes some 50 ms to lay out.
_PAGE_WEIGHT = 4000
_MOST_WEIGHT = 12_000

Page = tuple[Segment, ...]


@dataclass(frozen=True)
class Pages:
    text: str = ""
    """As much of the reply as they show."""
    closed: tuple[Page, ...] = ()
    last: Page = ()
    """The only one that further text can change."""

    @property
    def all(self) -> tuple[Page, ...]:
        return (*self.closed, self.last)

    @property
    def origin(self) -> Segment | None:
        """Where reading goes on from, if not from the start."""
        return self.last[0] if self.closed else None

    def extended(self, text: str) -> "Pages":
        """Slow for a long text."""
        return self.ending_in(text, segments(text, _FINISHED_PROSE_CHARS, self.origin))

    def ending_in(self, text: str, found: Sequence[Segment]) -> "Pages":
        """With `found` in place of the last page, and cut if that is too much for one."""
        closed, first, weight = [], 0, 0
        if sum(segment.weight for segment in found) > _MOST_WEIGHT:
            for number, segment in enumerate(found[: first_unsettled(text, found)], 1):
                weight += segment.weight
                if weight >= _PAGE_WEIGHT:
                    closed.append(tuple(found[first:number]))
                    first, weight = number, 0
        return Pages(text, (*self.closed, *closed), tuple(found[first:]))
