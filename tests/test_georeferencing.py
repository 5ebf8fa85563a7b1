import json
import random
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import shapely
from pytest import approx
from qgis.core import QgsFeature, QgsGeometry, QgsProcessingContext, QgsVectorLayer
from sites import serving

from relatum.core.evaluate.locality_benchmark import without_distances
from relatum.core.geodesy import distance_km
from relatum.core.geography.survey_references import read_survey
from relatum.core.language.written_coordinates import read_written
from relatum.core.records import calculator
from relatum.core.records.calculator import Doubts
from relatum.qgis_io.transforms import to_wgs84

from helpers import KELBY, about, away, invented_name

MEMORY = "TEMPORARY_OUTPUT"
MILE = 1.609344
HEADER = ("locality", "decimalLatitude", "decimalLongitude", "stateProvince", "county")


def position(row):
    return float(row["decimalLatitude"]), float(row["decimalLongitude"])


@pytest.fixture
def place(run, table):
    def place(rows, listed=(), header=HEADER, **parameters):
        gazetteers = [table(listed, ("name", "lat", "lon", "state", "county"), "names.csv")] if listed else []
        return run("georeferencelocalities", INPUT=table(rows, header), GAZETTEERS=gazetteers, **parameters).rows(
            "OUTPUT"
        )

    return place


def test_a_gazetteer_alone_gives_a_full_georeference(place):
    (row,) = place([("2 km N of Kelby, wet meadow",)], [("Kelby", *KELBY)], ("locality",))
    assert (
        position(row) == approx((-40.9819907, 173), abs=2e-5)
        and row["geometry"].asPoint().y() == row["decimalLatitude"]
    )
    assert (row["geodeticDatum"], row["georeferenceVerificationStatus"]) == ("EPSG:4326", "requires verification")
    assert "machine" in row["georeferencedBy"] and "Kelby in names.csv" in row["georeferenceRemarks"]
    assert shapely.from_wkt(row["footprintWKT"]).contains(shapely.Point(position(row)[::-1]))
    assert (
        100 < row["coordinateUncertaintyInMeters"] < 30_000 and row["georeferencedDate"] and row["georeferenceProtocol"]
    )


def test_it_learns_places_from_the_input_or_a_reference(place, table):
    for row in (
        place([*about("Harrow Hut"), ("5 km E of Harrow Hut",)])[-1],
        place([("5 km E of Harrow Hut",)], REFERENCE=table(about("Harrow Hut"), name="reference.csv"))[0],
    ):
        assert distance_km(*position(row), *away(KELBY, 90, 5)) < 0.5


@pytest.mark.parametrize(
    ("state", "county"), [("Kansas", "St. Alder"), ("KS", "saint alder co."), ("Kans.", ""), ("", "St Alder County")]
)
def test_areas_choose_among_namesakes_however_spelt(place, state, county):
    listed = [
        ("Kelby", 41, -100, "Nebraska", "Birch"),
        ("Kelby", 38, -98, "Kansas", "Saint Alder"),
        ("Kelby", 35, -97, "Oklahoma", "Cedar"),
    ]
    assert position(place([("Kelby", "", "", state, county)], listed)[0]) == approx((38, -98))


def test_other_clauses_choose_among_namesakes(place):
    listed = [("Slate Creek", *away(KELBY, 90, km)) for km in (150, 3, -200)] + [("Kelby", *KELBY)]
    assert distance_km(*position(place([("Slate Creek, near Kelby",)], listed)[0]), *KELBY) < 4


def test_a_match_in_another_state_is_refused(place):
    (row,) = place([("Kelby", "", "", "Oregon")], [("Kelby", 38, -98, "Kansas", "Alder")])
    assert (row["decimalLatitude"], row["georeferenceRemarks"]) == (None, "The only matches lie outside Oregon.")


def test_an_itinerary_chooses_among_namesakes(place):
    far = away(KELBY, 90, 80)
    header = (*HEADER[:3], "recordedBy", "eventDate")
    for origin in (KELBY, far):
        rows = [
            ("Harrow Hut", *away(origin, 0, 1), "A. B.", "1970-01-02"),
            ("Slate Creek", "", "", "A. B.", "1970-01-02"),
        ]
        assert (
            distance_km(*position(place(rows, [("Slate Creek", *KELBY), ("Slate Creek", *far)], header)[1]), *origin)
            < 2
        )


def test_withheld_rows_get_nothing_and_estimates_are_no_evidence(place):
    header = (*HEADER[:3], "informationWithheld", "georeferencedBy")
    rows = place(
        [("Kelby", "", "", "yes"), ("Harrow Hut", *KELBY, "", "Relatum 0.1.0 (machine)"), ("near Harrow Hut",)],
        [("Kelby", *KELBY)],
        header,
    )
    assert [row["georeferenceStatus"] for row in rows] == [
        "refused",
        "has coordinates",
        "refused",
    ] and "withheld" in rows[0]["georeferenceRemarks"]


