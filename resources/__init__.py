"""Files that ship with Oda."""
