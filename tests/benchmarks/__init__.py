"""Benchmarks. Run them with `python -m tests.benchmarks [NAME...]`.

Every function named `bench_*` in a module named `bench_*.py` is one. It is given an empty
scratch folder, and yields `harness.Figure`s.
"""
