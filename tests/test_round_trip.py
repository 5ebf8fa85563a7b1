"""The user's table comes back as it went, through any chain of steps and formats."""

import csv
import json
import random
from datetime import date, time, timedelta

import pytest
from openpyxl import Workbook
from pytest import approx
from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsVectorLayer,
)

from relatum import api
from relatum.core.geodesy import distance_km
from relatum.core.tables.formula_guard import defused

from helpers import KELBY, about, id_of, lines_of

AWKWARD_NAMES = ["fid", "FID", "geom", "issue", "remarks", "suspicion", "recordId", "notes", "Notes", "notes", "",
                 "original_locality", "original_issue", "dwc:habitat", " padded ", "a.b/c", "país", "proposedLatitude",
                 "georeferenceStatus", "importRemarks", "x [relatum 2]", 'say "hi"', "County", "eventDate"]  # fmt: skip
AWKWARD_CELLS = ["", "", "00012", "1e5", "NA", "NULL", " lead", "trail ", "a,b", 'say "hi"', "one\ntwo", "=1+1", "'=1",
                 "-5 m", "+5", "-", "@home", "'quoted", "12345678901234567890", "2001-02-03", "2001-02-03 04:05:06",
                 '{"a": 1}', "[1]", "1,5", "-1,5", "ñ 北", "<b>&amp;", "true", "1.10"]  # fmt: skip
FORMATS = ["gpkg", "csv", "geojson", "xlsx", "fgb", "memory"]
STEPS = ["importspecimens", "georeferencelocalities", "checkcoordinates"]
ESTIMATE_COLUMNS = {"latitude", "longitude", "datum", "radius", "remarks"}


def random_table(chance):
    """A header, rows, and what each column is for."""
    roles = {
        "id": chance.choice(["occurrenceID", "catalogNumber", "id"]),
        "locality": chance.choice(["locality", "Locality", "dwc:locality"]),
        "datum": chance.choice(["geodeticDatum", "datum"]),
        "radius": chance.choice(["coordinateUncertaintyInMeters", "Uncertainty (km)"]),
        "remarks": "georeferenceRemarks",
    }
    pair = chance.choice(
        [("decimalLatitude", "decimalLongitude"), ("lat", "long"), ("verbatimLatitude", "verbatimLongitude")]
    )
    roles |= {"latitude": pair[0], "longitude": pair[1]}
    columns = [*roles.items(), *(("", name) for name in chance.sample(AWKWARD_NAMES, 8))]
    chance.shuffle(columns)
    rows = []
    for number, (text, latitude, longitude) in enumerate(about("Kelby") * 3 + [("nowhere at all", None, None)]):
        is_placed = latitude is not None and (number < 4 or chance.random() < 0.5)
        blank = chance.choice(["", "", "NA"])
        cells = {
            "id": f"{number:05}",
            "locality": chance.choice(["{}", " {} ", "{}, wet\r\nslope"]).format(text),
            "latitude": chance.choice(["{:.4f}", "{:.7f}"]).format(latitude) if is_placed else blank,
            "longitude": f"{longitude:.5f}".replace(".", chance.choice(".,")) if is_placed else blank,
            "datum": chance.choice(["", "", "NZGD49", "WGS84", "Somewhere 1900"]),
            "radius": chance.choice(["", "", "", "2", "1,500", "?"]),
            "remarks": chance.choice(["", "", "ask curator"]),
        }
        rows.append([cells[role] if role else chance.choice(AWKWARD_CELLS) for role, _ in columns])
    return [name for _, name in columns], rows, [role for role, _ in columns]


def positions(run, path, **parameters):
    rows = run("importspecimens", FILE=path, **parameters).rows("OUTPUT")
    return [(row["decimalLatitude"], row["decimalLongitude"]) if row["decimalLatitude"] else None for row in rows]


def assert_same_positions(found, expected):
    assert [one is None for one in found] == [one is None for one in expected]
    assert all(distance_km(*one, *other) < 0.001 for one, other in zip(found, expected, strict=True) if one)


def points(layer):
    layer = QgsVectorLayer(layer) if isinstance(layer, str) else layer
    shapes = [feature.geometry() for feature in layer.getFeatures()]
    return [None if one.isEmpty() else (one.asPoint().y(), one.asPoint().x()) for one in shapes]


@pytest.fixture
def gazetteer(table):
    return [table([("Kelby", *KELBY)], ("name", "lat", "lon"), "names.csv")]


