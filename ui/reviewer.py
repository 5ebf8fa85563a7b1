"""The name that goes on a person's decisions."""

from qgis.core import QgsApplication, QgsSettings
from qgis.PyQt.QtWidgets import QInputDialog, QWidget

from ..core.errors import RelatumError
from ..qgis_io.translation import tr

REVIEWER_SETTING = "relatum/reviewer"


class Reviewer:
    def __init__(self, parent: QWidget) -> None:
        self._parent = parent

    @staticmethod
    def name() -> str:
        """Empty until it has been asked for."""
        return QgsSettings().value(REVIEWER_SETTING, "")

    def ask(self) -> None:
        # A login, such as "root", is no name to publish.
        account = QgsApplication.userFullName()
        suggested = self.name() or (account if account != QgsApplication.userLoginName() else "")
        question = tr("Your name, as it should be published in georeferencedBy")
        name, is_ok = QInputDialog.getText(self._parent, tr("Reviewer"), question, text=suggested)
        if is_ok and name.strip():
            QgsSettings().setValue(REVIEWER_SETTING, " ".join(name.split()))

    def required(self) -> str:
        """Asks only the first time."""
        if not self.name():
            self.ask()
        if not self.name():
            raise RelatumError(tr("Nothing was saved: a decision needs its reviewer's name."))
        return self.name()
