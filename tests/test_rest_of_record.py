"""What a record says beside its description: its areas, its municipality and island, and its elevation."""

import csv
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from relatum import api
from relatum.core.language.area_names import are_apart, country_code, standard_key, state_codes
from relatum.core.review.keys import county_group_ids, group_ids
from relatum.core.specimens.options import SPECIMEN_ROLES, ReadOptions
from relatum.core.specimens.whole import read_whole
from relatum.core.tables.elevations import elevation_in_cell, elevation_in_description
from relatum.core.tables.placeholders import is_placeholder
from relatum.core.tables.readers.delimited import read_delimited
from relatum.core.tables.record_set import Records, Specimen


@pytest.fixture
def read(table, tmp_path):
    def read(header, *rows):
        return read_whole(read_delimited(tmp_path / table(rows, header.split(",")), SPECIMEN_ROLES), ReadOptions())

    return read


COUNTRIES = {
    "FI": "FI, FIN, finland, Suomi, Finlandia, Finnland",
    "US": "U.S.A., USA, United States of America, EE. UU., États-Unis, Vereinigte Staaten",
    "GB": "UK, England, Great Britain, Reino Unido",
    "BO": "Bolivia, Bolivien, Bolivia (Plurinational State of)",
    "CI": "Ivory Coast, Côte d’Ivoire",
    "MM": "Myanmar (Burma), Burma",
    "TT": "Trinidad & Tobago",
    "NL": "The Netherlands, Holland, Nederland",
    "": "Prussia, USSR, Atlantis, North America, unknown",
}


@pytest.mark.parametrize(("code", "names"), COUNTRIES.items())
def test_a_country_is_known_by_its_codes_and_names(code, names):
    assert {name: country_code(name) for name in names.split(", ")} == dict.fromkeys(names.split(", "), code)


STATES = {
    "US-PA": "PA, Pa., Penn., Penna., US-PA, Pensilvania, Pennsylvanie",
    "US-CA": "Calif., State of California, United States - California (CA)",
    "US-CO": "CO, Colo., US-CO",
    "US-WV": "W. Va., WV",
    "US-NM": "N. Mex., N.M., Nuevo México",
    "US-SD": "S.D., S. Dak.",
    "AU-WA": "WA, W.A., W. Australia",
    "BR-BA": "BA, Bahía, Estado da Bahia",
    "MX-VER": "Ver., Veracruz, VERACRUZ DE IGNACIO DE LA LLAVE",
    "MX-CMX": "D.F., CDMX, Distrito Federal",
    "DE-BY": "Bavaria, Bayern, BY, Bavière",
    "BO-B": "Beni, Departamento del Beni",
    "ES-CT": "Cataluña, Catalunya, Catalonia",
    "CN-SX": "Shanxi",
}


@pytest.mark.parametrize(("code", "names"), STATES.items())
def test_a_state_is_known_by_its_codes_and_names(code, names):
    assert {name: state_codes(name, code[:2]) for name in names.split(", ")} == dict.fromkeys(
        names.split(", "), (code,)
    )
    assert len({standard_key("state", name, code[:2]) for name in names.split(", ")}) == 1


def test_an_area_is_not_apart_from_one_that_holds_it():
    assert not are_apart(state_codes("England"), state_codes("Cumbria"))
    assert not are_apart(("PR",), ("US",))
    assert not are_apart((), ("US",))
    assert are_apart(state_codes("Scotland"), state_codes("Cumbria"))
    assert are_apart(("PR",), ("GU",))


def test_placeholders_are_told_from_names():
    placeholders = """[no data]|Unknown|not recorded|No specific locality recorded.|locality unknown|sem informação
    |---|s/d|SIN DATOS|No disponible|Localidade não informada|non précisé|keine Angabe|Fundort unbekannt|sine loco"""
    names = "Unknown Lake|No Name Creek|S.D.|N.D.|Nonesuch|Sin Nombre|Sans Souci|Island|State Park|Data|Site 4|No. 5"
    assert [text for text in placeholders.split("|") if not is_placeholder(text.strip())] == []
    assert [text for text in names.split("|") if is_placeholder(text)] == []


