"""The Settings page that lists skills, turns them off, and says what is wrong with one."""

from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QWidget

from oda_desktop.assistant.skills import WORKSPACE_SKILLS, Skill
from oda_desktop.chat.chat import Chat
from oda_desktop.chat.oda import Oda
from oda_desktop.ui.desktop import open_folder
from oda_desktop.ui.settings.memory_skills_schedule import CardsPage, card_frame
from oda_desktop.ui.widgets import ElidedLabel, button, check_box, label, row
from oda_desktop.ui.workers import Workers


class SkillsPage(CardsPage[Skill]):
    def __init__(self, oda: Oda, workers: Workers, chat: Chat | None) -> None:
        super().__init__(workers, "Skills")
        self._skills = oda.assistant.skills
        self._chat = chat
        about = label(
            "A skill is a folder with a SKILL.md that teaches Oda one job. Oda loads it when it "
            "fits, or when a message starts with /name. It gains no access beyond the chat's mode.",
            "muted",
            wrap=True,
        )
        reveal = button("Open skills folder", self._open_folder, icon="folder-open")
        self.compose(
            [row((about, 1), reveal, spacing=20)],
            "sparkles",
            f"No skills yet. Put one in your skills folder, or in {WORKSPACE_SKILLS} in a "
            "workspace.",
        )

    def load(self) -> list[Skill]:
        return self._skills.found(self._chat.places if self._chat else None)

    def card(self, entry: Skill) -> QWidget:
        heading = row(
            ElidedLabel(entry.name, "strong"),
            label("Workspace" if entry.in_workspace else "Yours", "badge"),
            None,
            margins=(0, 2, 4, 2),
        )
        place = ElidedLabel(str(entry.folder), "small")
        if entry.problem:
            heading.addWidget(label("Broken", "warning-badge"))
            return card_frame(heading, label(entry.problem, "error", wrap=True), place)
        if entry.overridden:
            heading.insertWidget(2, label("The workspace's is used instead", "warning-badge"))
        switch = check_box("On", entry.enabled)
        switch.setAccessibleName(f"Use {entry.name}")
        switch.setObjectName(f"{entry.name} {entry.in_workspace}")
        switch.toggled.connect(lambda on: self.change(partial(self._skills.set_enabled, entry, on)))
        heading.addWidget(switch)
        about = label(entry.description, "" if entry.usable else "muted", wrap=True)
        return card_frame(heading, about, place)

    def event(self, event: QEvent) -> bool:
        # The user may be back from mending a skill in another program.
        if event.type() == QEvent.Type.WindowActivate:
            self.look_again()
        return super().event(event)

    def _open_folder(self) -> None:
        self.workers.run(self, self._skills.made_user_folder, partial(open_folder, self))
