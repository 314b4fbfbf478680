"""The log of changes, the kept copies, and planning and running a restore."""