def test_a_placeholder_does_not_hide_the_verbatim_locality(read):
    table = read("locality,verbatimLocality", ("[no data]", "Kelby"), ("Tarn", "Kelby"), ("sem informação", "unknown"))
    assert table.records.description.tolist()[:2] == ["Kelby", "Tarn"]
    assert table.unusable.tolist() == ["", "", "no locality text"]


def test_a_municipality_stands_in_for_a_description_but_is_no_evidence(read):
    table = read("locality,municipality,lat,lon", ("", "Kelby", "", ""), ("unknown", "Kelby", 1, 2))
    assert table.records.description.tolist() == ["Kelby", "Kelby"]
    assert table.unusable.tolist() == ["", "no locality text"]


def test_na_and_nd_are_areas_unless_the_row_uses_them_for_missing_values(read):
    rows = {
        ("NA", "", ""): ("NA", ""),
        ("NA", "Erongo", ""): ("NA", "Erongo"),
        ("NA", "Utah", ""): ("", "Utah"),
        ("NA", "NA", ""): ("", ""),
        ("NA", "", "NA"): ("", ""),
        ("USA", "ND", "NA"): ("USA", "ND"),
        ("", "ND", "Cass"): ("", "ND"),
        ("México", "ND", ""): ("México", ""),
        ("", "ND", "ND"): ("", ""),
    }
    records = read("locality,country,stateProvince,county", *(("Kelby", *row) for row in rows)).records
    assert [(one.country, one.state) for one in records] == list(rows.values())


def test_decision_keys_do_not_depend_on_how_areas_are_understood(read):
    rows = [("Kelby", "NA", "", "", ""), ("Kelby", "", "ND", "", ""), ("Kelby", "", "", "Tarn", "Peru | Cusco")]
    records = read("locality,country,stateProvince,municipality,higherGeography", *rows).records
    assert set(county_group_ids(records).values) == set(group_ids(Records.of([Specimen("", "Kelby", 0, 0)])).values)
    records = read("locality,stateProvince", ("Kelby", "unknown")).records
    assert group_ids(records)[0] == group_ids(Records.of([Specimen("", "Kelby", 0, 0, state="unknown")]))[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1256 m", (1256, 1256, 0.5)),
        ("1200m.", (1200, 1200, 50)),
        ("ca. 800 m", (800, 800, 100)),
        ("1.200–1.450 m s.n.m.", (1200, 1450, 25)),
        ("4,800'", (1463, 1463, 15.2)),
        ("2200.0000000000 ft", (670.6, 670.6, 15.2)),
        ("3700-3800ft.", (1127.8, 1158.2, 15.2)),
        ("1000 [ft]", (304.8, 304.8, 76.2)),
        ("274m/900ft", (274, 274, 15.2)),
        ("1650 ± 10 m", (1650, 1650, 10)),
        ("<100ft.", (0, 30.5, 15.2)),
        ("-70 m", (-70, -70, 5)),
        ("200 ft below sea level", (-61, -61, 15.2)),
        ("sea level to 50 m", (0, 50, 25)),
        ("above 2000 m", None),
        ("9999 m", None),
        ("unknownft.", None),
    ],
)
def test_an_elevation_has_its_unit_range_and_precision(text, expected):
    assert elevation_in_cell(text) == expected


@pytest.mark.parametrize(
    ("text", "metres"),
    [
        ("1 mile west of Kelby. alt 2,000 ft.", 609.6),
        ("300 m N of Kelby, Elev.: 1252m", 1252),
        ("Kelby, 40 m a.s.l.", 40),
        ("cerca de Tarna, 333 msnm", 333),
        ("Serra do Capim, 1037 m de altitude", 1037),
        ("Valmorac, vers 900 m d'altitude", 900),
        ("Ebersrieth, noch bei 600 m (Merz)", 600),
        ("Kelby Gap, 6200 ft, rimrock", 1889.8),
        ("road W of Kelby, 175 m. Marsh in grassland.", 175),
        ("Kelby, 500 m al N", None),
        ("Kelby, 610 m. N. of the cove", None),
        ("0.3 mi (500 m) N of Kelby", None),
        ("Kelby Bay, depth 200 m", None),
        ("Kelby, +/- 100 m", None),
        ("Highway Alt. 93, 15 km from Kelby", None),
        ("35° 21.387', Kelby", None),
        ("Kelby, 13 m.", None),
        ("mata com 20 m de alt.", None),
        ("Ebersrieth, in etwa 800 m Höhe", 800),
        ("elevação ca. 300 m N da trilha", None),
        ("Tarna, 800 m, antes de llegar al río", None),
        ("Kelby, elev. given as: 320m/1050ft", 320),
        ("a 300 m el camino", None),
    ],
)
def test_an_elevation_in_a_description_is_told_from_a_distance(text, metres):
    found = elevation_in_description(text)
    assert (found and found.lowest_m) == metres


