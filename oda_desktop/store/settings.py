"""Settings: each group is a dataclass whose fields all have defaults."""

from typing import TypeVar

from oda_desktop.store import codec
from oda_desktop.store.database import Database

T = TypeVar("T")


class Settings:
    """A group is stored under its class's name, which is therefore part of the format."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, group: type[T]) -> T:
        row = self._database.row("SELECT value FROM settings WHERE name = ?", (group.__name__,))
        return codec.decode(group, row[0]) if row else group()

    def set(self, value: object) -> None:
        self._database.execute(
            "REPLACE INTO settings VALUES (?, ?)", (type(value).__name__, codec.encode(value))
        )
