"""Relatum's page in Settings > Options: which LLM server to use."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from qgis.core import QgsApplication
from qgis.gui import QgsOptionsPageWidget, QgsOptionsWidgetFactory
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QGroupBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QVBoxLayout,
)

from ..algorithms.running.base import ICON
from ..core.errors import RelatumError
from ..core.settings import DEFAULT_LLM, OPENAI_URL
from ..qgis_io.llm_server import Options, default_cache, has_key, server_for, store_key, url_of
from ..qgis_io.translation import tr

_USUAL_SERVERS = (OPENAI_URL, "http://localhost:8000/v1", "http://localhost:8080/v1", "http://localhost:11434/v1")


class OptionsFactory(QgsOptionsWidgetFactory):
    def __init__(self) -> None:
        super().__init__("Relatum", QIcon(ICON))

    def createWidget(self, parent: Any = None) -> "OptionsPage":
        return OptionsPage(parent)


def _label(text: str = "") -> QLabel:
    label = QLabel(text, wordWrap=True)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


class OptionsPage(QgsOptionsPageWidget):
    def __init__(self, parent: Any = None) -> None:
        super().__init__(parent)
        self.setObjectName("RelatumOptions")
        saved = Options.saved()
        self._authcfg = saved.authcfg
        self._test: Future[str] | None = None
        self._poll = QTimer(self, interval=100, timeout=self._show_test)

        self.url = QComboBox(editable=True)
        self.url.addItems(_USUAL_SERVERS)
        self.url.setEditText(saved.url)
        self.url.lineEdit().setPlaceholderText(tr("OPENAI_BASE_URL, or else {}").format(OPENAI_URL))
        self.url.editTextChanged.connect(self._show_key)
        self.model = QLineEdit(saved.model, placeholderText=DEFAULT_LLM)
        self.key = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.forget = QPushButton(tr("Forget"), clicked=self._forget_key)
        self.test = QPushButton(tr("Test the connection"), clicked=self._start_test)
        self.outcome = _label()
        self.asks_first = QCheckBox(tr("Ask before a job sends records to another computer"), checked=saved.asks_first)

        key_row, test_row = QHBoxLayout(), QHBoxLayout()
        key_row.addWidget(self.key)
        key_row.addWidget(self.forget)
        test_row.addWidget(self.test)
        test_row.addWidget(self.outcome, 1)
        group = QGroupBox(tr("Language model"))
        form = QFormLayout(group)
        about = tr(
            "Only the LLM methods use this server, and only when you choose one. They send it locality descriptions "
            "and coordinates. Any OpenAI-compatible server will do, hosted or on this computer."
        )
        form.addRow(_label(about))
        form.addRow(tr("Server"), self.url)
        form.addRow(tr("Model"), self.model)
        form.addRow(tr("API key"), key_row)
        form.addRow("", test_row)
        form.addRow(self.asks_first)
        form.addRow(_label(tr("Answers are stored in {}").format(default_cache())))
        layout = QVBoxLayout(self)
        layout.addWidget(group)
        layout.addStretch()
        self._show_key()

    def apply(self) -> None:
        options, replaced = self._options(), Options.saved().authcfg
        try:
            url = url_of(options)
            if key := self.key.text().strip():
                options = options._replace(authcfg=store_key(key, url))
        except RelatumError as error:
            QMessageBox.warning(self, "Relatum", str(error))
            return
        if replaced and replaced != options.authcfg:
            QgsApplication.authManager().removeAuthenticationConfig(replaced)
        options.save()
        self._authcfg = options.authcfg
        self.key.clear()
        self._show_key()

    def _options(self) -> Options:
        return Options(
            self.url.currentText().strip(), self.model.text().strip(), self._authcfg, self.asks_first.isChecked()
        )

    def _show_key(self) -> None:
        try:
            is_stored = has_key(self._authcfg, url_of(self._options()))
        except RelatumError:
            is_stored = False
        self.forget.setEnabled(is_stored)
        self.key.setPlaceholderText(
            tr("Kept in QGIS's authentication store")
            if is_stored
            else tr("None for this server. Local ones need none.")
        )

    def _forget_key(self) -> None:
        self._authcfg = ""
        self._show_key()

    def _start_test(self) -> None:
        try:
            from ..core.llm.client import check_connection

            server = server_for(self._options(), self.key.text().strip())
        except RelatumError as error:
            self.outcome.setText(str(error))
        except ModuleNotFoundError as error:
            self.outcome.setText(tr("The Python package '{}' is not installed.").format(error.name))
        else:
            self.outcome.setText(tr("Asking {}…").format(server.host))
            self.test.setEnabled(False)
            # Polled, so that a late answer has nothing to call once the dialog has closed.
            pool = ThreadPoolExecutor(1)
            self._test = pool.submit(check_connection, server)
            pool.shutdown(wait=False)
            self._poll.start()

    def _show_test(self) -> None:
        if self._test and self._test.done():
            self._poll.stop()
            self.test.setEnabled(True)
            self.outcome.setText(str(self._test.exception() or self._test.result()))
