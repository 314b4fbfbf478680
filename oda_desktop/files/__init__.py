"""Text, atomic replacement, allowed places, diffs and the watcher."""