@pytest.mark.parametrize("seed", range(40))
def test_any_chain_gives_back_every_name_and_cell(run, export, table, gazetteer, tmp_path, seed):
    chance = random.Random(seed)
    header, rows, roles = random_table(chance)
    current = source = table(rows, header)
    for number, step in enumerate(chance.choices(STEPS, k=chance.randint(1, 4))):
        suffix = chance.choice(FORMATS)
        output = "TEMPORARY_OUTPUT" if suffix == "memory" else tmp_path / f"step{number}.{suffix}"
        if step != "importspecimens":
            current = run(step, INPUT=current, GAZETTEERS=gazetteer, OUTPUT=output)["OUTPUT"]
        elif isinstance(current, str):
            current = run(step, FILE=current, OUTPUT=output)["OUTPUT"]
    exported = export(current)
    names, *written = lines_of(exported.path)

    assert names[: len(header)] == header
    for own, cells, row in zip(rows, written, exported, strict=True):
        is_estimated = "Relatum" in row["georeferencedBy"]
        for role, before, after in zip(roles, own, cells, strict=False):
            was_free = is_estimated and role in ESTIMATE_COLUMNS and before in ("", "NA", "?")
            assert after == defused(before) or was_free, (role, before, after)
    for before, after, row in zip(positions(run, source), positions(run, exported.path), exported, strict=True):
        assert distance_km(*before, *after) < 0.001 if before else bool(after) == ("Relatum" in row["georeferencedBy"])
    assert lines_of(export(exported.path, OUTPUT=tmp_path / "again.csv").path) == [names, *written]


@pytest.mark.parametrize("is_imported", [False, True])
@pytest.mark.parametrize(
    "name",
    ["awkward-cells", "fid-column", "verbatim-only", "xy-metres", "radius-in-km", "datum-column", "grid-with-datum"],
)
def test_known_cases_keep_their_cells_and_positions(run, export, cases, tmp_path, name, is_imported):
    current = source = cases / f"{name}.csv"
    if is_imported:
        current = run("importspecimens", FILE=source, OUTPUT=tmp_path / "imported.gpkg")["OUTPUT"]
    placed = run(
        "georeferencelocalities",
        INPUT=current,
        GAZETTEERS=[str(cases / "gazetteer.csv")],
        OUTPUT=tmp_path / "placed.gpkg",
    )
    exported = export(placed["OUTPUT"])
    (header, *rows), (names, *written) = lines_of(source), lines_of(exported.path)
    assert names[: len(header)] == header
    free = {
        "lat",
        "long",
        "decimalLatitude",
        "decimalLongitude",
        "geodeticDatum",
        "coordinateUncertaintyInMeters",
        "georeferenceRemarks",
    }
    for own, cells, row in zip(rows, written, exported, strict=True):
        changed = {name for name, before, after in zip(header, own, cells, strict=False) if after != defused(before)}
        assert changed <= (free if row["georeferencedBy"] else set())
    assert_same_positions(positions(run, exported.path), points(placed["OUTPUT"]))
    assert any(row["georeferencedBy"] for row in exported) == (len(rows) > 1)


def test_a_real_download_comes_back_as_it_went(run, export, data, tmp_path):
    source = data / "formats" / "symbiota-occurrences.csv"
    imported = run("importspecimens", FILE=source, OUTPUT=tmp_path / "imported.gpkg")
    placed = run("georeferencelocalities", INPUT=imported["OUTPUT"], OUTPUT=tmp_path / "placed.gpkg", PROPOSE=False)
    exported = export(placed["OUTPUT"])
    with source.open(encoding="cp1252", newline="") as file:
        rows = list(csv.DictReader(file))
    for own, row in zip(rows, exported, strict=True):
        changed = {name for name, text in own.items() if row[name] != defused(text)}
        assert not changed if own["decimalLatitude"] else not any(own[name] for name in changed)
        assert changed <= {"georeferenceVerificationStatus"} or "Relatum" in row["georeferencedBy"]
    assert_same_positions(positions(run, exported.path), points(placed["OUTPUT"]))


def test_an_estimate_is_given_in_the_datum_that_the_row_states(run, export, table, gazetteer):
    header = ("id", "locality", "lat", "lon", "datum", "georeferenceRemarks")
    source = table([("1", "Kelby", "", "", "NZGD49", "ask curator")], header)
    (row,) = exported = export(run("georeferencelocalities", INPUT=source, GAZETTEERS=gazetteer)["OUTPUT"])
    assert (row["datum"], row["georeferenceRemarks"]) == ("NZGD49", "ask curator") and "Kelby" in row["relatumRemarks"]
    assert distance_km(float(row["lat"]), float(row["lon"]), *KELBY) > 0.15
    assert_same_positions(positions(run, exported.path), [KELBY])


