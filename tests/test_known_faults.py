"""Faults that users have reported in other georeferencing tools, and the checking and export that they bear on."""

from pathlib import Path

import pytest
import shapely
from pytest import approx
from qgis.core import QgsProcessingException
from qgis.PyQt.QtCore import Qt

from relatum.core.geodesy import distance_km

from helpers import KELBY, about, away

MEMORY = "TEMPORARY_OUTPUT"
DUNMOW, ORRIN, VALLEY = (-41.3, 172.6), (-41.9, 172.2), (-41.6, 173.4)
GAZETTEER = [
    ("Kelby", *KELBY, 500, "Alder"),
    ("East", -41.5, 173.9, 500, "Birch"),
    ("Dunmow", *DUNMOW, 800, "Birch"),
    ("Mount Orrin", -42.2, 172.0, 1000, "Cedar"),
    ("Orrin", *away(VALLEY, 0, 30), 200, "Birch"),
    ("Orrin Valley", *VALLEY, 40_000, "Birch"),
    ("Orrin Range", *ORRIN, 15_000, "Cedar"),
    ("Alder County", -41.1, 173.1, 40_000, "Alder"),
    ("New Zealand", -41.5, 172.8, 900_000, ""),
]
COLUMNS = (
    "occurrenceID",
    "locality",
    "decimalLatitude",
    "decimalLongitude",
    "coordinateUncertaintyInMeters",
    "country",
    "county",
    "georeferencedBy",
    "dataGeneralizations",
    "scientificName",
)
SHORT = dict(
    zip(("id", "text", "lat", "lon", "radius", "country", "county", "by", "generalised", "taxon"), COLUMNS, strict=True)
)


def position(row, prefix="decimal"):
    return float(row[f"{prefix}Latitude"]), float(row[f"{prefix}Longitude"])


def radius(row):
    return float(row["coordinateUncertaintyInMeters"])


def at(text, where, **more):
    return {"text": text, "lat": where[0], "lon": where[1], **more}


@pytest.fixture
def job(run, table, tmp_path):
    """Runs an algorithm on rows given as descriptions or as dictionaries, with the invented gazetteer."""

    def job(name, *rows, **parameters):
        rows = [{"id": f"id{n}", **({"text": row} if isinstance(row, str) else row)} for n, row in enumerate(rows)]
        specimens = table([[row.get(short, "") for short in SHORT] for row in rows], COLUMNS)
        gazetteer = table(GAZETTEER, ("name", "lat", "lon", "radial", "county"), "names.csv")
        return run(name, INPUT=specimens, GAZETTEERS=[gazetteer], **{"RESULT": tmp_path / f"{name}.gpkg", **parameters})

    return job


@pytest.fixture
def place(job):
    return lambda *rows, **parameters: job("georeferencelocalities", *rows, **parameters).rows("OUTPUT")


def test_a_misspelt_town_is_flagged_and_a_direction_is_no_place(place):
    for row in place("6 km east of Kellby", "6 km E of KELLBY", RADIUS="calculator"):
        assert position(row) == approx((-41, 173.0713), abs=1e-4) and radius(row) == approx(5060, abs=1)
        assert "misspelling of Kelby" in row["georeferenceRemarks"]


@pytest.mark.parametrize(
    "text", ["grown in glasshouse, Kelby; seed from Mt Orrin", "cultivated at Kelby (cuttings from Mt Orrin)"]
)
def test_a_cultivated_record_is_placed_only_on_request_and_where_it_was_kept(job, place, text):
    (refused,), (kept,) = place(text), place(text, CULTIVATED=True)
    assert refused["decimalLatitude"] is None and "cultivated" in refused["georeferenceRemarks"]
    assert position(kept) == approx(KELBY) and kept["georeferenceRemarks"].startswith("Cultivated")
    assert list(job("findplaces", at(text + ", near Harrow Hut", KELBY), at("1 km N of Wexcombe", KELBY)).named()) == [
        "Wexcombe"
    ]


def test_a_street_is_not_taken_for_the_town_that_it_is_named_after(place):
    lane, avenue, alone = place("14 Kelby Lane, Dunmow", "Dunmow, kelby ave", "Kelby Street")
    assert position(lane) == approx(DUNMOW) == position(avenue) and alone["decimalLatitude"] is None


def test_a_huge_feature_keeps_its_whole_name_and_size(place):
    for row in place("Orrin Valley", "in the Orrin V."):
        assert position(row) == approx(VALLEY) and radius(row) >= 40_000


