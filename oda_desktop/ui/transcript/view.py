"""The transcript: a row for each item, made only when it comes into view."""

from bisect import bisect_left
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from oda_desktop.chat.items import Compaction, Notice, Prompt, Reply, Restore, Step, Summary
from oda_desktop.ui.code.view import CodeView
from oda_desktop.ui.prose import Prose
from oda_desktop.ui.scrolling import RowList
from oda_desktop.ui.session import Session
from oda_desktop.ui.theme import READING_WIDTH, em
from oda_desktop.ui.transcript.actions import Actions
from oda_desktop.ui.transcript.approval import ALLOW
from oda_desktop.ui.transcript.finding import Match, point_at
from oda_desktop.ui.transcript.messages import ReplyRow, compaction_row, notice_row, prompt_row
from oda_desktop.ui.transcript.parts import Surroundings
from oda_desktop.ui.transcript.result_cards import restore_card, summary_card
from oda_desktop.ui.transcript.step_card import StepCard
from oda_desktop.ui.widgets import column, frame


class TranscriptView(RowList):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(follows_end=True, widest=READING_WIDTH)
        self.setAccessibleName("Transcript")
        self._session = session
        self._around = Surroundings(session, actions, self._hold_position)
        self._ids: list[int] = []
        self._found = ""
        self._to_reveal: Match | None = None
        self.stays_for: int | None = None
        """A version whose coming on show leaves the view at the fork."""
        session.items.reloaded.connect(self.reload)
        session.items.added.connect(self._extend)
        session.items.changed.connect(self._update)
        session.items.text_streamed.connect(self._stream)
        session.items.output_shown.connect(self._show_output)
        self.reload()

    def make_row(self, index: int) -> QWidget:
        item, around = self._session.items.get(self._ids[index]), self._around
        match item:
            case Prompt():
                made = prompt_row(item, around)
            case Reply():
                made = ReplyRow(item, around)
                made.offer_copy(self._ends_turn(index))
                made.filled.connect(partial(self._mark_all, index))
            case Step():
                made = frame("", column(StepCard(item, around), margins=(0, 3, 0, 3)))
            case Summary():
                made = summary_card(item, around)
            case Restore():
                made = restore_card(item, around)
            case Compaction():
                made = compaction_row(item, around)
            case _:
                assert isinstance(item, Notice)
                made = notice_row(item)
        if self._found:
            self._mark(made)
        return made

    def show_found(self, words: str, match: Match | None) -> None:
        """Mark `words` everywhere, and bring one match into view."""
        self._found, self._to_reveal = words, match
        index = self._index(match[0]) if match else None
        if match and index is not None:
            self._around.unfolded[match[0]] = True
            self.forget_row(index)
            self.scroll_to(index, -em(3))
        self._mark_all(index)

    def go_to_question(self) -> None:
        """Put the focus on the first request for approval."""
        if (step_id := self._session.items.first_asking) and (at := self._index(step_id)):
            self.scroll_to(at, -em(3))
            buttons = self.rows[at].findChildren(QPushButton)
            if allow := next((made for made in buttons if made.text() == ALLOW), None):
                allow.setFocus(Qt.FocusReason.TabFocusReason)

    def _mark_all(self, index: int | None) -> None:
        for made in self.rows.values():
            self._mark(made)
        if self._to_reveal and index is not None and self._ids[index] == self._to_reveal[0]:
            shown = self.rows.get(index)
            if shown and (place := point_at(shown, self._to_reveal[1])) is not None:
                self._to_reveal = None
                self.scroll_to(index, place.y() - em(6))

    def _mark(self, made: QWidget) -> None:
        for prose in made.findChildren(Prose):
            prose.mark(self._found)
        for code in made.findChildren(CodeView):
            code.mark(self._found)

    def _ends_turn(self, index: int) -> bool:
        if self._session.items.get(self._ids[index]).unfinished:
            return False
        following = self._ids[index + 1 : index + 2]
        return not any(isinstance(self._session.items.get(item_id), Step) for item_id in following)

    def _hold_position(self) -> None:
        self.at_end = False

    def _index(self, item_id: int) -> int | None:
        index = bisect_left(self._ids, item_id)
        return index if self._ids[index : index + 1] == [item_id] else None

    def _row(self, item_id: int) -> QWidget | None:
        index = self._index(item_id)
        return None if index is None else self.rows.get(index)

    def reload(self) -> None:
        old, self._ids = self._ids, list(self._session.items.ids)
        stays = old != self._ids and self.stays_for == self._session.chat.version
        if stays:
            self.stays_for, self.at_end = None, False
        self.reset(len(self._ids), em(5), keep_position=stays or old == self._ids)

    def _extend(self) -> None:
        last = len(self._ids) - 1
        self._ids += self._session.items.ids[len(self._ids) :]
        self.heights += [em(5)] * (len(self._ids) - len(self.heights))
        if isinstance(previous := self.rows.get(last), ReplyRow):
            previous.offer_copy(self._ends_turn(last))
        self.arrange()

    def _update(self, item_id: int) -> None:
        index, made = self._index(item_id), self._row(item_id)
        if index is None or made is None:
            return
        item = self._session.items.get(item_id)
        if isinstance(item, Step) and (card := made.findChild(StepCard)):
            card.show_step(item)
        elif isinstance(item, Reply) and isinstance(made, ReplyRow) and made.shows(item):
            made.offer_copy(self._ends_turn(index))
        else:
            self.forget_row(index)
            self.arrange()

    def _stream(self, item_id: int, piece: str, is_reasoning: bool) -> None:
        if isinstance(made := self._row(item_id), ReplyRow):
            made.append(piece, is_reasoning)

    def _show_output(self, item_id: int) -> None:
        if (made := self._row(item_id)) and (card := made.findChild(StepCard)):
            card.show_output()
