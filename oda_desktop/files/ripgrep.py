"""Running ripgrep over a folder, with the rules that every search and listing shares."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from oda_desktop.cancellation import Cancellation
from oda_desktop.errors import FileError

# On Windows, a console program that a window starts would open a console of its own.
NO_CONSOLE: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)

_RULES = ("--no-config", "--hidden", "--iglob=!.git", "--no-messages", "--no-ignore-messages")
_PIECE_BYTES = 256 * 1024
_COMPLAINT_BYTES = 2000


class Ripgrep:
    """One run. It follows no link, and respects ignore files with or without git."""

    def __init__(
        self, folder: Path, arguments: Sequence[str], seconds: float, cancellation: Cancellation
    ) -> None:
        self.timed_out = False
        self.skipped_some = False
        """Whether there were files or folders that could not be opened."""
        self._folder, self._arguments = folder, arguments
        self._seconds, self._cancellation = seconds, cancellation

    def pieces(self, separator: bytes) -> Generator[list[bytes], None, None]:
        """The output as it comes, split at `separator`. Closing this ends the process."""
        # Inside a repository the flag would apply ignore files from above its root.
        in_git = any(os.path.lexists(f / ".git") for f in (self._folder, *self._folder.parents))
        command = [_program(), *_RULES, *([] if in_git else ["--no-require-git"]), *self._arguments]
        with (
            tempfile.TemporaryFile() as complaints,
            subprocess.Popen(
                command,
                bufsize=0,
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=complaints,
                creationflags=NO_CONSOLE,
            ) as process,
        ):
            yield from self._read(process, separator)
            self._cancellation.check()
            self.skipped_some = process.returncode not in (0, 1)
            complaints.seek(0)
            if self.skipped_some and (complaint := complaints.read(_COMPLAINT_BYTES)):
                raise FileError(complaint.decode("utf-8", "replace").removeprefix("rg: ").strip())

    def _read(self, process: "subprocess.Popen[bytes]", separator: bytes) -> Iterator[list[bytes]]:
        def time_out() -> None:
            self.timed_out = True
            process.kill()

        assert process.stdout is not None
        timer = threading.Timer(self._seconds, time_out)
        timer.daemon = True
        timer.start()
        try:
            with self._cancellation.calling(process.kill):
                rest = b""
                while piece := process.stdout.read(_PIECE_BYTES):
                    *whole, rest = (rest + piece).split(separator)
                    yield whole
                process.wait()
        finally:
            timer.cancel()
            process.kill()


def _program() -> str:
    # A bundle ships its own, and the wheel puts one among the environment's scripts.
    own = getattr(sys, "_MEIPASS", None) or sysconfig.get_path("scripts")
    for folder in (own, *os.get_exec_path()):
        # A relative entry could lead into the workspace, whose programs are not to be trusted.
        if os.path.isabs(folder) and (found := shutil.which(os.path.join(folder, "rg"))):
            return found
    raise FileError(
        "ripgrep is not installed — install it with the system's package manager "
        "(on Debian or Ubuntu: sudo apt install ripgrep), then retry"
    )