def test_placeholders_and_large_areas_are_refused(place):
    texts = ["exact site not given", "No locality data", "unknown", "Alder County", "New Zealand", ""]
    rows = place(
        *({"text": text, "county": "Alder", "country": "New Zealand"} for text in texts),
        at("exact site not given", DUNMOW),
    )
    assert [(row["decimalLatitude"], row["georeferenceStatus"]) for row in rows[:-1]] == [(None, "refused")] * len(
        texts
    )


@pytest.mark.parametrize("stock", [301, 3036, 999, 9999])
def test_copies_with_a_stock_radius_are_noted_and_not_trusted(job, stock):
    rows = [at("near Harrow Hut", KELBY, radius=stock)] * 30
    assert sum(row["weight"] for row in job("findplaces", *rows, EVIDENCE=MEMORY).rows("EVIDENCE")) == approx(
        1, abs=0.02
    )
    assert all(
        "machine-made" in row["remarks"] and not row["issue"] for row in job("checkcoordinates", *rows).rows("OUTPUT")
    )


def test_supplied_coordinates_are_untouched(place):
    (row,) = place(at("Kelby", ("-41.003", "173.0040"), by="A. Person"))
    assert (row["decimalLatitude"], row["decimalLongitude"], row["georeferencedBy"], row["geodeticDatum"]) == (
        "-41.003",
        "173.0040",
        "A. Person",
        None,
    )
    assert position(row, "proposed") == approx(KELBY)


def test_two_edges_stay_apart_and_an_edit_survives(job, place, desk):
    texts = "north edge of Kelby", "south edge of Kelby"
    outcome = job("georeferencelocalities", *texts)
    north, south = outcome.rows("OUTPUT")
    assert position(north)[0] > KELBY[0] > position(south)[0]
    desk.panel.open_result(Path(outcome["RESULT"]))
    desk.type("c", "-40.99, 173.001, 40")
    desk.press("a")
    edited, other = place(*texts, DECISIONS=desk.decisions)
    assert (position(edited), radius(edited), edited["georeferencedBy"], position(other)) == (
        (-40.99, 173.001),
        40,
        "A. Reviewer",
        position(south),
    )


def test_a_grid_reference_is_used_and_the_machine_signs(place):
    (row,) = place("Kelby; UTM 59G 668200 5459300")
    assert position(row) == approx((-41.0, 173.0), abs=0.001) and "UTM 59G" in row["georeferenceRemarks"]
    assert row["georeferencedBy"].startswith("Relatum")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-41 07 09, -70 36 18", (-41.1191667, -70.605)),
        ("-0 07 09, -70 36 18", (-0.1191667, -70.605)),
        ("41°07’09”S 173°00’36”E", (-41.1191667, 173.01)),
        ("41º07´09´´S 173º00´36´´E", (-41.1191667, 173.01)),
    ],
)
def test_written_coordinates_keep_their_signs_whatever_the_quote_marks(place, text, expected):
    (row,) = place(text)
    assert position(row) == approx(expected, abs=1e-6) and row["locality"] == text


def test_a_misspelt_name_never_falls_back_to_the_country(place):
    near, hopeless = place(*({"text": text, "country": "New Zealand"} for text in ("Orin Rnage", "Qzin Wnge")))
    assert (
        position(near) == approx(ORRIN)
        and "misspelling of Orrin Range" in near["georeferenceRemarks"]
        and radius(near) >= 15_000
    )
    assert hopeless["decimalLatitude"] is None and "Qzin Wnge" in hopeless["georeferenceRemarks"]


@pytest.mark.parametrize("counts", [(3, 3), (1, 1), (4, 2)])
def test_earlier_georeferences_that_disagree_are_not_averaged(place, counts):
    clusters = (-43, 171), away((-43, 171), 90, 60)
    known = [
        at("Slate Creek", away(centre, 90 * n, 0.3))
        for centre, count in zip(clusters, counts, strict=True)
        for n in range(count)
    ]
    row = place(*known, "Slate Creek")[-1]
    assert (row["georeferenceStatus"], row["decimalLatitude"]) == ("ambiguous", None)
    assert (
        ", 171.0" in row["georeferenceAlternatives"].replace("170.99", "171.00")
        and ", 171.7" in row["georeferenceAlternatives"]
    )


def test_unmatched_rows_are_grouped_largest_first(job, desk):
    texts = (
        "1.5 km N of Kelby",
        "15 km N of Kelby",
        "Harrow Hut.",
        "harrow  hut",
        "HARROW HUT",
        {"text": "Harrow Hut", "county": "Birch"},
    )
    desk.panel.open_result(Path(job("georeferencelocalities", *texts)["RESULT"]))
    assert [item.records for item in desk.panel.queue.table.model().rows] == [
        3,
        1,
        1,
        1,
    ] and desk.current().name == "Harrow Hut."
    desk.press("a")
    assert "no position" in desk.message()


