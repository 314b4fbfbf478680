"""A chat's kept copies and patches: compressed, and checked when read."""

import zstandard

from oda_desktop.errors import FileError
from oda_desktop.files.diff import Patch
from oda_desktop.files.disk import MIB, digest_of
from oda_desktop.record.limits import FREED
from oda_desktop.record.log import Entry
from oda_desktop.store.database import Database

_DAMAGED = "its kept copy is damaged"


def compress(data: bytes) -> bytes:
    # A step waits for this, so large files take a faster level and every core.
    large = len(data) > MIB
    compressor = zstandard.ZstdCompressor(
        level=1 if large else 3, threads=-1 if large else 0, write_checksum=True
    )
    return compressor.compress(data)


def _decompress(packed: bytes) -> bytes:
    try:
        # As a stream, so that a damaged header cannot ask for a huge allocation.
        stream = zstandard.ZstdDecompressor().decompressobj()
        data = stream.decompress(packed)
    except (zstandard.ZstdError, TypeError):
        raise FileError(_DAMAGED) from None
    if not stream.eof:
        raise FileError(_DAMAGED)
    return data


class Copies:
    """No copy is shared between chats, so freeing one chat's never costs another."""

    def __init__(self, database: Database, chat_id: int) -> None:
        self._database = database
        self._chat_id = chat_id

    def get(self, digest: str) -> bytes | None:
        sql = "SELECT data FROM copies WHERE chat_id = ? AND digest = ?"
        row = self._database.row(sql, (self._chat_id, digest))
        if row is None:
            return None
        data = _decompress(row[0])
        if digest_of(data) != digest:
            raise FileError(_DAMAGED)
        return data

    def has_sound(self, digest: str) -> bool:
        try:
            return self.get(digest) is not None
        except FileError:
            return False

    def put(self, digest: str, packed: bytes) -> None:
        self.drop(digest)
        sql = "INSERT INTO copies VALUES (?, ?, ?)"
        self._database.execute(sql, (self._chat_id, digest, packed))
        self.count(len(packed))

    def drop(self, digest: str) -> None:
        key = (self._chat_id, digest)
        where = "FROM copies WHERE chat_id = ? AND digest = ?"
        if row := self._database.row(f"SELECT length(data) {where}", key):
            self._database.execute(f"DELETE {where}", key)
            self.count(-row[0])

    def patch(self, entry: Entry) -> Patch | None:
        """None if only the step's line counts were kept."""
        row = self._database.row("SELECT patch FROM entries WHERE id = ?", (entry.id,))
        if row is None or row[0] is None:
            return None
        return Patch(_decompress(row[0]), entry.added, entry.removed)

    def stored_bytes(self) -> int:
        sql = "SELECT stored_bytes FROM chats WHERE id = ?"
        return int(self._database.row(sql, (self._chat_id,))[0])

    def count(self, stored_bytes: int) -> None:
        sql = "UPDATE chats SET stored_bytes = stored_bytes + ? WHERE id = ?"
        self._database.execute(sql, (stored_bytes, self._chat_id))

    def free(self) -> None:
        chat = (self._chat_id,)
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM copies WHERE chat_id = ?", chat)
            connection.execute("UPDATE chats SET stored_bytes = 0 WHERE id = ?", chat)
            connection.execute("UPDATE entries SET patch = NULL WHERE chat_id = ?", chat)
            connection.execute(
                "UPDATE entries SET no_copy = ?"
                " WHERE chat_id = ? AND before IS NOT NULL AND no_copy IS NULL",
                (FREED, *chat),
            )
