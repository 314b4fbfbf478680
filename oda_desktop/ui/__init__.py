"""The window. The only package that imports Qt."""

import builtins

import PySide6.QtCore  # noqa: F401

# For `from __feature__`, which Oda does not use, PySide reads and keeps the source of every
# module that is imported after it, a model SDK's thousands too.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