@pytest.mark.parametrize("is_imported", [False, True])
@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("georeferencedBy", "A. Person"),
        ("coordinateUncertaintyInMeters", "about 50"),
        ("datum", "Somewhere 1900"),
        ("lat", "-41"),
    ],
)
def test_only_a_reviewer_replaces_a_cell_in_the_estimates_way(
    run, export, review, table, gazetteer, tmp_path, column, cell, is_imported
):
    own = {"id": "1", "locality": "Kelby", "lat": "", "lon": ""} | {column: cell}
    current = table([own.values()], list(own))
    if is_imported:
        current = run("importspecimens", FILE=current)["OUTPUT"]
    placed = run("georeferencelocalities", INPUT=current, GAZETTEERS=gazetteer, RESULT=tmp_path / "result.gpkg")
    (row,) = placed.rows("OUTPUT")
    assert (row["georeferenceStatus"], row["proposedLatitude"]) == ("proposed", KELBY[0]) and row["geometry"].isEmpty()
    (row,) = exported = export(placed["OUTPUT"])
    assert own.items() <= row.items() and "only a proposed position" in exported.log

    session = review(placed)
    session.move(id_of(session, "Kelby"), -41.5, 173.5, 1)
    session.decide(list(session.items), "accepted")
    (row,) = export(placed["OUTPUT"], DECISIONS=review.decisions)
    assert (row["lat"], row["lon"]) == ("-41.5", "173.5") and f"{column}: {cell}" in row["georeferenceRemarks"]


@pytest.mark.parametrize("is_imported", [False, True])
def test_only_a_reviewer_makes_a_row_unable_to_georeference(
    run, export, review, table, gazetteer, tmp_path, is_imported
):
    texts = ["1 km N of Kelby", "2 km N of Kelby", "nowhere at all", "cultivated at Kelby", ""]
    current = table([(str(n), text, "NA", "NA") for n, text in enumerate(texts)], ("id", "locality", "lat", "lon"))
    if is_imported:
        current = run("importspecimens", FILE=current)["OUTPUT"]
    placed = run("georeferencelocalities", INPUT=current, GAZETTEERS=gazetteer, RESULT=tmp_path / "result.gpkg")
    session = review(placed)
    session.decide([id_of(session, texts[0])], "rejected")
    session.decide([id_of(session, texts[1])], "given up")
    rows = export(placed["OUTPUT"], DECISIONS=review.decisions)
    needed = "requires georeference"
    assert [row["georeferenceVerificationStatus"] for row in rows] == [
        needed,
        "unable to georeference",
        needed,
        needed,
        needed,
    ]
    assert {(row["lat"], row["lon"], row["georeferencedBy"], row["footprintWKT"]) for row in rows} == {
        ("NA", "NA", "", "")
    }


@pytest.mark.parametrize("verdict", ["accepted", "rejected"])
@pytest.mark.parametrize(
    "edit", [{"lat": "-41.1234"}, {"coordinateUncertaintyInMeters": "30"}, {"georeferencedBy": "J. Curator"}]
)
def test_what_a_person_typed_over_an_estimate_stays(run, export, review, table, gazetteer, tmp_path, edit, verdict):
    source = table([("1", "Kelby", "", "")], ("id", "locality", "lat", "lon"))
    session = review(run("georeferencelocalities", INPUT=source, GAZETTEERS=gazetteer, RESULT=tmp_path / "result.gpkg"))
    session.decide(list(session.items), "accepted")
    edited = export(source, DECISIONS=review.decisions)[0] | edit
    session.decide(list(session.items), verdict)
    again = export(table([edited.values()], list(edited), "edited.csv"), DECISIONS=review.decisions)
    assert again == [edited] and "stay as edited" in again.log


