"""No output destroys anything: each appears whole or not at all, and never in the place of something else."""

import csv
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from openpyxl import Workbook
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from relatum import api
from relatum.core.tables import writer
from relatum.standalone.command import main

from helpers import KELBY, about


def layers_in(path):
    return sorted(one.name() for one in QgsProviderRegistry.instance().querySublayers(str(path)))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def specimens(run, table, tmp_path):
    """A GeoPackage with the one layer `specimens`."""
    return Path(run("importspecimens", FILE=table(about("Kelby")), OUTPUT=tmp_path / "specimens.gpkg")["OUTPUT"])


SPELLINGS = {
    "plain": str,
    "no suffix": lambda path: str(path.with_suffix("")),
    "dotted": lambda path: f"{path.parent}/./../{path.parent.name}/{path.name}",
    "provider": lambda path: f"ogr:{path}",
    "table": lambda path: f"ogr:dbname='{path}' table=\"{path.stem.upper()}\" (geom)",
    "layer name": lambda path: f"{path}|layername={path.stem}",
    "property": lambda path: QgsProperty.fromExpression(f"'{path}'"),
    "definition": lambda path: QgsProcessingOutputLayerDefinition(str(path)),
    "link": lambda path: (link := path.with_name("link.gpkg"), link.symlink_to(path)) and str(link),
    "hard link": lambda path: (link := path.with_name("link.gpkg"), os.link(path, link)) and str(link),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_no_spelling_of_a_path_replaces_an_input(run, specimens, spelling):
    before = specimens.read_bytes()
    with pytest.raises(QgsProcessingException, match="an input"):
        run("georeferencelocalities", INPUT=specimens, OUTPUT=SPELLINGS[spelling](specimens))
    assert specimens.read_bytes() == before


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("is_given", [False, True])
def test_no_spelling_of_a_path_changes_a_decisions_file(run, review, sample, tmp_path, spelling, is_given):
    session = review(run("findplaces", **sample, RESULT=tmp_path / "result.gpkg"))
    session.decide([next(iter(session.items))], "accepted")
    before, given = review.decisions.read_bytes(), {"DECISIONS": review.decisions} if is_given else {}
    with pytest.raises(QgsProcessingException, match=r"(?i)decisions"):
        run("findplaces", **sample, **given, PLACES=SPELLINGS[spelling](review.decisions))
    assert review.decisions.read_bytes() == before


def test_a_geopackages_other_layers_stay(run, sample, specimens, tmp_path):
    def layer(name):
        return f"ogr:dbname='{specimens}' table=\"{name}\" (geom)"

    for _ in range(2):
        outcome = run(
            "findplaces", INPUT=f"{specimens}|layername=specimens", PLACES=layer("places"), REGIONS=layer("regions")
        )
        assert layers_in(specimens) == ["places", "regions", "specimens"] and list(outcome.named()) == ["Kelby"]
    before = specimens.read_bytes()
    for output in ("PLACES", "RESULT"):
        with pytest.raises(QgsProcessingException, match="other layers"):
            run("findplaces", **sample, **{output: specimens})
    assert main(["find-places", sample["INPUT"], "--output", str(specimens), "--overwrite"]) == 1
    assert specimens.read_bytes() == before


def test_a_workbooks_other_sheets_stay(run, sample, tmp_path):
    book = Workbook()
    for sheet in (book.active, book.create_sheet("loans")):
        sheet.append(["note"])
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(QgsProcessingException, match="other layers or sheets"):
        run("findplaces", **sample, PLACES=tmp_path / "book.xlsx")


def test_layers_may_share_a_new_geopackage_and_a_rerun_replaces_its_own_file(run, sample, tmp_path):
    shared = {name: f"ogr:dbname='{tmp_path / 'both.gpkg'}' table=\"{name}\" (geom)" for name in ("PLACES", "REGIONS")}
    for _ in range(2):
        outcome = run("findplaces", **sample, **shared, EVIDENCE=tmp_path / "evidence", RESULT=tmp_path / "result.gpkg")
    assert layers_in(tmp_path / "both.gpkg") == ["PLACES", "REGIONS"] and outcome["EVIDENCE"].endswith("evidence.gpkg")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["both.gpkg", "evidence.gpkg", "result.gpkg"]


def test_a_replaced_file_keeps_its_permissions_and_a_read_only_one_stays(run, sample, tmp_path):
    (path := tmp_path / "places.csv").write_text("earlier")
    path.chmod(0o640)
    run("findplaces", **sample, PLACES=path)
    assert path.stat().st_mode & 0o777 == 0o640 and "Cabstand" in path.read_text()
    path.chmod(0o440)
    with pytest.raises(QgsProcessingException, match="read-only"):
        run("findplaces", **sample, PLACES=path)


@pytest.mark.parametrize("name", ["out.shp", "out.SHP", "out.dbf", "out.shp.zip"])
def test_a_shapefile_is_refused_with_the_formats_that_work(run, cases, tmp_path, name):
    with pytest.raises(QgsProcessingException, match=r"Shapefile.*GeoPackage"):
        run("georeferencelocalities", INPUT=cases / "estimate-in-shapefile.csv", OUTPUT=tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("suffix", "cause"), [("gml", "column 'my notes'"), ("tab", "would"), ("kml", "would")])
def test_a_format_that_would_lose_names_or_text_is_refused(run, table, tmp_path, suffix, cause):
    source = table([(" Kelby", *KELBY, "  long " * 100)], ("locality", "lat", "lon", "my notes"))
    with pytest.raises(QgsProcessingException, match=f"was not written.*{cause}.*GeoPackage"):
        run("importspecimens", FILE=source, OUTPUT=tmp_path / f"out.{suffix}")
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


def _with_little_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))