def test_the_papers_gazetteer_matching(place):
    listed = [("Kelby", *KELBY), ("Dunmow", -41.1, 173), ("Dunmow", -45, 170)]
    (row,) = place([("9 km W of Kelby, Dunmow",)], listed, METHOD="gazetteer")
    assert position(row) == approx((-41.05, 173), abs=1e-4) and row["coordinateUncertaintyInMeters"] is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ridge at -41.2865, 174.7762", (-41.2865, 174.7762)),
        ("41.2865S 174.7762E", (-41.2865, 174.7762)),
        ("S41.2865 E174.7762", (-41.2865, 174.7762)),
        ("34deg 14' 44.1'' n 118deg 18' 6.2'' w", (34.24558, -118.30172)),
        ("33°36′N, 116°02′30″W", (33.6, -116.04167)),
        ("lat. 33° 36.5' N, long. 116° 02.25' W", (33.60833, -116.0375)),
        ("utm zone 11, 450957me, 3793068mn", (34.2777, -117.5328)),
        ("UTM 11s 04 23 887me x 37 65 788mn", (34.0300, -117.8245)),
        ("NZTM E1748735 N5427916", (-41.2865, 174.7762)),
        ("NZMS 260 R27 587 896", (-41.2865, 174.7762)),
        ("1200 m, 2.5 km, 12.25 mi N, 10.75 mi E, 1970-01-02", None),
        ("plots 12 13 14, 15 16 17", None),
    ],
)
def test_coordinates_in_the_text(application, text, expected):
    written = read_written(text, "", to_wgs84(QgsProcessingContext()))
    assert written is None if expected is None else written.positions[0] == approx(expected, abs=0.001)


def test_survey_references():
    assert read_survey("T30S R4W sec 3 SE1/4")[:3] == read_survey("se/4 s3, r4w t. 30 s.")[:3] == (-30, -4, 3)
    assert read_survey("T1N R1E sec 36, NW 1/4 of SE 1/4").miles == 5.625 + 0.375j
    assert read_survey("T2S R1W").miles == -3 - 9j and read_survey("at 30 s of river 4 w") is None


def test_sections_are_counted_from_neighbours(place):
    rows = place([("T30S R4W sec 1", 37.5, -97.7), ("T30S R3W sec 7",)])
    assert distance_km(*position(rows[1]), *away((37.5, -97.7), 135, MILE * 2**0.5)) < 0.05


def test_sections_come_from_a_survey_layer(place):
    layer = QgsVectorLayer(
        "Polygon?crs=EPSG:4326&field=TWNSHPNO:string&field=TWNSHPDIR:string&field=RANGENO:string&field=RANGEDIR:string",
        "plss",
        "memory",
    )
    feature = QgsFeature()
    feature.setAttributes(["030", "S", "004", "W"])
    feature.setGeometry(QgsGeometry.fromWkt(shapely.box(-97.82, 37.4, -97.7, 37.49).wkt))
    layer.dataProvider().addFeatures([feature])
    (row,) = place([("T30S R4W sec 1",)], PLSS=layer)
    assert position(row) == approx((37.4825, -97.71)) and row["calculatorUncertaintyInMeters"] == 1138


def test_the_calculators_values():
    second = calculator.coordinate_doubt(35.37333, 1 / 3600)
    found = [
        Doubts(other=0.0122, coordinates=calculator.coordinate_doubt(35.37, 0.01)).fixed,
        Doubts(coordinates=calculator.coordinate_doubt(10.27, 0.01)).fixed,
        Doubts(3, coordinates=second).fixed,
        calculator.distance_only(5 * MILE, Doubts(2 * MILE, 0, calculator.coordinate_doubt(35.373, 0.001), MILE / 2)),
        calculator.orthogonal(Doubts(2 * MILE, 0, second, MILE / 2)),
        calculator.at_heading(10 * MILE, 11.25, Doubts(2 * MILE, 0.0122 + 0.007 * MILE, second, 5 * MILE)),
        calculator.at_heading(10 * MILE, 45, Doubts(3 * MILE, 0.0122 + 0.00149 * MILE, second, 5 * MILE)),
        calculator.at_heading(10 * MILE, 45, Doubts(3 * MILE, 0.0122 + 0.00149 * MILE, second, MILE / 2)),
        calculator.at_heading(10, 22.5, Doubts()),
    ]
    assert [km * 1000 for km in found] == approx([1446, 1557, 3040, 12213, 4396, 12055, 21001, 15430, 3902], abs=1)
    assert [calculator.half_precision(value) for value in (10.1, 10.5, 10.75, 15, 140, 2000)] == [
        0.05,
        0.25,
        0.125,
        0.5,
        5,
        50,
    ]


