"""A long reply as pages, each a row of the transcript, so that only those in view are laid out."""

import re
from dataclasses import dataclass

from oda_desktop.ui.transcript.segments import Segment, first_unsettled, segments

PARSED_AT_ONCE_CHARS = 12_000
_FINISHED_PROSE_CHARS = 4000
# In a Segment's weights. The most takes some 50 ms to lay out.
_PAGE_WEIGHT = 4000
_MOST_WEIGHT = 12_000
_LINK_DEFINITION = re.compile(r"^ {0,3}\[[^\]\n]+\]: ", re.MULTILINE)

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

    def still_fit(self, text: str) -> bool:
        """A link that is defined further down is found only by reading all of the text again."""
        return text.startswith(self.text) and not _LINK_DEFINITION.search(text)

    def extended(self, text: str) -> "Pages":
        """Slow for a long text."""
        found = segments(text, _FINISHED_PROSE_CHARS, self.origin)
        return Pages(text, self.closed, tuple(found)).turned()

    def turned(self) -> "Pages":
        """With the last page cut, if it holds too much for one."""
        closed, first, weight = [], 0, 0
        if sum(segment.weight for segment in self.last) > _MOST_WEIGHT:
            settled = self.last[: first_unsettled(self.text, self.last)]
            for number, segment in enumerate(settled, 1):
                weight += segment.weight
                if weight >= _PAGE_WEIGHT:
                    closed.append(settled[first:number])
                    first, weight = number, 0
        return Pages(self.text, (*self.closed, *closed), self.last[first:])
