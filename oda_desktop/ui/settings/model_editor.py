"""The dialog that adds a model, or changes a saved one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSpinBox, QWidget

from oda_desktop.cancellation import Cancellation
from oda_desktop.errors import OdaError
from oda_desktop.models.choice import ASSUMED_CONTEXT, ModelChoice, checked_name
from oda_desktop.models.connecting import models_at, try_out
from oda_desktop.models.keys import key_variable
from oda_desktop.models.library import ModelLibrary
from oda_desktop.models.providers import Provider, checked_address
from oda_desktop.phrases import counted
from oda_desktop.ui.dialogs import Dialog
from oda_desktop.ui.settings.model_parts import (
    TaskLine,
    key_field,
    key_link,
    order_tabs,
    where_a_key_stays,
)
from oda_desktop.ui.theme import em
from oda_desktop.ui.widgets import ElidedLabel, Part, button, column, frame, label, row
from oda_desktop.ui.workers import Workers

T = TypeVar("T")


class ModelEditor(Dialog):
    saved = Signal(object)
    """With the ModelChoice."""

    def __init__(
        self, parent: QWidget, models: ModelLibrary, workers: Workers, start: ModelChoice | Provider
    ) -> None:
        self._edited = start if isinstance(start, ModelChoice) else None
        super().__init__(parent, "Edit model" if self._edited else "Add a model")
        self._models = models
        self._listed: dict[str, ModelChoice] = {}
        self._has_keyring: bool | None = None
        self._make_fields()
        self._status = TaskLine(workers)
        test = button("Test connection", self._test)
        save = self.main_button("Save", self._save)
        self._status.busy.connect(save.setDisabled)
        self.compose([self._form, self._status], [test, self.cancel_button(), save])
        self.setMinimumWidth(em(42))
        order_tabs(self)

        provider = start.provider if isinstance(start, ModelChoice) else start
        offered = [provider] if self._edited else [p for p in Provider if p is not Provider.LOCAL]
        for each in offered:
            self._providers.addItem(each.facts.title, each.value)
        self._providers.setCurrentText(provider.facts.title)
        self._providers.setEnabled(self._edited is None)
        self._take_provider()
        if self._edited:
            self._fill(self._edited)
        self._providers.currentIndexChanged.connect(self._take_provider)
        self._address.textChanged.connect(self._describe_key)
        self._oda_key.toggled.connect(self._describe_key)
        self._name.currentTextChanged.connect(self._take_listed)
        workers.run(self, models.keys.can_keep, self._learn_of_keyring)

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        # A window does not grow by itself when wrapped text needs more lines.
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show):
            self.resize(self.width(), self.heightForWidth(self.width()))
        return handled

    @property
    def _provider(self) -> Provider:
        return Provider(self._providers.currentData())

    def _make_fields(self) -> None:
        self._providers = QComboBox()
        self._address = QLineEdit(placeholderText="http://localhost:8000/v1")
        self._key = key_field()
        self._link = key_link(lambda: self._provider)
        self._oda_key = QCheckBox("Send this server the key in ODA_API_KEY")
        self._key_note = label(role="small", wrap=True)
        self._name = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self._name.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        if completer := self._name.completer():
            completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self._file = ElidedLabel(role="muted")
        self._context = QSpinBox(minimum=1024, maximum=100_000_000, singleStep=1024)
        self._context.setSuffix(" tokens")
        self._context.setGroupSeparatorShown(True)
        self._context_note = label(role="small", wrap=True)
        self._images = QCheckBox("This model accepts images")

        for box in (self._oda_key, self._images):
            box.setAccessibleName(box.text())

        self._address_row = _field("Address", self._address)
        self._key_row = _field(
            "API key", self._key, self._link, below=[self._oda_key, self._key_note]
        )
        self._name_row = _field("Model", self._name, button("List models", self._list))
        self._file_row = _field("File", self._file)
        self._form = column(
            _field("Provider", self._providers),
            self._address_row,
            self._key_row,
            self._name_row,
            self._file_row,
            _field("Context size", self._context, None, below=[self._context_note, self._images]),
            spacing=12,
        )

    def _take_provider(self) -> None:
        """The key is cleared too: one typed for another provider must not go to this one."""
        provider = self._provider
        self._status.clear()
        self._listed = {}
        self._name.clear()
        self._key.clear()
        self._oda_key.setChecked(False)
        self._address.setText(provider.address())
        self._context.setValue(128_000 if provider.is_service else ASSUMED_CONTEXT)
        self._images.setChecked(provider.is_service)
        local = provider is Provider.LOCAL
        for part in (self._key_row, self._name_row, self._images):
            part.setVisible(not local)
        self._address_row.setVisible(not local and not provider.is_service)
        self._file_row.setVisible(local)
        self._link.setVisible(provider.is_service)
        note = "Oda summarises the older part of a chat as it nears this size."
        if local:
            note += " A larger context takes more memory."
        elif provider.is_desktop_app:
            note += f" Set the same size in {provider.facts.title}, or it cuts long chats."
        self._context_note.setText(note)
        self._describe_key()

    def _fill(self, choice: ModelChoice) -> None:
        self._address.setText(choice.base_url)
        self._oda_key.setChecked(choice.uses_oda_key)
        self._name.setEditText(choice.name)
        self._file.setText(choice.path)
        self._context.setValue(choice.context_tokens)
        self._images.setChecked(choice.accepts_images)
        self._describe_key()

    def _learn_of_keyring(self, has_keyring: bool) -> None:
        self._has_keyring = has_keyring
        self._describe_key()

    def _describe_key(self) -> None:
        provider, keys = self._provider, self._models.keys
        try:
            server = self._server()
        except OdaError:
            server = ModelChoice(provider, "", uses_oda_key=self._oda_key.isChecked())
        hint = "Paste your key" if provider.is_service else "Only if the server needs one"
        if keys.is_kept(server.base_url) or keys.is_held(server.base_url):
            hint = "Saved. Type here to replace it"
        elif variable := key_variable(server):
            hint = f"Using the key in {variable}"
        self._key.setPlaceholderText(hint)
        offer = key_variable(ModelChoice(provider, "", uses_oda_key=True)) == "ODA_API_KEY"
        self._oda_key.setVisible(offer or self._oda_key.isChecked())
        if self._has_keyring is not None:
            self._key_note.setText(where_a_key_stays(provider, self._has_keyring))

    def _take_listed(self, name: str) -> None:
        """What the user set for the saved model outranks what the server says."""
        if (known := self._listed.get(name)) and not (self._edited and self._edited.id == known.id):
            self._context.setValue(known.context_tokens)
            self._images.setChecked(known.accepts_images)

    def _server(self) -> ModelChoice:
        if self._edited and self._provider is Provider.LOCAL:
            return self._edited
        address = checked_address(self._address.text())
        return ModelChoice(self._provider, "", address, uses_oda_key=self._oda_key.isChecked())

    def _choice(self) -> ModelChoice:
        return replace(
            self._server(),
            name=checked_name(self._name.currentText()),
            accepts_images=self._images.isChecked(),
            context_tokens=self._context.value(),
        )

    def _attempt(
        self,
        text: str,
        read: Callable[[], ModelChoice],
        work: Callable[[ModelLibrary, ModelChoice, str | None, Cancellation], T],
        done: Callable[[T], object],
    ) -> None:
        try:
            choice, key = read(), self._key.text().strip() or None
        except OdaError as error:
            self._status.clear()
            self._status.fail(str(error))
        else:
            self._status.run(text, lambda stop: work(self._models, choice, key, stop), done)

    def _list(self) -> None:
        self._attempt("Asking for the models…", self._server, models_at, self._offer)

    def _offer(self, choices: list[ModelChoice]) -> None:
        typed = self._name.currentText().strip()
        self._name.clear()
        self._name.addItems([choice.name for choice in choices])
        self._name.setCurrentText(typed or choices[0].name)
        self._listed = {choice.name: choice for choice in choices}
        self._take_listed(self._name.currentText())
        self._status.succeed(f"Found {counted(len(choices), 'model')}.")

    def _test(self) -> None:
        answered = "The model answered."
        self._attempt(
            "Waiting for an answer…",
            self._choice,
            try_out,
            lambda _: self._status.succeed(answered),
        )

    def _save(self) -> None:
        edited = self._edited

        def save(models: ModelLibrary, choice: ModelChoice, key: str | None, _: object) -> object:
            models.save(choice, key)
            if edited and edited.id != choice.id:
                if models.default() == edited:
                    models.set_default(choice)
                models.remove(edited)
            return choice

        self._attempt("Saving…", self._choice, save, self._finish)

    def _finish(self, choice: object) -> None:
        self.accept()
        self.saved.emit(choice)


def _field(title: str, field: QWidget, *beside: Part, below: Sequence[QWidget] = ()) -> QWidget:
    """QFormLayout misjudges the height of wrapped text, so the rows are laid out here."""
    caption = label(title)
    caption.setBuddy(field)
    caption.setFixedWidth(em(7))
    field.setAccessibleName(title)
    line = row(caption, (field, 1), *beside)
    notes = column(*below, margins=(em(7) + line.spacing(), 5 if below else 0, 0, 0))
    return frame("", column(line, notes, spacing=0))