def test_a_reused_georeference_keeps_its_metadata(job, place, desk):
    desk.panel.open_result(
        Path(job("findplaces", *(at(text, where) for text, *where in about("Harrow Hut", (-43, 171))))["RESULT"])
    )
    desk.type("c", "-43.001, 171.001, 75")
    desk.press("a")
    (row,) = place("harrow hut", DECISIONS=desk.decisions)
    assert (position(row), radius(row), row["geodeticDatum"], row["georeferencedBy"]) == (
        (-43.001, 171.001),
        75,
        "EPSG:4326",
        "A. Reviewer",
    )
    assert "reviewer" in row["georeferenceProtocol"] and "4 specimen records" in row["georeferenceSources"]


def test_sources_are_the_same_by_either_route_and_the_datum_is_a_code(job, desk, export):
    outcome = job("georeferencelocalities", "2 km N of Kelby", "2 km N of Dunmow", "2 km S of Dunmow")
    batch = export(outcome["OUTPUT"])
    desk.panel.open_result(Path(outcome["RESULT"]))
    for name, key in (("2 km N of Kelby", "a"), ("2 km N of Dunmow", "x")):
        desk.pick(name)
        desk.press(key)
    accepted, rejected, unreviewed = export(outcome["OUTPUT"], DECISIONS=desk.decisions)
    for term in (
        "georeferenceSources",
        "georeferenceProtocol",
        "georeferencedBy",
        "decimalLatitude",
        "coordinateUncertaintyInMeters",
    ):
        assert accepted[term] == batch[0][term] != ""
    assert (
        accepted["georeferenceSources"].startswith("names.csv | Relatum ") and accepted["geodeticDatum"] == "EPSG:4326"
    )
    assert [row["georeferenceVerificationStatus"] for row in (accepted, rejected, unreviewed)] == [
        "verified by data custodian",
        "requires georeference",
        "requires verification",
    ]
    assert rejected["decimalLatitude"] == rejected["footprintWKT"] == ""
    assert [row["occurrenceID"] for row in export(outcome["OUTPUT"], DECISIONS=desk.decisions, ROWS="verified")] == [
        "id0"
    ]


def test_a_drawn_polygon_and_its_circle_are_both_stored(job, desk, export):
    outcome = job("georeferencelocalities", "Kelby")
    desk.panel.open_result(Path(outcome["RESULT"]))
    desk.press("p")
    for bearing in (0, 100, 200, 290):
        desk.click_map(away(KELBY, bearing, 1 + bearing / 200))
    desk.click_map(KELBY, Qt.MouseButton.RightButton)
    desk.press("a")
    desk.panel.open_result(Path(outcome["RESULT"]))
    assert "footprint" in [feature["kind"] for feature in desk.drawn("regions")]
    (row,) = export(outcome["OUTPUT"], DECISIONS=desk.decisions)
    farthest = max(
        distance_km(*position(row), y, x) for x, y in shapely.get_coordinates(shapely.from_wkt(row["footprintWKT"]))
    )
    assert farthest * 1000 <= radius(row) < farthest * 1000 + 5 and float(row["pointRadiusSpatialFit"]) > 1


def test_generalised_records_are_no_evidence(job, place):
    hidden = at("1 km S of Harrow Hut", KELBY, radius=10, generalised="rounded to 0.1")
    outcome = job("findplaces", hidden, at("1 km N of Wexcombe", KELBY), SKIPPED=MEMORY)
    assert list(outcome.named()) == ["Wexcombe"] and outcome.rows("SKIPPED")[0]["reason"] == "withheld or generalised"
    assert [(row["proposedLatitude"], row["georeferenceStatus"]) for row in place(hidden, "Harrow Hut")] == [
        (None, "has coordinates"),
        (None, "refused"),
    ]


@pytest.mark.parametrize("listed", ["Examplea rara", "EXAMPLEA RARA", "Examplea", "Examplea rara (Hook.f.) Allan"])
def test_sensitive_taxa_are_generalised_together(job, export, table, listed):
    rows = (
        at("4 km S of Kelby", (-41.0372, 173.0641), radius=10, taxon="Examplea rara var. minor L."),
        {"text": "2 km N of Kelby", "taxon": "examplea rara"},
        at("Kelby", KELBY, taxon="Alia rara"),
    )
    *hidden, common = export(
        job("georeferencelocalities", *rows)["OUTPUT"],
        SENSITIVE=table([(listed, "0,1")], ("scientificName", "precision"), "rare.csv"),
    )
    assert [position(row) for row in hidden] == [(-41.0, 173.1), (-41.0, 173.0)] and common["locality"] == "Kelby"
    for row in hidden:
        assert radius(row) > 7000 and row["dataGeneralizations"] and row["informationWithheld"] and row["occurrenceID"]
        assert not any(secret in " ".join(row.values()) for secret in ("Kelby", "POLYGON", "41.03", "40.98"))


