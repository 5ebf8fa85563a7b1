"""The parameters that several algorithms share."""

from collections.abc import Iterator, Sequence
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterCrs,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
)

from ...core.places.screen.nominatim_policy import POLICY
from ...core.settings import NAMESAKE_GAP_KM, SCREENING_RULES, ScreenSettings, language_choices
from ...qgis_io.network import fetch
from ...qgis_io.profile import gazetteers_to_offer, profile_path
from ...qgis_io.translation import tr

SourceType = Qgis.ProcessingSourceType


COLUMN_PARAMETERS = {
    "locality": ("LOCALITY_FIELD", tr("Locality column")),
    "latitude": ("LATITUDE_FIELD", tr("Latitude column")),
    "longitude": ("LONGITUDE_FIELD", tr("Longitude column")),
    "id": ("ID_FIELD", tr("Record ID column")),
    "uncertainty": ("UNCERTAINTY_FIELD", tr("Coordinate uncertainty column")),
    "country": ("COUNTRY_FIELD", tr("Country column")),
    "state": ("STATE_FIELD", tr("State or province column")),
    "county": ("COUNTY_FIELD", tr("County column")),
}


def described(parameter: Any, help_: str, advanced: bool = False) -> Any:
    parameter.setHelp(help_)
    if advanced:
        parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return parameter


def number(name: str, label: str, help_: str, default: float, low: float, high: float, advanced: bool = True) -> Any:
    kinds = Qgis.ProcessingNumberParameterType
    kind = kinds.Integer if isinstance(default, int) else kinds.Double
    return described(QgsProcessingParameterNumber(name, label, kind, default, False, low, high), help_, advanced)


def choice(
    name: str, label: str, help_: str, options: Sequence[str], advanced: bool = False, many: bool = False
) -> Any:
    """The default is the first option, or all of them."""
    parameter = QgsProcessingParameterEnum(
        name, label, list(options), many, list(options) if many else options[0], False, True
    )
    return described(parameter, help_, advanced)


def switch(name: str, label: str, help_: str, default: bool) -> Any:
    return described(QgsProcessingParameterBoolean(name, label, default), help_, True)


def table(name: str, label: str, help_: str) -> Any:
    return described(QgsProcessingParameterFeatureSource(name, label, [SourceType.Vector]), help_)


def sink(
    name: str, label: str, help_: str, kind: Any = SourceType.Vector, optional: bool = False, by_default: bool = True
) -> Any:
    return described(QgsProcessingParameterFeatureSink(name, label, kind, None, optional, by_default), help_)


def specimens() -> Any:
    return table(
        "INPUT", tr("Specimens"), tr("A layer or table with a locality column, and geometry or coordinate columns.")
    )


def mentions() -> Any:
    return table(
        "MENTIONS",
        tr("Mentions"),
        tr("From 'Extract mentions' or 'Screen names', or a file of the paper's place JSON."),
    )


def gazetteers(optional: bool) -> Iterator[Any]:
    layers = QgsProcessingParameterMultipleLayers("GAZETTEERS", tr("Gazetteers"), SourceType.Vector, None, optional)
    # Only the dialog is filled in: a script's result must not depend on what was once downloaded.
    layers.setGuiDefaultValueOverride(gazetteers_to_offer() or None)
    yield described(
        layers, tr("Layers or tables of known places, each with a name column, and geometry or coordinate columns.")
    )
    yield gazetteer_name_column()


def gazetteer_name_column() -> Any:
    column = QgsProcessingParameterString("GAZETTEER_NAME_FIELD", tr("Gazetteer name column"), None, False, True)
    return described(
        column, tr("Used in each gazetteer that has it. Otherwise the column is recognised by its name."), True
    )


def optional_table(name: str, label: str, help_: str, advanced: bool = False) -> Any:
    return described(QgsProcessingParameterFeatureSource(name, label, [SourceType.Vector], None, True), help_, advanced)


def sensitive() -> Any:
    help_ = tr("A table of scientific names. Their records, and the places located from those, count as withheld.")
    return optional_table("SENSITIVE", tr("Sensitive taxa"), help_, advanced=True)


def fitted_model() -> Any:
    model = QgsProcessingParameterFile("MODEL", tr("Fitted model"), extension="json", optional=True)
    return described(model, tr("From 'Fit the model'. Empty uses the one that comes with Relatum."), True)