@given(st.lists(st.sampled_from([*"0159 ,.-'±<(m", "ft", "alt", "asl", " to ", "000", "٣"]), max_size=12).map("".join))
def test_any_elevation_that_is_read_is_possible(text):
    for found in filter(None, (elevation_in_cell(text, "m"), elevation_in_description(text))):
        assert -450 <= found.lowest_m <= found.highest_m <= 8850 and found.precision_m >= 0


def test_elevations_come_from_columns_before_text_and_show_in_the_outputs(run, table, export):
    header = ("locality", "lat", "lon", "minimumElevationInMeters", "maximumElevationInMeters", "verbatimElevation")
    rows = [
        ("Kelby Hut, alt. 20 m", 1, 2, "1210", "1400", ""),
        ("Kelby Hut", 1, 2, "1829", "", "6000 ft"),
        ("Kelby Hut, alt. 20 m", 1, 2, "", "", "unknown"),
        ("Kelby Hut", 1, 2, "", "", "timberline"),
    ]
    path, names = table(rows, header), ("lowestElevation", "highestElevation", "elevationPrecision")
    imported = run("importspecimens", FILE=path)
    for outcome in (imported, run("extractmentions", INPUT=path)):
        found = [[row[f"{name}InMeters"] for name in names] for row in outcome.rows("OUTPUT")]
        assert found == [[1210, 1400, 5], approx([1828.8, 1828.8, 76.2]), [20, 20, 5], [None] * 3]
    assert "not understood" in imported.rows("OUTPUT")[3]["importRemarks"]
    assert not any("lowest" in name for name in export(imported["OUTPUT"])[0])


def test_a_heading_or_a_column_gives_an_elevations_unit(read):
    assert read("locality,Elevation (ft)", ("Kelby", "1000")).records.elevation.lowest_m[0] == 304.8
    records = read("locality,elev,elevUnits", ("Kelby", "1000", "feet"), ("Kelby", "1.250", "m")).records
    assert records.elevation.lowest_m.tolist() == [304.8, 1250]