@pytest.mark.parametrize("is_imported", [False, True])
def test_an_acceptance_that_is_taken_back_leaves_the_row_as_it_was(
    run, export, review, table, gazetteer, tmp_path, is_imported
):
    own = {"id": "1", "locality": "Kelby", "lat": "NA", "lon": "NA", "uncertainty": "50", "georeferenceRemarks": "ask"}
    source = table([own.values()], list(own))
    source = run("importspecimens", FILE=source)["OUTPUT"] if is_imported else source
    session = review(run("georeferencelocalities", INPUT=source, GAZETTEERS=gazetteer, RESULT=tmp_path / "result.gpkg"))
    session.decide(list(session.items), "accepted")
    layer = run("georeferencelocalities", INPUT=source, GAZETTEERS=gazetteer, DECISIONS=review.decisions)["OUTPUT"]
    verified = export(layer, OUTPUT=tmp_path / "verified.csv")
    assert verified[0]["lat"] == "-41"
    session.undo()
    for records in (layer, verified.path):
        (row,) = export(records, DECISIONS=review.decisions)
        assert own.items() <= row.items() and row["georeferenceVerificationStatus"] == "requires georeference"


def test_a_repair_that_is_taken_back_restores_the_coordinates(run, export, review, table, gazetteer, tmp_path):
    rows = [(str(n), *row) for n, row in enumerate([*about("Kelby"), ("at Kelby", "41.000", "173.000")])]
    source = table(rows, ("id", "locality", "lat", "lon"))
    session = review(run("checkcoordinates", INPUT=source, GAZETTEERS=gazetteer, RESULT=tmp_path / "result.gpkg"))
    session.decide(list(session.items), "accepted")
    repaired = export(source, DECISIONS=review.decisions, OUTPUT=tmp_path / "repaired.csv")
    assert repaired[-1]["lat"] == "-41" and export(repaired.path, DECISIONS=review.decisions) == repaired
    session.decide(list(session.items), "rejected")
    row = export(repaired.path, DECISIONS=review.decisions)[-1]
    assert {name: cell for name, cell in row.items() if cell} == {
        "id": "4",
        "locality": "at Kelby",
        "lat": "41.000",
        "lon": "173.000",
    }


@pytest.mark.parametrize(
    ("cells", "kept"),
    [(("41°06'S", "173°24'E", "30"), ("Latitude", "Longitude")), (("-41.1", "173.4", "2 km"), ("uncertainty",))],
)
def test_a_columns_own_values_show_what_it_means(run, export, table, gazetteer, cells, kept):
    source = table(
        [("1", "Dunmow", *cells), ("2", "Kelby")], ("id", "locality", "Latitude", "Longitude", "uncertainty")
    )
    _, row = exported = export(run("georeferencelocalities", INPUT=source, GAZETTEERS=gazetteer)["OUTPUT"])
    assert not any(map(row.get, kept)) and positions(run, exported.path)[1] == KELBY


def test_a_refusal_of_the_first_release_still_requires_georeferencing(export, table):
    header = ("id", "locality", "georeferenceVerificationStatus", "georeferenceStatus", "georeferenceAlternatives")
    (row,) = export(table([("1", "nowhere", "unable to georeference", "refused", "")], header))
    assert row["georeferenceVerificationStatus"] == "requires georeference" and "georeferenceStatus" not in row


def test_a_repair_never_goes_into_columns_of_degrees_and_minutes(run, export, review, cases, tmp_path):
    source = cases / "degrees-in-parts.csv"
    checked = run(
        "checkcoordinates", INPUT=source, GAZETTEERS=[str(cases / "gazetteer.csv")], RESULT=tmp_path / "result.gpkg"
    )
    session = review(checked)
    session.decide([id_of(session, "2 km N of Kelby")], "accepted")
    exported = export(checked["OUTPUT"], DECISIONS=review.decisions)
    lines = lines_of(source)
    assert [cells[: len(lines[0])] for cells in lines_of(exported.path)] == lines
    expected = positions(run, source)
    expected[20] = (-43.082, 172.4)
    assert_same_positions(positions(run, exported.path), expected)


def test_a_row_with_too_many_cells_keeps_them(run, export, table, gazetteer, tmp_path):
    rows = [["1", "N", "of", "Kelby", " more"], ["2", "Kelby", ""]]
    imported = run("importspecimens", FILE=table(rows, ("id", "locality", "notes")), OUTPUT=tmp_path / "imported.csv")
    placed = run("georeferencelocalities", INPUT=imported["OUTPUT"], GAZETTEERS=gazetteer)
    assert json.loads(placed.rows("OUTPUT")[0]["relatumExtraCells"]) == ["Kelby", " more"]
    names, ragged, sound = lines_of(export(placed["OUTPUT"]).path)
    assert ragged[:3] + ragged[len(names) :] == rows[0] and len(sound) == len(names)


