"""Which places moves tie together. Restored one by one, they could lose the moved file."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from oda_desktop.record.log import Cause, Entry, Log


@dataclass(frozen=True)
class Route:
    """Places among which files have travelled since a position, by steps or by restores."""

    places: frozenset[Path]
    left_with_outside_changes: frozenset[Path]
    """The places from which a step took a file that had been changed outside since then."""


def routes_since(log: Log, position: int) -> list[Route]:
    if not (moves := log.moves()):
        return []
    displaced = log.displaced_since(position)
    # An earlier move counts only where a restore since may have repeated or reversed it.
    restored = log.displaced_since(position, by_restores=True)
    revisited = {place for linked in _linked(moves) if linked & restored for place in linked}
    moves = [ends for ends in moves if ends[0] in revisited] + log.moves(position)
    routes = []
    for linked in _linked(moves):
        if len(places := frozenset(linked & displaced)) > 1:
            left = (place for place in places if _left_changed(log.of_file(place, position)))
            routes.append(Route(places, frozenset(left)))
    return routes


def _linked(moves: Iterable[tuple[Path, Path]]) -> Iterable[set[Path]]:
    """The sets of places that chains of moves join."""
    sets: dict[Path, set[Path]] = {}
    for ends in moves:
        small, large = sorted((sets.setdefault(end, {end}) for end in ends), key=len)
        if small is not large:
            large |= small
            sets.update(dict.fromkeys(small, large))
    return {id(places): places for places in sets.values()}.values()


def _left_changed(entries: list[Entry]) -> bool:
    removals = (entry for entry in entries if entry.cause is Cause.STEP and entry.after is None)
    return any(entry.outside_before & ~entries[0].outside_before for entry in removals)
