"""Hypothesis settings that give the same examples on every run."""

from hypothesis import HealthCheck, settings

QUICK = settings(
    max_examples=150,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
