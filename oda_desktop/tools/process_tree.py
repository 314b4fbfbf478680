"""Starting a command in the system's shell, and ending every process that it started."""

import os
import shutil
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

from oda_desktop.files.child import NO_CONSOLE

# Inherited by all that a command starts, so that one which detaches itself is still found.
_MARK = "ODA_COMMAND_ID"
_KEY_NAMES = (
    *("ANTHROPIC_AUTH_TOKEN", "OPENAI_ADMIN_KEY", "AWS_BEARER_TOKEN_BEDROCK"),
    *("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"),
)
_NO_TERMINAL = {"TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat", "GIT_TERMINAL_PROMPT": "0"}
_TIDY_SECONDS = 1.0
_GIVE_UP_SECONDS = 5.0


class ProcessTree:
    def __init__(self, command: str, folder: Path) -> None:
        """Its output and its errors both come through `shell.stdout`."""
        self._mark = uuid.uuid4().hex
        # Looking into each process would take longer than most commands. Windows soon reuses ids.
        self._older = set(psutil.pids() if sys.platform != "win32" else ())
        self.shell = subprocess.Popen(
            _shell_words(command),
            bufsize=0,
            cwd=folder,
            env={**_environment(), **_NO_TERMINAL, "PWD": str(folder), _MARK: self._mark},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            creationflags=NO_CONSOLE,
        )
        self._root = psutil.Process(self.shell.pid)
        self._guard = _guard(self.shell.pid)

    def end(self) -> bool:
        """Ask each process to end, then force it. Returns whether any was still running."""
        start = time.monotonic()
        known: set[psutil.Process] = set()
        while (members := self._members(known)) and time.monotonic() - start < _GIVE_UP_SECONDS:
            forcing = time.monotonic() - start > _TIDY_SECONDS
            for process in members:
                with suppress(psutil.Error):
                    if forcing:
                        process.kill()
                    elif process not in known:
                        process.terminate()
            known |= members
            time.sleep(0.02)
        with suppress(subprocess.TimeoutExpired):
            self.shell.wait(_TIDY_SECONDS)
        if self._guard:
            self._guard.kill()
            self._guard.communicate()
        return bool(known)

    def _members(self, known: set[psutil.Process]) -> set[psutil.Process]:
        members: set[psutil.Process] = set()
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                if pid in self._older and not known and not self._shares_session(pid):
                    continue
                process = psutil.Process(pid)
                if process not in members and (process in known or self._belongs(process)):
                    members.add(process)
                    members.update(process.children(recursive=True))
        return set(filter(_is_alive, members))

    def _shares_session(self, pid: int) -> bool:
        return sys.platform != "win32" and os.getsid(pid) == self.shell.pid

    def _belongs(self, process: psutil.Process) -> bool:
        if self._shares_session(process.pid):
            return True
        if process.create_time() < self._root.create_time():
            return False
        return process == self._root or process.environ().get(_MARK) == self._mark


def _guard(group: int) -> subprocess.Popen[bytes] | None:
    """Ends the command's process group if Oda is killed, which closes the guard's input."""
    if sys.platform != "win32":
        with suppress(OSError):  # The command has started, and must still be looked after.
            words = ["/bin/sh", "-c", f"read line; kill -s KILL -- -{group}"]
            return subprocess.Popen(words, stdin=subprocess.PIPE, env={}, start_new_session=True)
    return None


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _shell_words(command: str) -> list[str]:
    if sys.platform == "win32":
        folder = Path(os.environ["SYSTEMROOT"], "System32", "WindowsPowerShell", "v1.0")
        script = f"[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); {command}"
        return [str(folder / "powershell.exe"), "-NoProfile", "-NonInteractive", "-Command", script]
    # Models write for bash, which a few systems lack.
    return [shutil.which("bash") or "/bin/sh", "-c", "--", command]


def _environment() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if not name.upper().endswith("_API_KEY") and name.upper() not in _KEY_NAMES
    }
