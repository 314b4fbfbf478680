"""Put Oda in this user's application menu on Linux, or take it out again."""

import argparse
import os
import re
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def exec_value(program: str) -> str:
    """Quoted as an argument, then escaped as a string, as the Desktop Entry format asks."""
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", program)
    return '"' + quoted.replace("\\", "\\\\") + '"'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "program",
        nargs="?",
        default=str(ROOT / ".venv" / "bin" / "oda"),
        metavar="PROGRAM",
        help="the `oda` to start (default: the one that packaging/run.py installed)",
    )
    parser.add_argument("--remove", action="store_true", help="take the entry out")
    options = parser.parse_args()
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    entry = data / "applications" / "oda.desktop"
    icon = data / "icons" / "hicolor" / "scalable" / "apps" / "oda.svg"
    if options.remove:
        entry.unlink(missing_ok=True)
        icon.unlink(missing_ok=True)
        return

    found = shutil.which(options.program)
    if found is None:
        parser.error(f"there is no program {options.program}; install Oda first")
    program = os.path.abspath(found)
    # GLib drops an entry whose program has a % in its path, however that is escaped.
    if "%" in program or not program.isprintable():
        parser.error(f"a menu cannot start {program!r}; move it to a folder with a plainer name")
    text = (ROOT / "packaging" / "oda.desktop").read_text("utf-8")
    for path in (entry, icon):
        path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(ROOT / "resources" / "icons" / "oda.svg", icon)
    entry.write_text(text.replace("Exec=oda", f"Exec={exec_value(program)}"), "utf-8")
    print(f"Wrote {entry}")


if __name__ == "__main__":
    main()