def withheld() -> Any:
    help_ = tr(
        "Records marked informationWithheld or dataGeneralizations can give away a protected site, and may be moved."
    )
    return switch("USE_WITHHELD", tr("Use withheld and generalised records"), help_, False)


def input_file(label: str, help_: str, patterns: str) -> Any:
    file_filter = tr("Supported files ({});;All files (*.*)").format(patterns)
    return described(QgsProcessingParameterFile("FILE", label, fileFilter=file_filter), help_)


def columns(parent: str | None = "INPUT") -> Iterator[Any]:
    """With no parent layer to list them, their names are typed."""
    for name, label in COLUMN_PARAMETERS.values():
        if parent:
            column = QgsProcessingParameterField(name, label, None, parent, optional=True)
        else:
            column = QgsProcessingParameterString(name, label, optional=True)
        yield described(column, tr("Leave it empty to recognise the column by its name."), True)
    yield coordinate_crs()


def coordinate_crs() -> Any:
    crs = QgsProcessingParameterCrs("COORDINATE_CRS", tr("CRS of the coordinate columns"), optional=True)
    return described(crs, tr("For rows that do not state their own datum or grid. Empty is WGS 84."), True)


def reading() -> Iterator[Any]:
    yield from columns()
    yield withheld()
    yield sensitive()
    help_ = tr("Auto chooses for each description, from its words, its country and the rest of the collection.")
    yield choice("LANGUAGE", tr("Language of the descriptions"), help_, language_choices(), advanced=True)
    pipeline = QgsProcessingParameterString("SPACY_MODEL", tr("spaCy pipeline"), None, False, True)
    yield described(
        pipeline, tr("The name or folder of one, to find names with it. Empty uses Relatum's grammar."), True
    )


def namesakes() -> Any:
    help_ = tr(
        "Mentions of one name with a gap this wide between them are two places. Large features get more. 0 "
        "never splits."
    )
    return number("NAMESAKE_KM", tr("Gap between namesakes (km)"), help_, NAMESAKE_GAP_KM, 0, 2000)


def screening() -> Iterator[Any]:
    defaults = ScreenSettings()
    help_ = tr(
        "By location, a match must also lie where the specimens say. By spelling is the paper's rule, which "
        "hides real places."
    )
    yield choice("SCREENING", tr("Screening rule"), help_, SCREENING_RULES, advanced=True)
    yield number("THRESHOLD", tr("Spelling threshold (%)"), tr("For the rule by spelling."), defaults.threshold, 1, 100)
    yield number(
        "MIN_RECORDS",
        tr("Fewest records for a place"),
        tr("Names that fewer records cite count as doubtful."),
        defaults.min_records,
        1,
        1e6,
        False,
    )
    yield number(
        "MIN_CONFIDENCE",
        tr("Least confidence"),
        tr("Names under it count as doubtful. 0 keeps every name."),
        defaults.min_confidence,
        0,
        1,
    )


def screen_settings(job: Any) -> ScreenSettings:
    return ScreenSettings(*map(job.value, ("SCREENING", "THRESHOLD", "MIN_CONFIDENCE", "MIN_RECORDS")))


def online_screening() -> Iterator[Any]:
    server = QgsProcessingParameterString("NOMINATIM_URL", tr("Nominatim server"), optional=True)
    help_ = tr("Names still unlisted are sent to it, each with a box of three degrees. Empty sends nothing.")
    yield described(server, help_, True)
    yield switch("NOMINATIM_POLICY", tr("I accept the public Nominatim server's usage policy"), POLICY, False)


def nominatim(job: Any) -> Any:
    from ...core.places.screen.nominatim import Nominatim

    server, cache = job.value("NOMINATIM_URL").strip(), profile_path("nominatim.sqlite")
    return Nominatim(server, job.value("NOMINATIM_POLICY"), cache, fetch) if server else None


def names_output() -> Any:
    return sink(
        "NAMES",
        tr("Screened names"),
        tr("Every name, with what it matched, where and how well."),
        optional=True,
        by_default=False,
    )


def skipped_output() -> Any:
    return sink(
        "SKIPPED",
        tr("Skipped rows"),
        tr("Each input row that was not used, with the reason."),
        optional=True,
        by_default=False,
    )
