"""The one stream of events that the window and the command line both draw."""

from collections.abc import Callable
from dataclasses import dataclass

from oda_desktop.chat.items import Item


@dataclass(frozen=True)
class ItemAdded:
    item: Item


@dataclass(frozen=True)
class ItemChanged:
    item: Item


@dataclass(frozen=True)
class TextStreamed:
    item_id: int
    text: str


@dataclass(frozen=True)
class Waiting:
    """Nothing else will come for a while; `reason` says why."""

    reason: str


@dataclass(frozen=True)
class VersionChanged:
    """Another version is current: the whole transcript must be read again."""


Event = ItemAdded | ItemChanged | TextStreamed | Waiting | VersionChanged
Listener = Callable[[Event], None]