def test_edits_to_an_imported_layer_reach_the_users_own_columns(run, export, table):
    header = ("id", "Localidad", "lat", "lon", "datum")
    rows = [
        ("1", "Kelbie", "-41", "173", "NZGD49"),
        ("2", "Dunmow", "-42", "172", "NZGD49"),
        ("3", "Fordell", "-43", "171", "NZGD49"),
    ]
    layer = run("importspecimens", FILE=table(rows, header))["OUTPUT"]
    first, second, _ = (feature.id() for feature in layer.getFeatures())
    at = layer.fields().indexOf
    layer.dataProvider().changeAttributeValues(
        {first: {at("locality"): "Kelby", at("county"): "Banks"}, second: {at("decimalLatitude"): -42.5}}
    )
    renamed, moved, untouched = exported = export(layer)
    assert [renamed[name] for name in (*header, "county")] == ["1", "Kelby", "-41", "173", "NZGD49", "Banks"]
    assert (moved["lat"], moved["datum"]) == ("-42.5", "EPSG:4326") and tuple(map(untouched.get, header)) == rows[2]
    assert "2 edited" in exported.log and "not where the row's cells say" in exported.log


RETYPED = (
    'id,locality,lat,long,day\r\n00001,"near\r\nKelby",-41.10,173.0,2001-02-03\r\n\r\n,,,,\r\n'
    "00002,Kelby,,,\r\n00003,Dunmow,-42.0,172,\r\n"
)


@pytest.mark.parametrize("options", ["geomType=none", "xField=long&yField=lat&crs=EPSG:4326", "csvt", "xlsx"])
def test_a_layer_that_qgis_has_retyped_is_read_from_its_file(export, project, tmp_path, options):
    path = tmp_path / "typed.csv"
    path.write_bytes(RETYPED.encode())
    expected = [cells for cells in lines_of(path)[1:] if any(cells)]
    if options == "csvt":
        path.with_suffix(".csvt").write_text("Integer,String,Real,Real,Date")
        layer = QgsVectorLayer(str(path))
    elif options == "xlsx":
        book, expected[0][1:4], expected[2][2:4] = Workbook(), ["near Kelby", "-41.1", "173"], ["-42", "172"]
        for cells in [
            lines_of(path)[0],
            [*expected[0][:2], -41.1, 173, expected[0][4]],
            [],
            expected[1],
            ["00003", "Dunmow", -42, 172],
        ]:
            book.active.append(cells)
        book.save(path := path.with_suffix(".xlsx"))
        layer = QgsVectorLayer(str(path))
    else:
        layer = QgsVectorLayer(f"{path.as_uri()}?type=csv&{options}", "typed", "delimitedtext")
    project.addMapLayer(layer)

    def cells(source):
        return [cells[:5] for cells in lines_of(export(source).path)[1:]]

    assert cells(layer) == expected
    layer.selectByExpression("locality = 'Dunmow'")
    assert cells(QgsProcessingFeatureSourceDefinition(layer.id(), selectedFeaturesOnly=True)) == expected[2:]
    layer.setSubsetString("locality = 'Dunmow'")
    assert cells(layer) == expected[2:]


def test_unsaved_edits_to_a_retyped_layer_count(export, project, tmp_path):
    (path := tmp_path / "typed.csv").write_bytes(RETYPED.encode())
    path.with_suffix(".csvt").write_text("Integer,String,Real,Real,Date")
    layer = project.addMapLayer(QgsVectorLayer(str(path)))
    layer.startEditing()
    layer.changeAttributeValue(3, 1, "Kelby Hut")
    layer.deleteFeature(4)
    assert [(row["id"], row["locality"]) for row in export(layer)] == [
        ("00001", "near\r\nKelby"),
        ("00002", "Kelby Hut"),
    ]
    layer.rollBack()


def test_a_layers_points_are_exported_as_coordinates(run, export, project):
    layer = QgsVectorLayer("Point?crs=EPSG:2193&field=id:integer&field=locality:string", "points", "memory")
    feature = QgsFeature(layer.fields())
    feature.setAttributes([7, "Kelby"])
    feature.setGeometry(QgsGeometry.fromWkt("POINT (1600000 5461243)"))
    layer.dataProvider().addFeature(feature)
    (row,) = export(layer)
    assert (row["id"], row["geodeticDatum"]) == ("7", "EPSG:4326")
    assert (float(row["decimalLatitude"]), float(row["decimalLongitude"])) == approx(KELBY, abs=1e-5)