PLACES = """Tarnwick,38.6,-112.3,Populated Place,US,UT,Alder
Vantry Spring,38.35,-112.2,Spring,US,UT,Alder
Washington,38.3,-112.1,Populated Place,US,UT,Alder
Colorado River,38.4,-112.25,Stream,US,UT,Alder
Mill Flat,38.5,-112.4,Flat,US,UT,Alder
Mill Flat,40.9,-111.2,Flat,US,UT,Nevada
Fenholt,38.8,-80.6,Populated Place,US,West Virginia,
Fenholt,37.3,-77.9,Populated Place,US,Virginia,
Xolantepec,17.1,-96.6,Populated Place,MX,Oaxaca,
Mizquiapan de Juárez,17.9,-96.9,Populated Place,MX,Oaxaca,Mizquiapan
Mizquiapan,19.9,-90.1,Populated Place,MX,Campeche,Tenabal
Jacupemba,-12.6,-41.4,Populated Place,BR,BA,Itarumim
Tenabal,-12.9,-41.4,Populated Place,BR,BA,Itarumim
Itarumim,-12.2,-41.4,Populated Place,BR,BA,Itarumim
Jacupemba,-15.6,-40.1,Populated Place,BR,BA,Catuaba
Jacupemba,-19.6,-44.4,Populated Place,BR,MG,
Ebersrieth,49.3,11.6,Populated Place,Germany,Bavaria,
Ebersrieth,48.1,14.9,Populated Place,Austria,,
Thorsgill,54.5,-2.9,Populated Place,GB,Cumbria,
Haukivaara,62.4,27.1,Populated Place,FI,15,
Cañada Peñón,18.2,-66.4,Populated Place,PR,,
Skarrow Bay,57.2,-135.7,Bay,US,AK,
Skarrow Bay,56.5,-134.8,Bay,US,AK,
Belanof Island,56.55,-134.85,Island,US,AK,
Kruvane,57.18,-135.65,Populated Place,US,AK,"""
# Each has its latitude, or None if it must be refused.
RECORDS = [
    ({"locality": "Haukivaara", "country": "Suomi", "stateProvince": "Pohjois-Savo"}, 62.4),
    ({"locality": "Haukivaara", "country": "Sweden"}, None),
    ({"locality": "Haukivaara", "stateProvince": "Texas"}, None),
    ({"locality": "Haukivaara", "country": "Russian Empire"}, 62.4),
    ({"locality": "Ebersrieth", "country": "Österreich"}, 48.1),
    ({"locality": "Ebersrieth", "stateProvince": "Bayern"}, 49.3),
    ({"locality": "Jacupemba", "country": "Brasil", "stateProvince": "Minas Gerais"}, -19.6),
    ({"locality": "Jacupemba", "country": "Brasil", "stateProvince": "Bahia", "municipality": "Catuaba"}, -15.6),
    ({"locality": "Thorsgill", "country": "UK", "stateProvince": "England"}, 54.5),
    ({"locality": "Thorsgill", "country": "England", "stateProvince": "Westmorland"}, 54.5),
    ({"locality": "Thorsgill", "country": "UK", "stateProvince": "Scotland"}, None),
    ({"locality": "Can\u0303ada Pen\u0303o\u0301n", "country": "USA"}, 18.2),
    ({"locality": "Tarnwick", "country": "[no data]", "stateProvince": "Deseret Territory"}, 38.6),
    ({"locality": "Tarnwick", "country": "USA", "stateProvince": "ND"}, None),
    ({"locality": "Fenholt", "higherGeography": "North America | United States | West Virginia"}, 38.8),
    ({"locality": "Mill Flat", "higherGeography": "USA, Utah, Alder County"}, 38.5),
    ({"locality": "Tarnwick", "higherGeography": "Africa; Kenya"}, None),
    ({"locality": "Skarrow Bay", "higherGeography": "USA: Alaska: Belanof Island"}, 56.5),
    ({"locality": "Skarrow Bay", "island": "Belanof"}, 56.5),
    ({"locality": "Skarrow Bay", "municipality": "Kruvane"}, 57.2),
    ({"locality": "Skarrow Bay", "island": "Unlisted Island"}, None),
    ({"locality": "unknown", "municipality": "Tarnwick"}, 38.6),
    ({"locality": "roadside ditch", "municipality": "Tarnwick"}, 38.6),
    ({"locality": "20 km N of town", "municipality": "Tarnwick"}, 38.78),
    ({"locality": "20 km ao N da cidade", "county": "Itarumim"}, -12.02),
    ({"locality": "Fazenda Quilombo. Ca. 20Km ao S da cidade na BR-116", "county": "ITARUMIM"}, -12.38),
    ({"locality": "Mun. Itarumim, 20 km ao sul da sede", "county": "Itarumim"}, -12.38),
    ({"locality": "Serra Funda, 20 km ao N da sede do município", "municipality": "Itarumim"}, -12.02),
    ({"locality": "20 km al S del pueblo", "county": "Itarumim"}, -12.38),
    ({"locality": "Jacupemba, 20 km ao N da cidade", "county": "Itarumim"}, -12.42),
    ({"locality": "20 km ao N da cidade de Quilombo", "county": "Itarumim"}, None),
    ({"locality": "Fazenda Quilombo, 20 km ao N da sede", "county": "Itarumim"}, None),
    ({"locality": "20 km ao N da cidade", "county": "Catuaba"}, None),
    ({"locality": "20 km ao N da cidade", "county": "Tenabal"}, None),
    ({"locality": "20 km ao N da cidade", "county": "Tarnwick"}, 38.78),
    ({"locality": "Quillon Farm", "municipality": "Tarnwick"}, None),
    ({"locality": "Mizquiapan", "stateProvince": "Oax.", "county": "Mizquiapan"}, 17.9),
    ({"locality": "Fenholt, W. Va."}, 38.8),
    ({"locality": "Fenholt (VA)"}, 37.3),
    ({"locality": "Fenholt in southern Virginia"}, 37.3),
    ({"locality": "U.S.A. Virginia. Fenholt", "country": "US"}, 37.3),
    ({"locality": "Alder Co.: Mill Flat", "stateProvince": "Utah"}, 38.5),
    ({"locality": "Brasil - Minas Gerais - Jacupemba"}, -19.6),
    ({"locality": "Allemagne: Ebersrieth"}, 49.3),
    ({"locality": "Tarnwick, Conn."}, None),
    ({"locality": "PERU. Tarnwick"}, None),
    ({"locality": "USA: Washington: Vantry Spring"}, None),
    ({"locality": "Washington"}, 38.3),
    ({"locality": "Vantry Spring, Washington"}, 38.35),
    ({"locality": "Vantry Spring, Colorado River"}, 38.35),
    ({"locality": "Tarnwick, Mexico Hwy 1"}, 38.6),
    ({"locality": "Tarnwick, on the road to Texas"}, 38.6),
    ({"locality": "Tarnwick, island, NE"}, 38.6),
    ({"locality": "Mill Flat, Nevada Co., Utah"}, 40.9),
    ({"locality": "Xolantepec, Región Cañada"}, 17.1),
    ({"locality": "Lebanon, Tarnwick", "country": "USA"}, 38.6),
]


