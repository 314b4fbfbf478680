"""Finds the benchmarks, runs those that were asked for, and prints their figures."""

import argparse
import gc
import importlib
import os
import tempfile
from pathlib import Path


def discover():
    """Each benchmark by its name, `module.function` without the prefixes."""
    found = {}
    # The record goes first: on a virtual disk, syncs stay slow for a while after heavy writing.
    paths = Path(__file__).parent.glob("bench_*.py")
    for path in sorted(paths, key=lambda path: (path.stem != "bench_record", path)):
        module = importlib.import_module(f"{__package__}.{path.stem}")
        for name, function in vars(module).items():
            if name.startswith("bench_"):
                found[f"{path.stem}.{name}".replace("bench_", "")] = function
    return found


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # What offscreen lacks.
    benchmarks = discover()
    parser = argparse.ArgumentParser(
        prog="python -m tests.benchmarks", epilog=f"Benchmarks: {', '.join(benchmarks)}"
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="run those whose name holds it")
    names = parser.parse_args().names
    for wanted in names:
        if not any(wanted in name for name in benchmarks):
            parser.error(f"no benchmark's name holds {wanted!r}; --help lists them")
    for name, benchmark in benchmarks.items():
        if not names or any(wanted in name for wanted in names):
            print(name, flush=True)
            with tempfile.TemporaryDirectory(prefix="oda-benchmark-") as scratch:
                os.environ["ODA_HOME"] = os.path.join(scratch, "oda")
                for figure in benchmark(Path(scratch).resolve()):
                    print(f"  {figure}", flush=True)
            gc.collect()
            os.sync()  # Or the next one would wait for this one's deletions.


if __name__ == "__main__":
    main()
