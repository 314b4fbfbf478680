"""The `oda` command in a process of its own."""

import subprocess
import sys

ODA = (sys.executable, "-P", "-m", "oda_desktop")


def run_words(folder, server, *more):
    return ["run", "Go", "--folder", folder, "--base-url", server.url, "--model", "small", *more]


def run_oda(*words, **options):
    """With no terminal. Returns the finished process, whose output is bytes."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.run([*ODA, *words], **streams | options)