@pytest.mark.parametrize(
    ("text", "radial", "expected", "metres"),
    [
        ("2 km N", 500, (-40.9819907, 173), 2125),
        ("2.5 km SW", 500, (-41.0159181, 172.978989), 1341),
        ("3/4 mi NNE", 0.001, (-40.9899587, 173.00549), 325),
        ("4 km at 120°", 0.001, (-41.0180093, 173.041173), 505),
    ],
)
def test_the_calculators_radius_is_offered(run, table, text, radial, expected, metres):
    gazetteer = table([("Kelby", *KELBY, f"{radial:.4f}")], ("name", "lat", "lon", "radial"), "names.csv")
    (row,) = run(
        "georeferencelocalities", INPUT=table([(f"{text} from Kelby",)]), GAZETTEERS=[gazetteer], RADIUS="calculator"
    ).rows("OUTPUT")
    assert distance_km(*position(row), *expected) < 0.025 and float(row["coordinateUncertaintyInMeters"]) == approx(
        metres, abs=1
    )


def test_distances_can_be_removed():
    assert without_distances("30 miles S of Auckland, 1200 m") == "S of Auckland, 1200 m"


@pytest.fixture
def collection(table):
    chance = random.Random(2)
    places = [(invented_name(chance), away(KELBY, 18 * n, 60), "AB"[n // 10]) for n in range(20)]
    rows = [(*record, f"State {state * 4}") for name, origin, state in places for record in about(name, origin)]
    return table([(f"id{n}", *row) for n, row in enumerate(rows)], ("occurrenceID", *HEADER[:4]), "collection.csv")


def test_evaluation_runs_every_experiment_and_scores_other_tools(run, collection):
    outcome = run(
        "evaluatelocalities", INPUT=collection, METHODS=["ranked"], PREDICTIONS=collection, FOLDS=2, SCORES=MEMORY
    )
    scores = outcome.rows("SCORES")
    assert {row["experiment"] for row in scores} == {
        "held-out rows",
        "description length",
        "training size",
        "regions",
        "distances removed",
        "folds",
    }
    by_case = {(row["case"], row["method"]): row for row in scores}
    assert by_case["all", "ranked"]["medianKm"] < 1 and by_case["all", "collection.csv"]["within100M"] == 1
    assert by_case["0 records", "ranked"]["noEstimate"] == by_case["all", "ranked"]["records"] == 12
    assert by_case["without distances", "ranked"]["medianKm"] > by_case["as written", "ranked"]["medianKm"]
    assert Path(outcome["REPORT"]).read_text().count("<svg") == 2


def test_record_algorithms_survive_background_runs_and_cancel(check_as_task, collection, table, root):
    gridded = table([("UTM 59G 668200 5459300",)])
    check_as_task("georeferencelocalities", {"INPUT": gridded, "REFERENCE": collection, "OUTPUT": MEMORY})
    check_as_task(
        "evaluatelocalities",
        {"INPUT": collection, "EXPERIMENTS": ["description length"], "METHODS": ["ranked"], "REPORT": MEMORY},
    )
    check_as_task("checkcoordinates", {"INPUT": collection, "OUTPUT": MEMORY})
    check_as_task("exportrecords", {"INPUT": collection, "OUTPUT": MEMORY})
    check_as_task(
        "exportgazetteer", {"DECISIONS": str(root / "tests/fixtures/decisions-format-1.gpkg"), "OUTPUT": MEMORY}
    )


def test_geolocate_is_asked_once_for_each_description_and_never_of_a_withheld_one(place):
    def answer(path):
        locality = parse_qs(urlsplit(path).query)["locality"][0]
        about = {"parsePattern": "KELBY", "precision": "High", "score": 90, "uncertaintyRadiusMeters": 3036}
        point = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [173, -41]}, "properties": about}
        features = [point] if locality == "Kelby & Co" else []
        return (
            500
            if locality == "Dunmow"
            else json.dumps({"numResults": len(features), "resultSet": {"features": features}}).encode()
        )

    rows = [
        ("Kelby & Co", "NZ"),
        ("Kelby & Co", "NZ"),
        ("Nowhere", "NZ"),
        ("Dunmow", "NZ"),
        ("Orchid Hut", "NZ", "yes"),
    ]
    with serving(answer) as server:
        options = {"header": ("locality", "country", "informationWithheld"), "GEOLOCATE_URL": server.address}
        place(rows, **options)
        assert server.asked == []
        for asked in (3, 4):  # Only the failure is asked again.
            found = place(rows, METHOD="geolocate", GEOLOCATE_PAUSE_S=0.6, **options)
            assert len(server.asked) == asked
    assert [row["coordinateUncertaintyInMeters"] for row in found] == [3036, 3036, None, None, None]
    assert "HTTP 500" in found[3]["georeferenceRemarks"]