@pytest.mark.parametrize("name", ["out.gpkg", "out.csv", "out.xlsx", "out.geojson", "layer"])
def test_a_full_disk_leaves_the_earlier_file(run, table, tmp_path, name):
    source = table([(f"Kelby {os.urandom(100).hex()}", *KELBY) for _ in range(4000)])
    output = tmp_path / name if name != "layer" else f"ogr:dbname='{tmp_path / 'out.gpkg'}' table=\"out\" (geom)"
    earlier = run("importspecimens", FILE=table(about("Kelby"), name="few.csv"), OUTPUT=output)["OUTPUT"]
    before = contents(tmp_path)
    command = ["sh", "-c", 'trap "" XFSZ; exec "$@"', "sh", "qgis_process", "run", "relatum:importspecimens", "--"]
    done = subprocess.run(
        [*command, f"FILE={source}", f"OUTPUT={output}"], capture_output=True, text=True, preexec_fn=_with_little_room
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr + done.stdout
    assert QgsVectorLayer(earlier).featureCount() == 4 and contents(tmp_path).keys() == before.keys()
    assert len(list(QgsVectorLayer(earlier).getFeatures())) == 4 and (contents(tmp_path) == before or name == "layer")


def test_a_failure_in_the_last_output_leaves_all_the_earlier_files(run, sample, tmp_path):
    outputs = {
        "PLACES": tmp_path / "places.gpkg",
        "SURFACES": tmp_path / "surfaces",
        "PLACE_JSON": tmp_path / "places.json",
    }
    run("findplaces", **sample, **outputs)
    before = contents(tmp_path)
    with pytest.raises(QgsProcessingException, match="was not written"):
        run(
            "findplaces",
            **sample,
            **outputs,
            MIN_RECORDS=4,
            LINES=tmp_path / "lines.csv",
            EVIDENCE=tmp_path / "evidence.dxf",
        )
    assert contents(tmp_path) == before and QgsVectorLayer(str(tmp_path / "places.gpkg")).featureCount() == 9


def test_cancel_leaves_no_layer_to_load(project, sample, tmp_path):
    class CancelledOnceWritten(QgsProcessingFeedback):
        def isCanceled(self):
            return bool(context.layersToLoadOnCompletion())

    context = QgsProcessingContext()
    outputs = {"PLACES": "TEMPORARY_OUTPUT", "REGIONS": str(tmp_path / "regions.gpkg")}
    outputs = {name: QgsProcessingOutputLayerDefinition(uri, project) for name, uri in outputs.items()}
    algorithm = QgsApplication.processingRegistry().algorithmById("relatum:findplaces")
    assert algorithm.run(sample | outputs, context, CancelledOnceWritten())[0] == {}
    assert not context.layersToLoadOnCompletion() and not list(tmp_path.iterdir())


def test_two_gazetteers_of_one_name_are_both_kept(run, cases, tmp_path):
    saved = []
    for folder in ("north", "south", "north"):
        (tmp_path / folder).mkdir(exist_ok=True)
        source = shutil.copy(cases / "gazetteer.csv", tmp_path / folder)
        saved.append(Path(run("importgazetteer", FILE=source, OUTPUT=None)["OUTPUT"]))
    assert saved[0] == saved[2] != saved[1] and all(path.exists() for path in saved)
    for path in saved[:2]:
        path.unlink()


@pytest.mark.parametrize("name", ["wide-header.zip", "wide.csv"])
def test_a_header_past_the_limit_is_refused(run, cases, table, name):
    source = cases / name if name.endswith(".zip") else table([["Kelby"]], ["locality", *map(str, range(20_000))], name)
    with pytest.raises(QgsProcessingException, match="limit is 1,900"):
        run("importspecimens", FILE=source)


def test_the_command_writes_all_its_outputs_or_none(sample, tmp_path, monkeypatch):
    def fails_on_regions(path, *rest):
        if path.name == "regions.csv":
            raise OSError("No space left on device")
        writer.write_csv(path, *rest)

    (tmp_path / "places.csv").write_text("earlier")
    monkeypatch.setattr("relatum.standalone.results.write_csv", fails_on_regions)
    outputs = [f"--output={tmp_path}/places.csv", f"--regions={tmp_path}/regions.csv"]
    assert main(["find-places", sample["INPUT"], *outputs, "--overwrite"]) == 1
    assert contents(tmp_path) == {tmp_path / "places.csv": b"earlier"}


def test_pyogrio_writes_the_same_geopackages_as_gdals_own_bindings(project, sample, tmp_path, monkeypatch):
    found = api.find_places(sample["INPUT"], sample["GAZETTEERS"])
    for folder in ("osgeo", "pyogrio"):
        (tmp_path / folder).mkdir()
        found.regions.write(tmp_path / folder / "regions.gpkg")
        found.review.write(tmp_path / folder / "result.gpkg")
        monkeypatch.setitem(sys.modules, "osgeo", None)
        monkeypatch.setattr(writer, "find_spec", lambda _: None)
    monkeypatch.undo()
    for source in ("regions.gpkg", "result.gpkg|layername=mentions", "result.gpkg|layername=nearby"):
        one, other = (
            [
                (feature.attributes(), feature.geometry().asWkt())
                for feature in QgsVectorLayer(f"{tmp_path / folder / source}").getFeatures()
            ]
            for folder in ("osgeo", "pyogrio")
        )
        assert one == other and one


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "gpkg", "geojson"])
def test_no_output_replaces_the_table_that_its_input_was_made_from(run, cases, tmp_path, suffix):
    original = tmp_path / f"original.{suffix}"
    subprocess.run(["ogr2ogr", "-nln", "original", original, cases / "orchid.csv"], check=True)
    imported, before = run("importspecimens", FILE=original)["OUTPUT"], original.read_bytes()
    jobs = [("georeferencelocalities", {"OUTPUT": original}), ("findplaces", {"PLACES": original})]
    if suffix == "csv":
        jobs += [("exportrecords", {"OUTPUT": original, "SENSITIVE": one}) for one in (None, cases / "sensitive.csv")]
    if suffix == "gpkg":
        jobs.append(("findplaces", {"PLACES": f"{original}|layername=Original"}))
    for name, parameters in jobs:
        with pytest.raises(QgsProcessingException, match="only copy"):
            run(name, INPUT=imported, **parameters)
    assert original.read_bytes() == before


