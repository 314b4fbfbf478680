"""The transcript and the widgets for its items."""
