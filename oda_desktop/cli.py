"""The `oda` command."""

import argparse
import io
import sys
from collections.abc import Sequence

from oda_desktop import terminal
from oda_desktop.chat.oda import Oda
from oda_desktop.errors import OdaError
from oda_desktop.models.library import compatible_choice


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(words[1:]) if words[:1] == ["run"] else _open_window(words)
    except OdaError as error:
        print(f"oda: {terminal.printable(str(error))}", file=sys.stderr)
        return 1


def _open_window(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="oda",
        description="Open Oda's window.",
        epilog="To run one turn without a window, see: oda run --help",
    )
    parser.add_argument("folder", nargs="?", metavar="FOLDER", help="start a chat in this folder")
    parser.add_argument("--tour", action="store_true", help="take the tour, which needs no model")
    options = parser.parse_args(words)

    from oda_desktop.ui.app import run_window

    return run_window(options.folder, tour=options.tour)


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="oda run",
        description="Run one turn without a window. The chat then shows in the window.",
        epilog="If the server needs a key, set ODA_API_KEY.",
    )
    parser.add_argument("prompt", metavar="PROMPT")
    parser.add_argument("--folder", required=True, metavar="DIR", help="the workspace")
    parser.add_argument(
        "--base-url", required=True, metavar="URL", help="an OpenAI-compatible server"
    )
    parser.add_argument("--model", required=True, metavar="NAME")
    options = parser.parse_args(words)
    if not options.prompt.strip():
        parser.error("PROMPT needs some text")

    choice = compatible_choice(options.base_url, options.model)
    with Oda() as oda:
        return terminal.run(oda.new_chat(options.folder), options.prompt, oda.models.open(choice))