def test_the_command_does_not_overwrite_the_table_that_its_input_was_made_from(run, cases, tmp_path):
    original = shutil.copy(cases / "orchid.csv", tmp_path)
    imported = run("importspecimens", FILE=original, OUTPUT=tmp_path / "imported.gpkg")["OUTPUT"]
    assert main(["export", imported, f"--sensitive={cases}/sensitive.csv", f"--output={original}", "--overwrite"]) == 1
    assert Path(original).read_bytes() == (cases / "orchid.csv").read_bytes()


def test_an_export_replaces_an_earlier_one_but_a_public_copy_never_the_exact_positions(run, export, cases, tmp_path):
    placed = run("georeferencelocalities", INPUT=cases / "grass-beside-orchid.csv", REFERENCE=cases / "orchid.csv")
    public = {"SENSITIVE": cases / "sensitive.csv"}
    for parameters in (public, public, {}, {}):
        exported = export(placed["OUTPUT"], **parameters)
    with pytest.raises(QgsProcessingException, match="exact positions"):
        export(placed["OUTPUT"], **public)
    with pytest.raises(QgsProcessingException, match="only copy"):
        run("findplaces", INPUT=cases / "orchid.csv", PLACES=exported.path)
    assert "43.512" in exported.path.read_text()


def test_a_gazetteer_is_imported_from_one_layer_of_a_geopackage(run, cases, specimens):
    subprocess.run(["ogr2ogr", "-update", "-nln", "my/names", specimens, cases / "gazetteer.csv"], check=True)
    imported = run("importgazetteer", FILE=f"{specimens}|layername=my/names", OUTPUT=None)
    assert len(imported.rows("OUTPUT")) == 5 and "specimens" in Path(imported["OUTPUT"]).name
    Path(imported["OUTPUT"]).unlink()
    with pytest.raises(QgsProcessingException, match="an input"):
        run("importgazetteer", FILE=f"{specimens}|layername=my/names", OUTPUT=specimens)


