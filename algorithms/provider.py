"""Lists the algorithms."""

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .base import ICON
from .evaluate_places import EvaluatePlaces
from .extract_mentions import ExtractMentions
from .find_places import FindPlaces
from .fit_model import FitModel
from .locate import LocateCalibrated, LocateDeterministic, LocateProbabilistic
from .screen_names import ScreenNames
from .train_recogniser import TrainRecogniser

ALGORITHMS = (
    FindPlaces,
    ExtractMentions,
    ScreenNames,
    LocateCalibrated,
    LocateDeterministic,
    LocateProbabilistic,
    EvaluatePlaces,
    FitModel,
    TrainRecogniser,
)


class RelatumProvider(QgsProcessingProvider):
    def id(self) -> str:
        return "relatum"

    def name(self) -> str:
        return "Relatum"

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def svgIconPath(self) -> str:
        return ICON

    def loadAlgorithms(self) -> None:
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())
