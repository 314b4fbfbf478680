"""Trouble for the engine to meet, made without mounts and whoever runs the tests."""

import ctypes
import os
import resource
import sqlite3
from contextlib import closing, contextmanager

_CAPABILITY_VERSION = 0x20080522


@contextmanager
def disk_full_at(size):
    """The system fails every write that would take any file past `size` bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def permissions_apply():
    """Have this thread obey mode bits, even as the superuser."""
    if os.geteuid() != 0:
        yield
        return
    libc = ctypes.CDLL(None)
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    effective, sets[0] = sets[0], 0
    assert libc.capset(header, sets) == 0
    try:
        yield
    finally:
        sets[0] = effective
        assert libc.capset(header, sets) == 0


@contextmanager
def with_mode(path, mode):
    before = path.stat().st_mode
    path.chmod(mode)
    try:
        with permissions_apply():
            yield
    finally:
        path.chmod(before)


def run_sql(data_dir, sql, parameters=()):
    """Look into the database, or damage it, behind Oda's back."""
    with closing(sqlite3.connect(data_dir / "oda.sqlite3")) as connection, connection:
        return connection.execute(sql, parameters).fetchall()


def save_during_next_write(monkeypatch, save):
    """Call `save` once, when Oda has read a file and is about to replace it."""
    fchmod, pending = os.fchmod, [save]

    def interrupted(descriptor, mode):
        fchmod(descriptor, mode)
        if pending:
            pending.pop()()

    monkeypatch.setattr(os, "fchmod", interrupted)