def kept_in(folder):
    return sorted(folder.glob("*.earlier-*"))


RECORDS = ("catalogNumber", "scientificName", "locality", "lat", "lon")
ROWS = [(1, "Poa cita", "2 km N of Kelby", "NA", "NA"), (2, "Pterostylis irwinii", "Kelby", *KELBY),
        (3, "Poa cita", "1 km S of Kelby", KELBY[0] - 0.009, KELBY[1])]  # fmt: skip


@pytest.mark.parametrize("name", ["out.csv", "out.gpkg", "out.geojson", "out.xlsx", "out.gpkg|layername=records"])
def test_an_earlier_table_is_kept_only_if_something_of_the_users_would_be_lost(run, table, tmp_path, name):
    def georeference(rows):
        imported = run("importspecimens", FILE=table(rows, RECORDS))["OUTPUT"]
        return run("georeferencelocalities", INPUT=imported, OUTPUT=f"{tmp_path}/{name}")

    more = (4, "Poa cita", "2 km N of Kelby", KELBY[0] + 0.03, KELBY[1])
    for rows in (ROWS, ROWS, [more, *ROWS]):  # The last has another estimate.
        georeference(rows)
    assert not kept_in(tmp_path)
    log = georeference([more, (1, "Poa cita", "3 km N of Kelby", "NA", "NA"), *ROWS[1:]]).log
    (kept,) = kept_in(tmp_path)
    assert kept.name in log and QgsVectorLayer(str(kept)).featureCount() == 4


@pytest.mark.parametrize("added", [("issue", "suspicion", "proposedRemarks"), ("recordID", "importRemarks")])
def test_an_output_of_the_first_release_can_be_written_over(run, table, added, tmp_path):
    findings = ["" if name == "recordID" else "0.123" for name in added]
    earlier = table([(*row, *findings) for row in ROWS], (*RECORDS, *added), "out.csv")
    run("checkcoordinates", INPUT=table(ROWS, RECORDS), OUTPUT=earlier)
    assert "relatumChecked" in Path(earlier).read_text() and not kept_in(tmp_path)


@pytest.mark.parametrize("column", ["locality", "lat", "georeferenceSources", "georeferenceRemarks", "footprintWKT"])
def test_an_export_that_has_been_edited_is_kept(run, export, table, tmp_path, column):
    placed = run("georeferencelocalities", INPUT=table(ROWS, RECORDS))["OUTPUT"]
    exported = export(placed)
    with exported.path.open("w", newline="", encoding="utf-8") as file:
        rows = [exported[0] | {column: "-43.2"}, *exported[1:]]
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    edited = exported.path.read_bytes()
    assert "earlier-1" in export(placed).log and "earlier" not in export(placed).log
    assert [path.read_bytes() for path in kept_in(tmp_path)] == [edited]


def test_a_public_copy_leaves_nothing_exact_beside_it(export, table, tmp_path):
    def public(rows, name):
        return export(table(rows, RECORDS), SENSITIVE=table([(name,)], ("scientificName",), "list.csv"))

    exact = export(original := table(ROWS, RECORDS, "original.csv")).path
    with pytest.raises(QgsProcessingException, match="only copy"):
        export(exact, OUTPUT=original)
    with pytest.raises(QgsProcessingException, match="exact positions"):
        public(ROWS, "Pterostylis")
    exact.unlink()
    public(ROWS, "Pterostylis")
    public(ROWS, "Poa")
    assert not kept_in(tmp_path)
    with pytest.raises(QgsProcessingException, match="exact positions"):
        public(ROWS[1:], "Pterostylis")
    assert "earlier-1" in public(ROWS[1:], "Poa").log


def test_the_command_loses_no_table_that_it_cannot_judge(cases, tmp_path, capsys):
    command = ["export", str(cases / "orchid.csv"), f"--output={tmp_path}/mine.csv", "--overwrite"]
    (tmp_path / "mine.csv").write_bytes(dos := "id,locality\n1,Müller's 20° slope\n".encode("cp850"))
    assert main(command) == 1 and (tmp_path / "mine.csv").read_bytes() == dos
    (tmp_path / "mine.csv").write_bytes(russian := "номер,место\n1,луг\n".encode())
    assert main(command) == 0 and [path.read_bytes() for path in kept_in(tmp_path)] == [russian]
    assert "mine.earlier-1.csv" in capsys.readouterr().err
