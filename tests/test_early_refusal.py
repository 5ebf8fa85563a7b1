"""An output that would be refused is refused before the job starts."""

import shutil

import pytest
from qgis.core import QgsApplication, QgsProcessingException

from relatum.algorithms.running.overwriting import _header


@pytest.mark.parametrize(
    ("name", "output"),
    [("georeferencelocalities", "OUTPUT"), ("checkcoordinates", "LINES"), ("findplaces", "PLACES"),
     ("exportrecords", "OUTPUT"), ("extractmentions", "OUTPUT")],
)  # fmt: skip
def test_the_users_table_is_defended_before_the_input_is_read(run, table, cases, tmp_path, name, output):
    own = shutil.copy(cases / "orchid.csv", tmp_path)
    with pytest.raises(QgsProcessingException, match="only copy"):
        run(name, INPUT=table([("1",)], ("no locality here",)), **{output: own})


def test_every_layer_output_has_a_header_that_is_known_beforehand(application):
    for algorithm in QgsApplication.processingRegistry().providerById("relatum").algorithms():
        for output in algorithm.destinationParameterDefinitions():
            assert output.type() != "sink" or _header(algorithm.name(), output.name(), ".gpkg"), output.name()
