"""Chats, their versions and the turn loop."""