def test_the_rest_of_a_record_picks_among_namesakes_and_refuses_only_for_a_known_area(run, table):
    header = list(dict.fromkeys(column for record, _ in RECORDS for column in record))
    rows = [[record.get(column, "") for column in header] for record, _ in RECORDS]
    columns = ("name", "lat", "lon", "featureType", "countryCode", "state", "county")
    gazetteer = table([line.split(",") for line in PLACES.splitlines()], columns, "places.csv")
    answers = run("georeferencelocalities", INPUT=table(rows, header), GAZETTEERS=[gazetteer]).rows("OUTPUT")
    wrong = [
        (record, answer["georeferenceRemarks"])
        for (record, latitude), answer in zip(RECORDS, answers, strict=True)
        if answer["decimalLatitude"] != (latitude and approx(latitude, abs=0.06))
    ]
    assert not wrong, "\n".join(map(str, wrong))
    assert [answer["locality"] for answer in answers] == [record["locality"] for record, _ in RECORDS]


def test_a_check_measures_from_the_records_town(run, table):
    columns = ("name", "lat", "lon", "featureType", "countryCode", "state", "county")
    gazetteer = table([line.split(",") for line in PLACES.splitlines()], columns, "places.csv")
    rows = [("80 km ao N da cidade", "Brazil", "Itarumim", latitude, -41.4) for latitude in (-11.48, -14.93)]
    given = table(rows, ("locality", "country", "county", "lat", "lon"))
    right, wrong = run("checkcoordinates", INPUT=given, GAZETTEERS=[gazetteer]).rows("OUTPUT")
    assert right["issue"] is None and wrong["issue"]
    assert "km from where the description points" in wrong["remarks"] and "record-town" not in str(wrong)


def test_decomposed_accents_read_like_composed_ones_and_come_back_as_written(run, table):
    text = "Cañón del Águila, 3 km al N de Peñón Álto"
    found = {}
    for form in ("NFC", "NFD"):
        written = unicodedata.normalize(form, text)
        rows = run("extractmentions", INPUT=table([(written, 17, -96)])).rows("OUTPUT")
        found[form] = [(row["name"], row["bearing"], row["distanceKm"]) for row in rows]
        start, end = map(int, rows[-1]["nameSpan"].split(" to "))
        assert rows[-1]["locality"] == written and written[start:end] == unicodedata.normalize(form, "Peñón Álto")
    assert found["NFC"] == found["NFD"]


