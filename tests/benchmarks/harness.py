"""Measuring a piece of work beside its baseline."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Figure:
    """One cost, and its baseline's in the same run. Lower is better for both."""

    work: str
    ours: float
    baseline_name: str
    baseline: float
    unit: str = "ms"
    at_most: float | None = None
    """The target, as a multiple of the baseline: 2 is "at most twice", 1 / 5 "five times less"."""

    def __str__(self) -> str:
        ratio = self.ours / self.baseline
        line = (
            f"{self.work}: {self.ours:,.2f} {self.unit}, {_multiple(ratio)} of "
            f"{self.baseline_name} ({self.baseline:,.2f} {self.unit})"
        )
        if self.at_most is None:
            return line
        verdict = "met" if ratio <= self.at_most else "MISSED"
        return f"{line}; target {_multiple(self.at_most)}: {verdict}"


def timed(work: Callable[[], object]) -> float:
    """Milliseconds."""
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def medians(*samplers: Callable[[], float], rounds: int = 9) -> list[float]:
    """Each sampler prepares one round and returns its cost, usually through `timed`.

    They take turns, so that a busy spell of the machine falls on all of them. A first round
    warms them up and is not counted.
    """
    samples = [[sampler() for sampler in samplers] for _ in range(rounds + 1)]
    return [median(column) for column in zip(*samples[1:], strict=True)]


def _multiple(ratio: float) -> str:
    return f"{ratio:,.2f}x" if ratio >= 1 else f"1/{1 / ratio:,.1f}"
