"""What outlasts a chat: notes, skills and scheduled tasks. None of it enters a chat's record."""

from oda_desktop.assistant.memory import Memory
from oda_desktop.assistant.schedule import Schedule
from oda_desktop.assistant.skills import Skills
from oda_desktop.store.database import Database


class Assistant:
    def __init__(self, database: Database) -> None:
        self.memory = Memory(database)
        self.skills = Skills(database)
        self.schedule = Schedule(database)