@pytest.mark.parametrize("suffix", ["csv", "gpkg"])
def test_the_command_gives_the_table_back_too(table, gazetteer, tmp_path, suffix):
    header, rows, _ = random_table(random.Random(7))
    rows = [
        row
        for row in rows
        if "NA"
        not in row[header.index(next(name for name in header if "lat" in name.lower() and "proposed" not in name))]
    ]
    placed, checked, exported = (tmp_path / name for name in (f"placed.{suffix}", f"checked.{suffix}", "export.csv"))
    api.georeference(table(rows, header), gazetteer).records.write(placed)
    api.check_coordinates(placed, gazetteer).records.write(checked)
    api.export_records(checked).write(exported)
    names, *written = lines_of(exported)
    assert names[: len(header)] == header and len(written) == len(rows)
    for own, cells in zip(rows, written, strict=True):
        assert all(after == defused(before) or before in ("", "?") for before, after in zip(own, cells, strict=False))


def test_a_nul_in_a_cell_is_kept_or_refused_and_never_cuts_the_text(run, export, table, tmp_path):
    source = table([("Dunmow", *KELBY), ("near Kelby\0, wet bank", *KELBY)])
    imported = run("importspecimens", FILE=source, OUTPUT=tmp_path / "imported.csv")["OUTPUT"]
    assert export(imported)[1]["locality"] == "near Kelby\0, wet bank"
    for output in ("TEMPORARY_OUTPUT", tmp_path / "out.gpkg", tmp_path / "out.geojson"):
        with pytest.raises(QgsProcessingException, match=r"Record 2 has a NUL.*'locality'"):
            run("importspecimens", FILE=source, OUTPUT=output)
        mentions = run("extractmentions", INPUT=source, OUTPUT=output).rows("OUTPUT")
        assert mentions[-1]["locality"] == "near Kelby␀, wet bank"


def test_a_workbooks_numbers_keep_the_zeros_and_words_that_they_show_and_lose_no_digit(export, tmp_path):
    cells = [(12, "00000", "00012"), (123456, "000", "123456"), (1.5, "0.00", "1.50"), (-7, "00.0", "-07.0"),
             (-43.51234, "0.00", "-43.51234"), (12, '"CHR "0000', "CHR 0012"), (12, r"\A\K\-000", "AK-012"),
             (30, '0" m"', "30 m"), (2.5, "0", "2.5"), (1500, "#,##0", "1500"), (0, "000", "000"),
             ("12", "00000", "12"), (2.5, "General", "2.5"), (123, "00000_)", "00123"), (123, "00000;@", "00123"),
             (-123, "00000;-00000", "-00123"), (123, "[$-409]00000", "00123"), (1990012, "0000-000", "1990-012"),
             (2134, r"00000\-0000", "00000-2134"), (-1.5, "0.00;[Red]0.00", "-1.50"), (-1.5, "0.0_);(0.0)", "-1.5"),
             (-43.5, '0.00"N";0.00"S"', "43.50S"), (433015, '00°00\\\'00\\"', "43°30'15\""), (0.25, "0%", "25%"),
             (400, 'General" ft"', "400 ft"), (0.5, "# ?/?", "0.5"), (12, "0.00E+00", "12"), (12, "@", "12"),
             (timedelta(hours=43, minutes=3, seconds=15.5), '[h]"°"mm"\'"ss', "43°03'15.5"),
             (timedelta(hours=172, seconds=5), "[h]:mm:ss", "172:00:05"), (time(9, 30), "h:mm", "9:30"),
             (time(9, 30, 5), "h:mm", "09:30:05"), (date(1987, 3, 1), "mmm-yy", "1987-03"),
             (date(1987, 1, 1), "yyyy", "1987"), (date(1987, 3, 1), "[$-409]mmmm\\ yyyy;@", "1987-03"),
             (date(1987, 3, 9), "mmm-yy", "1987-03-09"), (date(1987, 3, 1), "dd/mm/yyyy", "1987-03-01")]  # fmt: skip
    book = Workbook()
    book.active.append(["locality", "number"])
    for row, (value, number_format, _) in enumerate(cells, start=2):
        book.active.append(["Kelby", value])
        book.active.cell(row, 2).number_format = number_format
    book.save(tmp_path / "book.xlsx")
    assert [row["number"] for row in export(tmp_path / "book.xlsx")] == [shown for *_, shown in cells]
