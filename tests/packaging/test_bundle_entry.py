import os
import runpy
from pathlib import Path


def test_a_bundles_libraries_stay_out_of_the_programs_that_it_starts(monkeypatch):
    bundled = {"LD_LIBRARY_PATH": "/bundle:/mine", "LD_LIBRARY_PATH_ORIG": "/mine", "_PYI_X": "1"}
    monkeypatch.setattr(os, "environ", bundled)
    runpy.run_path(Path(__file__).parents[2] / "packaging/bundle_entry.py")["restore_environment"]()
    assert bundled == {"LD_LIBRARY_PATH": "/mine"}