def test_a_large_rough_file_comes_back_whole(run, table, tmp_path):
    path = tmp_path / "large.csv"
    path.write_text(
        "occurrenceID,locality\n"
        + "".join(f"{n},{['', 'Ōrin Saddle', f'{n % 50} km N of Kelby'][n % 3]}\n" for n in range(50_000)),
        "utf-8-sig",
    )
    gazetteer = table([("Kelby", *KELBY), ("Orin Saddle", *ORRIN)], ("name", "lat", "lon"))
    layer = run("georeferencelocalities", INPUT=path, GAZETTEERS=[gazetteer])["OUTPUT"]
    assert layer.featureCount() == 50_000 and layer.uniqueValues(layer.fields().indexOf("georeferenceStatus")) == {
        "georeferenced",
        "refused",
    }
    assert (layer.getFeature(2)["locality"], layer.getFeature(2)["decimalLatitude"]) == ("Ōrin Saddle", ORRIN[0])


def test_slips_are_named_repaired_reviewed_and_exported(job, desk, export):
    good = [at(text, where) for text, *where in about("Kelby") + about("Dunmow", DUNMOW)]
    texts = "at Kelby", "Kelby village", "in Kelby", "1 km E of Dunmow"
    slips = {
        "sign": (41.001, 173.002),
        "swapped axes": (173.002, -41.001),
        "wrong digit": (-42.001, 173.002),
        "far from its description": (-41.37, 173.41),
    }
    outcome = job(
        "checkcoordinates",
        *good,
        *map(at, texts, slips.values()),
        LINES=MEMORY,
    )
    rows = outcome.rows("OUTPUT")
    assert [row["issue"] for row in rows] == [None] * 8 + list(slips) and [position(row) for row in rows[8:]] == list(
        slips.values()
    )
    assert [position(row, "proposed") for row in rows[8:11]] == [(-41.001, 173.002)] * 3 and len(
        outcome.rows("LINES")
    ) == 3
    desk.panel.open_result(Path(outcome["RESULT"]))
    desk.press("ax")
    desk.press("la")
    repaired, kept, moved, _ = export(outcome["OUTPUT"], DECISIONS=desk.decisions)[8:]
    assert position(repaired) == (-41.001, 173.002) and "decimalLatitude: 41.001" in repaired["georeferenceRemarks"]
    assert position(kept) == slips["swapped axes"] and distance_km(*position(moved), *KELBY) < 0.5


def test_a_centroid_is_named(job):
    rows = job(
        "checkcoordinates",
        *(at(text, (-41.45, 172.95)) for text in ("Kelby", "Dunmow", "Mt Orrin", "2 km N of East", "Orrin Range")),
    ).rows("OUTPUT")
    assert rows[0]["issue"] == "centroid"


def test_no_exported_cell_runs_as_a_formula(table, export):
    (row,) = export(
        table([("=1+1", "@SUM(A1)", "-41.5", "-70.25", "-2+3")], ("catalogNumber", "locality", "lat", "lon", "=notes"))
    )
    assert [row[name] for name in ("catalogNumber", "locality", "lat", "lon", "'=notes")] == [
        "'=1+1",
        "'@SUM(A1)",
        "-41.5",
        "-70.25",
        "'-2+3",
    ]


def test_an_export_that_could_not_hide_its_taxa_is_refused(table, export):
    with pytest.raises(QgsProcessingException, match="no scientificName"):
        export(
            table([("a", "Kelby")], ("id", "locality")),
            SENSITIVE=table([("Examplea",)], ("scientificName",), "rare.csv"),
        )


def test_no_other_row_points_to_a_sensitive_record(table, export):
    remarks = "From the similar record CHR 1 ('Orchid Hut'). Also fits: Kelby."
    rows = [("CHR 1", "Orchid Hut", "Examplea rara", "", ""), ("CHR 2", "Kelby", "Alia alba", remarks, "Relatum 0.1.0")]
    records = table(rows, ("catalogNumber", "locality", "scientificName", "georeferenceRemarks", "georeferencedBy"))
    exported = export(records, SENSITIVE=table([("Examplea",)], ("scientificName",), "rare.csv"))
    assert "Orchid" not in str(exported) and export(records)[1]["georeferenceRemarks"] == remarks