CHECKS = Path(__file__).parent / "cases" / "labels" / "check.csv"
# Each has its issue, and the latitude of its repair.
MORE_CHECKS = [
    (("Tarnwick", "China", "", "", 38.6, 112.3, ""), None, None),  # Utah has a namesake, and a sign would reach it.
    (("swamp", "USA", "Florida", "", 28.5, -81.9, ""), None, None),
    (("trawl", "México", "", "", 20.0, -108.0, ""), None, None),
    (("cliffs", "Ecuador", "", "", -0.7, -90.3, ""), None, None),
    (("forest", "USA", "", "", 18.3, -65.8, ""), None, None),
    (("forest", "French Guiana", "", "", 3.6, -53.2, ""), None, None),
    (("atoll", "Fiji", "", "", -17.2, -178.9, ""), None, None),
    (("desert", "Mexico", "Arizona", "", 35.9, -111.5, ""), None, None),
    (("steppe", "USSR", "", "", 50.0, 70.0, ""), None, None),
    (("swamp", "USA", "Florida", "", 38.55, -112.3, ""), "far from its description", None),
    (("Tarnwick", "Kenya", "", "", 38.6, -112.3, ""), "outside its country", None),
    (("scrub", "Madagascar", "", "", 46.5, -19.5, ""), "swapped axes", -19.5),
    (("[no data]", "AU", "", "", 24.5, 148.3, ""), "sign", -24.5),
]


@pytest.mark.parametrize("in_qgis", [True, False], ids=["in QGIS", "the command"])
def test_the_check_knows_countries_radii_and_rows_with_no_description(in_qgis, run, table, tmp_path):
    with CHECKS.open(encoding="utf-8", newline="") as file:
        cases = list(csv.DictReader(file))
    header = list(cases[0])[2:9]
    path = table([*([case[column] for column in header] for case in cases), *(row for row, *_ in MORE_CHECKS)], header)
    gazetteer, output = str(CHECKS.with_name("gazetteer.csv")), tmp_path / "checked.csv"
    if in_qgis:
        run("checkcoordinates", INPUT=path, GAZETTEERS=[gazetteer], OUTPUT=output)
    else:
        api.check_coordinates(path, gazetteer).records.write(output)
    with output.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))

    for case, row in zip(cases, rows, strict=False):
        if case["kind"] == "impossible-radius":
            assert "impossible" in row["remarks"] and not row["issue"]
            continue
        assert bool(row["issue"]) == bool(row["proposedRemarks"]) == (case["expectFlag"] == "yes"), row
        if case["expectLatitude"]:
            assert [float(row[f"proposed{axis}"]) for axis in ("Latitude", "Longitude")] == [
                float(case[f"expect{axis}"]) for axis in ("Latitude", "Longitude")
            ]
    found = [(row["issue"] or None, float(row["proposedLatitude"] or 0) or None) for row in rows[len(cases) :]]
    # The world map lets the check name the fault more exactly.
    named = {"far from its description": "outside its state"} if in_qgis else {}
    assert found == [(named.get(issue, issue), latitude) for _, issue, latitude in MORE_CHECKS]


def test_a_position_just_over_a_land_border_is_flagged_but_not_one_off_the_coast(run, table):
    rows = [("scrub", "Spain", 39.5, -8.3), ("scrub", "Spain", 39.9, -6.95), ("dredge", "Spain", 45.0, -6.0)]
    rows.append(("Valdorna", "Spain", 40.3, -7.5))
    files = (
        table(rows, ("locality", "country", "lat", "lon")),
        table([("Valdorna", 40.3, -7.5)], ("name", "lat", "lon"), "g.csv"),
    )
    checked = run("checkcoordinates", INPUT=files[0], GAZETTEERS=[files[1]]).rows("OUTPUT")
    assert [bool(row["issue"]) for row in checked] == [True, False, False, False]
    assert "over the border" in checked[-1]["remarks"]
