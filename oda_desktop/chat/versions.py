"""A chat's tree of versions. None is ever thrown away."""

from collections import defaultdict
from dataclasses import dataclass

from oda_desktop.errors import OdaError
from oda_desktop.store.database import Database


@dataclass(frozen=True)
class Fork:
    """A place where versions part: the ‹2/3› control."""

    shown: int
    """Which of `versions` is on show, from 0."""
    versions: tuple[int, ...]
    """For each branch, the version in it that was visited last."""


class Versions:
    def __init__(self, database: Database, chat_id: int) -> None:
        self._database = database
        self._chat_id = chat_id

    def current(self) -> int:
        row = self._database.row("SELECT version_id FROM chats WHERE id = ?", (self._chat_id,))
        if row is None:
            raise OdaError("This chat has been deleted.")
        return int(row[0])

    def start(self, parent_id: int | None = None, fork_id: int | None = None) -> int:
        return self._database.execute(
            "INSERT INTO versions (chat_id, parent_id, fork_id) VALUES (?, ?, ?)",
            (self._chat_id, parent_id, fork_id),
        )

    def start_before(self, prompt_id: int) -> int:
        """A new version that ends just before a prompt."""
        owner, parent_id, fork_id = self._database.row(
            "SELECT version_id, parent_id, fork_id FROM items"
            " JOIN versions ON versions.id = version_id WHERE items.id = ?",
            (prompt_id,),
        )
        # Going back to a branch's first prompt makes one more branch at the same fork.
        if parent_id is not None and prompt_id == self._opening_prompt(owner):
            return self.start(parent_id, fork_id)
        return self.start(owner, prompt_id)

    def enter(self, version_id: int, position: int, *, with_files: bool) -> None:
        """Leave the current version at a position in the record, and show another.

        Only looking at a version must not change which files belong to it.
        """
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE versions SET left_at = ?1 WHERE (left_at IS NULL OR entered_at < ?1)"
                " AND id = (SELECT version_id FROM chats WHERE id = ?2)",
                (position, self._chat_id),
            )
            connection.execute(
                "UPDATE versions SET entered_at = ?, left_at = iif(?, NULL, left_at),"
                " visit = (SELECT max(visit) + 1 FROM versions WHERE chat_id = ?) WHERE id = ?",
                (position, with_files, self._chat_id, version_id),
            )
            connection.execute(
                "UPDATE chats SET version_id = ? WHERE id = ?", (version_id, self._chat_id)
            )

    def left_at(self, version_id: int | str) -> int | None:
        """The position that has the version's files. None if the files are its own now."""
        sql = "SELECT left_at FROM versions WHERE id = ? AND chat_id = ?"
        row = self._database.row(sql, (str(version_id), self._chat_id))
        if row is None:
            raise OdaError(f"This chat has no version {version_id}.")
        left_at: int | None = row[0]
        return left_at

    def forks(self, spans: list[tuple[int, int]]) -> dict[int, Fork]:
        """The forks along a transcript's spans, by the item that carries the control."""
        rows = self._database.rows(
            "SELECT id, parent_id, fork_id, visit FROM versions WHERE chat_id = ? ORDER BY id",
            (self._chat_id,),
        )
        own_visit = {version: (visit, version) for version, _, _, visit in rows}
        latest = dict(own_visit)
        branches: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for version, parent, fork, _ in reversed(rows):
            if parent is not None:
                latest[parent] = max(latest[parent], latest[version])
                branches[parent][fork].insert(0, version)

        forks = {}
        for depth, (version, end) in enumerate(spans):
            # The branch that keeps a prompt also leads to all that forks off after it.
            original = own_visit[version]
            for prompt_id, siblings in sorted(branches[version].items(), reverse=True):
                choices = (original[1], *(latest[sibling][1] for sibling in siblings))
                if prompt_id < end:
                    forks[prompt_id] = Fork(0, choices)
                elif prompt_id == end:
                    child, child_end = spans[depth + 1]
                    forks[self._carrier(child, child_end)] = Fork(
                        siblings.index(child) + 1, choices
                    )
                original = max(original, *(latest[sibling] for sibling in siblings))
        return forks

    def _opening_prompt(self, version_id: int) -> int | None:
        sql = "SELECT id, kind FROM items WHERE version_id = ? AND kind != 'Restore' ORDER BY id"
        row = self._database.row(f"{sql} LIMIT 1", (version_id,))
        return row[0] if row and row[1] == "Prompt" else None

    def _carrier(self, version_id: int, end: int) -> int:
        """A branch's first prompt or, until it has one, the card of the rewind that made it."""
        prompt_id = self._opening_prompt(version_id)
        if prompt_id and prompt_id < end:
            return prompt_id
        sql = "SELECT min(id) FROM items WHERE version_id = ?"
        return int(self._database.row(sql, (version_id,))[0])
