import csv
import json
import math
import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsCoordinateReferenceSystem, QgsCoordinateTransform, QgsGeometry, QgsProject, QgsVectorLayer

from relatum.core.geodesy import distance_km
from relatum.core.geography.survey_references import read_survey
from relatum.core.language.written_coordinates import read_written
from relatum.core.progress import SILENT
from relatum.core.specimens.options import SPECIMEN_ROLES, ReadOptions
from relatum.core.specimens.whole import read_whole
from relatum.core.tables.columns import find_columns
from relatum.core.tables.coordinates import BadCoordinates, parse_degrees
from relatum.core.tables.datums import crs_named, zone_crs
from relatum.core.tables.notations.angles import read_angle, usual_angle
from relatum.core.tables.positions import PositionReader
from relatum.core.tables.table import Row, Table
from relatum.qgis_io.transforms import to_wgs84

LABELS = Path(__file__).parent / "cases" / "labels"


def table_of(header, rows):
    return Table(
        "t", header, [Row(at + 2, row) for at, row in enumerate(rows)], transform=to_wgs84(QgsProject.instance())
    )


def test_columns_of_decimals_read_as_their_rows_do():
    rng = random.Random(1)
    odd = ["", " ", "NA", "0", "-0.0", "91", "200.5", "41,5", "1e1", "12.", "٤١", "41 30", "1.00000005", "2.67500005"]

    def cell(limit):
        return rng.choice(odd) if rng.random() < 0.2 else f"{rng.uniform(-limit, limit):.{rng.randrange(12)}f}"

    rows = [[cell(92), cell(185), rng.choice(["", "WGS84", "NAD27", "unknown"])] for _ in range(3000)]
    whole = read_whole(table_of(["lat", "lon", "datum"], rows), ReadOptions(), SILENT, needs_text=False)
    for row, point, reason in zip(rows, whole.points, whole.unplaced.tolist(), strict=True):
        try:
            expected = whole.positions.read_cells(row), ""
        except BadCoordinates as error:
            expected = (math.nan, math.nan), str(error)
        assert np.array_equal(point, expected[0], equal_nan=True), row
        assert reason == expected[1], row


@pytest.fixture
def transform(application):
    return to_wgs84(QgsProject.instance())


UTAH, MEXICO, FRANCONIA, BAHIA = (38.7375, -112.44444), (17.20833, -96.6875), (49.3, 11.6), (-12.6, -41.4)
WELLINGTON = (-41.2865, 174.7762)
# What is written, and the position that it must give by itself.
SURE = {
    UTAH: """38°44'15"N 112°26'40"W | 38º44´15´´N, 112º26´40´´W | 38§ 44m 15s N; 112§ 26m 40s W | 38d44m15sN 112d26m40sW
        | 38d 44m 15s N/112d 26m 40s W | 38o44'15"N 112o26'40"W | 38.44.15N 112.26.40W | 38-44-15N 112-26-40W
        | 38:44:15N 112:26:40W | 38 44 15 N 112 26 40 W | 384415N 1122640W | N384415 W1122640 | 38 44 15, -112 26 40
        | 112°26'40"W 38°44'15"N | W112.4444 N38.7375 | Long. -112.4444, Lat. 38.7375 | 38.7375 lat, -112.4444 long
        | lat/long: 38.7375, -112.4444 | lon/lat -112.4444, 38.7375 | Latitude 38.7375 North, Longitude 112.4444 West
        | N38 44.250 W112 26.667 | N 38° 44,250', W 112° 26,667' | 38°44'.25N 112°26'.667W | 38°44'015"N 112°26'40"W
        | 38 deg. 44' 15'' N, 112 deg. 26' 40'' W
        | 38 degrees 44 minutes 15 seconds north, 112 degrees 26 minutes 40 seconds west
        | 38.7375 degrees N, 112.4444 degrees W | 38.7375°, −112.4444° | +38.7375 -112.4444 | 38.7375,-112.4444
        | 38.7375N-112.4444W | 38.7375 N, -112.4444 | 38.7375N112.4444W | 38°44'15N 112°26'40W | 38,7375 N 112,4444 W
        | 38.00° 44.00m 15s N; 112.00° 26.00m 40s W | 38°44.25'N x 112°26.667'W | 38*44'15"N 112*26'40"W
        | Hwy 38 38.7375 N 112.4444 W | N38.7375 W112.4444 20 m | N38 44.250 W112 26.667 14 May 2004
        | 38.7375, -112.4444 12 Aug | site 7 38.7375 -112.4444 1850 m | 2 km S 38.7375 N 112.4444 W
        | 38°44'15"N 112°26'40"W N of the road | 38.7375, -112.4444 E of Kelby | 38°44'10-20"N 112°26'35-45"W
        | 38Â°44'15"N 112Â°26'40"W | 38°44â€²15â€³N 112°26â€²40â€³W | 38?44'15"N 112?26'40"W | 38ø44'15"N 112ø26'40"W
        | 38O44'15"N 112O26'40"W | slope 15° 38.7375°N 112.4444°W
        | utm z12 42 88 638m n, 3 74 463m e
        | 38'44'15"N 112'26'40"W | N38°44.25' W112°26.67' 14 May 2004 | UTM Z12 E 374463 N 4288638
        | 374463mE 4288638mN zone 12S | 38.73755N 112.44366W NAD27, trail to Kelby | 38.7375N 112.4444W, by Potsdam Road
        | 12S 374463E 4288638N | UTM 12 374463 4288638 | Zone 12, 374463E 4288638N | 12 N 0374463 4288638
        | UTM: 12S, 4288638 N, 0374463 E | E374463 N4288638 zone 12 | 4288638 UTMN, 374463 UTME (NAD 83, 12 Zone)
        | UTM 12s 03 74 463me x 42 88 638mn | Z12 374,463 m.E., 4,288,638 m.N. | 12SUH7446388638 | 12S UH 74463 88638
        | UTM 12 374528E 4288435N (NAD27) | NAD 1927, zone 12: 374528E 4288435N | 38.73755 N 112.44366 W (NAD27)""",
    MEXICO: """17°12,50'N 96°41,25'O | 17°12'30" LN, 96°41'15" LW
        | 17° 12' 30" latitud norte y 96° 41' 15" longitud oeste
        | 17°12'30" de latitud N, 96°41'15" de longitud O | 17 grados 12 min 30 seg N, 96 grados 41 min 15 seg W""",
    FRANCONIA: """49°18'N 11°36'O | N 49,3000° O 11,6000° | 49°18' n. Br., 11°36' ö. L. | 49°18' Nord, 11°36' Ost
        | 49°18' nördlicher Breite, 11°36' östlicher Länge | 49°18' nord et 11°36' est | 49.30105N 11.60141E (DHDN)
        | 49.30105N 11.60141E, Potsdam datum | 49.30105N 11.60141E (Potsdam-Datum) | 49°18′N，11°36′E""",
    BAHIA: """12°36'00,0S e 41°24'00,0W | 12º36'S, 41º24'O | 12°36' Sul, 41°24' Oeste | -12,6000; -41,4000
        | S12 36.000 W41 24.000
        | UTM 24L 239301 8605951 SAD69 | 12°36' sud, 41°24' ouest""",
    (-24.43775, 148.35705): """MGA55 637565E 7296633N | MGA zone 55 637565 7296633 | 55J 637565 7296633
        | AMG 55 637452E 7296453N""",
    WELLINGTON: """NZTM E1748735 N5427916 | NZTM 5427916N 1748735E | NZMG 2658757 5989629 | NZMS 260 R27 587 896
        | Topo50 BQ31 487 279 | NZMS 1 N164 336 218 | 41°17'11"S 174°46'34"L""",
}  # fmt: skip


def each(texts):
    return [" ".join(text.split()) for text in texts.split("|")]


@pytest.mark.parametrize("expected", SURE)
def test_each_notation_reads_alike_in_a_description_and_a_cell(transform, expected):
    reader = PositionReader(Table("t", ["coordinates"], [], transform=transform), {"pair": 0})
    wrong = []
    for text in each(SURE[expected]):
        written = read_written(f"Kelby, ridge 1200 m, {text}; on granite", "", transform)
        if (
            not written
            or written.needs_support
            or not written.positions
            or distance_km(*written.positions[0], *expected) > 0.09
        ):
            wrong.append((text, written))
        try:
            if distance_km(*reader.read_cells([text]), *expected) > 0.09:
                wrong.append((text, "cell"))
        except BadCoordinates as error:
            wrong.append((text, str(error)))
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize(
    ("text", "country", "expected"),
    [
        ("NY476188", "United Kingdom", (54.5622, -2.8111)),
        ("NY 4765 1885", "England", (54.5622, -2.8111)),
        ("grid ref. NY4718", "GB", (54.559, -2.813)),
        ("NY(35)476.188", "England", (54.5622, -2.8111)),
        ("GR 35/476188", "England", (54.5622, -2.8111)),
        ("tetrad NY41U", "England", (54.5635, -2.8211)),
        ("347650E 518850N", "GB", (54.5622, -2.8111)),
        ("O 159 346", "Ireland", (53.3497, -6.2603)),
        ("30TWM390234", "Spain", (41.7619, -2.5302)),
        ("30T WM3923", "", (41.7628, -2.5248)),
        ("Auckland Domain N42 295595", "New Zealand", (-36.858, 174.778)),
        ("S84/005561", "NZ", (-43.531, 172.637)),
        ("R27 587896", "New Zealand", WELLINGTON),
        ("BQ31 4873 2791", "New Zealand", WELLINGTON),
        ("E2658757 N5989629", "New Zealand", WELLINGTON),
        ("R 4471011 H 5462604", "Deutschland", FRANCONIA),
    ],
)
def test_a_grid_reference_is_read_on_its_countrys_grid(transform, text, country, expected):
    written = read_written(text, country, transform)
    assert not written.needs_support and distance_km(*written.positions[0], *expected) < 0.2


def test_heights_and_catalogue_numbers_are_no_grid_references(transform):
    for country in ("New Zealand", "United Kingdom", "Ireland"):
        texts = each("S 12 300-400 m | at 20 500-600 m | R336 123 m | B6318 road | CHR 123456 | no 123456 | to 1500 m")
        assert [text for text in texts if read_written(text, country, transform)] == []


def test_a_day_is_not_the_seconds(transform):
    written = read_written("N38°44' W112°26' 14 May 2004", "", transform)
    assert written.positions == [pytest.approx((38 + 44 / 60, -112 - 26 / 60))]


def test_what_leaves_a_sign_zone_or_grid_open_needs_support(transform):
    texts = """38.7375, 112.4444 | 38°44'15", 112°26'40" | 38°44'15"N 112°26'40" | 374463E 4288638N | UTM UH744886
        | -112.4444, 38.7375 | UTM 12 south 374463 4288638"""
    for text in each(texts):
        written = read_written(text, "", transform)
        assert written.needs_support and distance_km(*np.transpose(written.positions), *UTAH).min() < 0.1, text
    assert read_written("NY476188", "", transform).needs_support


def test_other_numbers_are_no_position(transform):
    texts = """12.25 mi N, 10.75 mi E, 1970-01-02 | plots 12 13 14, 15 16 17 | <22133-22162>
        | 2.5 miles N85°W of the summit
        | 1.0 mi SE (144 deg.) of Kelby, 1.7 mi NE (43 deg.) of Dunmow | 1500-2500 m | 12.05.1970, 14.06.1971 | NY476188
        | 10:30:15 - 11:45:10 | 5 m to 1200 m | slope 20°, aspect 150° | 3340 N 99th St | km 125.50-126.75 | N42 295595
        | 12 MAR 2004 | 14Sep2004 | 2 HRS 30 | 1200 N 1100 W | 2.50 km, 3.75 km | tel. 555 123 4567
        | 120,000 - 150,000 years | 4 mi S 2 mi E | T11N R4E sec 28"""
    assert [text for text in each(texts) if read_written(text, "United States", transform)] == []


def test_what_is_plainly_a_position_but_impossible_has_none(transform):
    texts = """38°75'15"N 112°26'40"W | 98.7375N 112.4444W | 38°44'N 112°26'N | UTM 12S 37446 428863812
        | 38.7375 N 1124.444 W
        | 38°75.5'N 112°26.5'W | 38°44'15"N 112°26'99"W | 38°44'N 312°26'W | NZTM 174873 5427916
        | NZMS 260 A02 900 450 | NZMS 260 R27 087 396 | UTM 30T 374463 4288638 NAD27"""
    for text in each(texts):
        written = read_written(text, "", transform)
        assert written and written.is_plain and not written.positions, text


@pytest.mark.parametrize(
    "text",
    [
        "from 38.7000N 112.4000W to 38.7400N 112.4500W",
        "38°42' - 38°45'N, 112°24' - 112°27'W",
        "38°44 1/2'N 112°26½'W",
        "6 km NW of 38.7000N 112.4000W",
        "38.7000N 112.4000W ± 6,000 m",
    ],
)
def test_a_stretch_or_an_offset_widens_the_circle(transform, text):
    written = read_written(text, "", transform)
    assert distance_km(*written.positions[0], *UTAH) < written.precision_km < 8


def written_angle(rng, degrees, letters, style):
    """An angle in one of many notations, to a tenth of a second or better."""
    parts, marks, comma, place = style
    units = round(abs(degrees) * 36_000)
    numbers = [
        [f"{abs(degrees):.5f}"],
        [f"{units // 36_000}", f"{units % 36_000 / 600:06.3f}"],
        [f"{units // 36_000}", f"{units // 600 % 60:02}", f"{units % 600 / 10:04.1f}"],
    ][parts - 1]
    body = "".join(number.replace(".", comma) + mark for number, mark in zip(numbers, marks, strict=False)).strip(" :")
    letter, space = letters[degrees < 0], rng.choice(["", " "]) if marks[-1] != "s" else " "
    return {
        "before": f"{letter}{space}{body}",
        "after": f"{body}{space}{letter}",
        "sign": f"{'+-'[degrees < 0]}{body}",
    }[place]


def test_any_position_in_any_notation_reads_back(transform):
    rng = random.Random(2)
    all_marks = [
        ("°", "'", '"'),
        ("º ", "’ ", "”"),
        ("°", "′", "''"),
        (" ", " ", " "),
        (":", ":", ":"),
        ("° ", "m ", "s"),
    ]
    for _ in range(1500):
        latitude, longitude = rng.uniform(-80, 80), rng.uniform(-179.9, 179.9)
        style = rng.randint(1, 3), rng.choice(all_marks), rng.choice(".,"), rng.choice(["before", "after", "sign"])
        y, x = written_angle(rng, latitude, "NS", style), written_angle(rng, longitude, "EW", style)
        assert parse_degrees(y, x) == pytest.approx((latitude, longitude), abs=1e-4), (y, x)
        pair = rng.choice([", ", "; ", " / ", " "]).join([y, x] if style[3] == "sign" or rng.random() < 0.8 else [x, y])
        text = (
            rng.choice(["", "Hwy 38, ", "plot 12: ", "Kelby ("])
            + pair
            + rng.choice(["", ", 14 May 2004", ") 20 m", "."])
        )
        written = read_written(text, "", transform)
        assert written and written.positions[0] == pytest.approx((latitude, longitude), abs=1e-4), text
        assert not written.needs_support, text


def test_any_position_in_utm_reads_back(transform):
    rng, wgs84 = random.Random(3), QgsCoordinateReferenceSystem("EPSG:4326")
    for zone, south in [(rng.randint(1, 60), rng.random() < 0.5) for _ in range(8)]:
        utm = QgsCoordinateReferenceSystem(f"EPSG:{32600 + 100 * south + zone}")
        to_utm = QgsCoordinateTransform(wgs84, utm, QgsProject.instance())
        for _ in range(25):
            position = rng.uniform(1, 48) * (-1 if south else 1), 6 * zone - 183 + rng.uniform(-2.9, 2.9)
            east, north = map(int, to_utm.transform(*position[::-1]))
            name = f"{zone}{'CDEFGHJKLMNPQRSTUVWX'[int(position[0] + 80) // 8]}"
            column = "ABCDEFGHJKLMNPQRSTUVWXYZ"[(zone - 1) % 3 * 8 + east // 100_000 - 1]
            row = "ABCDEFGHJKLMNPQRSTUV"[(north // 100_000 + 5 * (1 - zone % 2)) % 20]
            for text in (
                f"{name} {east} {north}",
                f"UTM {name} {north:07}mN {east:07}mE",
                f"zone {name}, E {east:,} N {north:,}",
                f"{name}{column}{row}{east % 100_000:05}{north % 100_000:05}",
            ):
                written = read_written(text, "", transform)
                assert not written.needs_support and distance_km(*written.positions[0], *position) < 0.01, text


def test_no_mangled_text_crashes_a_reader(transform):
    rng = random.Random(4)
    samples = (
        [text for texts in SURE.values() for text in each(texts)] + list(SECTIONS) + ["NY476188", "S84/005561", "ſ8638"]
    )
    noise = [*"0123456789 .,-'\"°/NSEWOsmd()²٣İßſ", "", "", " UTM 12 ", "EPSG:", " datum ", "99999999", "00"]
    reader = PositionReader(
        Table("t", ["lat", "lon", "datum", "coordinates"], [], transform=transform),
        {"latitude": 0, "longitude": 1, "datum": 2, "pair": 3},
    )
    for _ in range(1200):
        letters = list(" ".join(rng.sample(samples, rng.randint(1, 2))))
        for _ in range(rng.randint(1, 5)):
            letters[rng.randrange(len(letters))] = rng.choice(noise)
        text, cut = "".join(letters), rng.randrange(len(letters))
        written = read_written(text, rng.choice(["", "NZ", "GB"]), transform)
        assert all(abs(y) <= 90 and abs(x) <= 180 for y, x in (written.positions if written else ())), text
        assert not (survey := read_survey(text)) or survey.side_miles > 0
        for cells in ([text[:cut], text[cut:], "", ""], ["", "", text, text]):
            with suppress(BadCoordinates):
                assert abs(reader.read_cells(cells)[0]) <= 90


@pytest.mark.parametrize(
    ("code", "names"),
    [
        (
            "EPSG:4326",
            "WGS84 (converted from NAD27) | GDA94, originally AGD66 | NAD27 converted to WGS 84 | 1984",
        ),
        ("EPSG:4326", "EPSG:6326 | NAD83/WGS84 | 83 | 4326"),
        (
            "EPSG:4326",
            " not recorded (forced WGS84) | urn:ogc:def:crs:EPSG::4326 | WGS84, not NAD27",
        ),
        (
            "EPSG:4267",
            "1927 | NAD 27 CONUS | North American Datum of 1927 | EPSG:6267 | D_North_American_1927 | 4267.0",
        ),
        ("EPSG:4210", "Arc 1960 | ARC60 | EPSG:4210 Arc 1960 | Arc 1960 (EPSG 4210)"),
        ("EPSG:4202", "Australian Geodetic Datum 1966 | AGD 66 | not recorded; assume AGD66 for Australia"),
        ("EPSG:4230", "ED50 | European Datum 1950 | European 1950"),
        ("EPSG:4225", "Córrego Alegre"),
        ("EPSG:4222", "Cape | Cape datum"),
        ("EPSG:5451", "Fundamental de Ocotepeque"),
        (
            "",
            "unknown | 1950 | 2000 | EPSG:99999 | NAD27 or WGS84 | converted from NAD27 | Cape Kelby map",
        ),
    ],
)
def test_datums_by_name_and_code(code, names):
    assert {name: crs_named(name) for name in each(names)} == dict.fromkeys(each(names), code)


def test_a_zone_is_never_another_systems_code():
    assert [zone_crs(zone, "N", "NAD27") for zone in (12, 59, 60, 30)] == ["EPSG:26712", "EPSG:3370", "EPSG:3371", ""]


# Miles from the middle of T11N R4E section 14, and the side of the square.
SECTIONS = {
    "T11N R4E sec 14": (0, 1), "T11NR4ES14": (0, 1), "TRS: 11N4E14": (0, 1), "11N 4E sec. 14": (0, 1),
    "Township 11 North, Range 4 East, Section 14": (0, 1), "S14 T11N R4E": (0, 1), "T. 11 N., sec. 14, R. 4 E.": (0, 1),
    "4 mi S 2 mi E of the depot, T11N R4E sec 14": (0, 1), "along U.S. 6, T11N R4E S14": (0, 1), "T11N-R4E-14": (0, 1),
    "T11N R4E sec 14, NW of Kelby": (0, 1), "T11N R4E sec 14, NE slope": (0, 1),
    "T11N R4E sec 14, 3 mi N of Kelby": (0, 1),
    "2 mi NW of sec 14 T11N R4E": (0, 1), "T11N R4E sec 14 near Kelby": (0, 1), "T11N R4E sec 14 seep": (0, 1),
    "T11N R4E sec 14 NW": (-0.25 + 0.25j, 0.5), "T11N R4E Sec. 14 northwest": (-0.25 + 0.25j, 0.5),
    "T11N-R4E-S14-NW": (-0.25 + 0.25j, 0.5), "T11N R4E sec 14-NW of Kelby": (0, 1),
    "T11N R4E NW/4 S14": (-0.25 + 0.25j, 0.5), "the northwest quarter of section 14, T11N, R4E": (-0.25 + 0.25j, 0.5),
    "sec 14, T11N R4E, N.W. 1/4": (-0.25 + 0.25j, 0.5), "T11N R4E sec 14 NW NW": (-0.375 + 0.375j, 0.25),
    "T11N R4E SESE sec 14": (0.375 - 0.375j, 0.25), "NE¼SE¼ S14 T11N R4E": (0.375 - 0.125j, 0.25),
    "t11n r4e s14 se4 of sw4sw4": (-0.3125 - 0.4375j, 0.125), "T11N R4E sec 14 S1/2": (-0.25j, 1),
    "T11N R4E N1/2 NE1/4 sec 14": (0.25 + 0.375j, 0.5), "T11N R4E sec 14/13": (0.5, 2),
    "T11N R4E secs. 14 & 23": (-0.5j, 2),
    "T11N R4E sec14,15,16": (-1, 3), "T11N R4E sec 14 and T11N R5E sec 18": (1, 3),
    "sec 14 T11N R4E and sec 18 T11N R5E": (1, 3), "along U.S. 6 T11N R4E": (-1.5 - 0.5j, 6),
    "t11n/r4e/s14": (0, 1), "t11n r4e unsurveyed, center s14": (0, 1), "T11N R4E sec 14 NE1/4 and SE1/4": (0, 1),
    "T11N R4E, 3 mi S 2 mi E of Kelby": (-1.5 - 0.5j, 6),
}  # fmt: skip


def test_sections_and_their_parts():
    middle = read_survey("T11N R4E sec 14").miles
    read = {text: (survey := read_survey(text)) and (survey.miles - middle, survey.side_miles) for text in SECTIONS}
    assert read == SECTIONS
    assert [read_survey(text)[:3] for text in ("T10.5N R4E sec 8", "T10½N R4E S8", "T 10 1/2 N, R 4 E, sec 8")] == [
        (10.5, 4, 8)
    ] * 3
    assert not any(map(read_survey, ["Kelby, 5 N 4 E", "at 30 s of river 4 w", "3 mi N, 2 E of Kelby", "T0N R0E"]))


def imported(transform, header, cells):
    """The row's position, or why it has none."""
    table = Table("t", header.split("|"), [], transform=transform)
    reader = PositionReader(table, find_columns(table.header, SPECIMEN_ROLES))
    try:
        return reader.read_cells(cells.split("|"))
    except BadCoordinates as error:
        return f"{error}; {reader.remark(cells.split('|'))}"


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Latitude North|Longitude West", "38.7375|112.4444"),
        ("lat_N|lon_W", "38.7375|-112.4444"),
        ("Latitud (N)|Longitud (O)", "38,7375|112,4444"),
        ("GPS latitude|GPS longitude", "38.7375|-112.4444"),
        ("Lat deg|min|sec|hem|Long deg|min|sec|hem", "38|44|15|N|112|26|40|W"),
        ("lat_d|lat_m|lat_s|lon_d|lon_m|lon_s", "38.0|44.0|15.0|-112|-26|-40"),
        ("latdegs|latmins|latsecs|N or S|longdegs|longmins|longsecs|E or W", "38|44|15|North|112|26|40|West"),
        (
            "Grados lat|Minutos latitud|Segundos lat|Grados long (W)|Minutos longitud|Segundos long",
            "38|44|15|112|26|40",
        ),
        ("Lat deg|Lat min|Long deg|Long min", "38|44.25 N|112|26.667 W"),
        ("Lat (DDMMSS)|Long (DDDMMSS)", "384415|-1122640"),
        ("Lat (DDMM.mmm)|Long (DDDMM.mmm)", "3844.250|-11226.667"),
        ("Lat (DD.MMSS)|Long W (DD.MMSS)", "38.4415|112.264"),
        ("Latitude (radians)|Longitude (radians)", "0.6760969|-1.9625258"),
        ("Lat_NAD27|Long_NAD27", "38.73755|-112.44366"),
        ("lat|long|datum", "38.73755|-112.44366|1927"),
        ("UTM East|UTM North|UTM zone", "374463E|4288638 mN|12S"),
        ("X_UTM|Y_UTM|zone|hemisphere", "374463|4288638|12|N"),
        ("Easting (km)|Northing (km)|zone", "374.463|4288.638|zone 12 north"),
        ("Easting (NAD27 UTM 12N)|Northing (NAD27 UTM 12N)", "374528|4288435"),
        ("easting|northing|datum", "374463|4288638|WGS84 UTM zone 12S"),
        ("MGRS", "12SUH7446388638"),
        ("lon/lat", "-112.4444;38.7375"),
        ("geoPoint", '{"lat": 38.7375, "lon": -112.4444}'),
        ("decimalLatitude|decimalLongitude|verbatimCoordinates", "0|0|T11N R4E sec 14; 38° 44m 15s N; 112° 26m 40s W"),
        (
            "decimalLatitude|decimalLongitude|verbatimLatitude|verbatimLongitude|verbatimSRS",
            "||38.73755N|112.44366W|NAD27",
        ),
        ("decimalLatitude|decimalLongitude|verbatimLatitude|verbatimLongitude", "38.7375|-112.4444|1 N|2 E"),
        ("lat|long", "38.7375|112.4444-"),
        ("lat|long", "38Â°44'15\"N|112Â°26'40\"W"),
        ("lat|north_south|long|EastWest", "38.7375|N|112.4444|W"),
        ("lat|S/N|long|W-E", "38.7375|N|112.4444|W"),
        ("lat|SorN|long|WorE", "38.7375|N|112.4444|W"),
        ("lat|N/S|long|L/O", "38.7375|N|112.4444|O"),
        ("lat|long|N|L/W|SN|Wo?", "38.7375|-112.4444|12|2.3|A1|Kelby"),
        ("lat|long|direction", "38.7375|-112.4444|NE"),
        ("lat|long|Latin name|Longitud total|lat source", "38.7375|-112.4444|Poa|35|GPS"),
    ],
)
def test_headings_count(transform, header, cells):
    assert imported(transform, header, cells) == pytest.approx(UTAH, abs=2e-4)


@pytest.mark.parametrize(
    ("header", "cells", "said"),
    [
        ("lat|lat fraction|long|long fraction", "38|44|-112|26", "'lat fraction' seems part of the position"),
        ("lat|long|notes|hemisphere", "38.7|112.4||W", "'hemisphere' seems part of the position"),
        ("lat|long|hemisphere", "24.5|148.3|Southern", "'hemisphere' seems part of the position"),
        ("lat|long|hemisphere", "38.7|112.4|N / W", "'hemisphere' seems part of the position"),
        ("lat|S|long|E", "24.5|S|148.3|E", "'S' seems part of the position"),
        ("lat|quadrant|long", "12.6|SW|41.4", "'quadrant' seems part of the position"),
        ("lat|lat sign|long|long sign", "24.5|-|148.3|+", "'lat sign' seems part of the position"),
        ("lat|NS|long|EW", "38.7|N|112.4|left", "unreadable"),
        ("latDeg|latMin|longDeg|longMin", "38|about half|-112|26", "unreadable"),
        ("latDeg|latMin|longDeg|rest", "38|44|-112|26", "longitude's minutes"),
        ("lat|long", "38.7375|(112.4444)", "unreadable"),
        ("lat|other", "38.7|-112.4", "lat is only half a position"),
        ("coordinates", "38°44' 112°26'", "leave their hemisphere"),
        ("easting|northing|zone|datum", "374463|4288638|30N|NAD27", "no such UTM zone"),
        ("easting|northing|zone", "374463|4288638|12W", "band"),
        ("lat|long|verbatimCoordinates", "||MH 5E 8N", "no coordinates; verbatimCoordinates gives no position"),
    ],
)
def test_half_a_position_is_none_and_says_why(transform, header, cells, said):
    assert said in imported(transform, header, cells)


@pytest.mark.parametrize(
    "path", sorted([*LABELS.glob("import*.csv"), *LABELS.glob("headers/*.csv")]), ids=lambda path: path.stem
)
def test_invented_tables_import_as_expected(run, table, path):
    cases = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    header = [name for name in cases[0] if not name.startswith(("kind", "expect", "tolerance"))]
    rows = run("importspecimens", FILE=table([[case[name] for name in header] for case in cases], header)).rows(
        "OUTPUT"
    )
    for case, row in zip(cases, rows, strict=True):
        assert row["decimalLatitude"], (case["occurrenceID"], row["importRemarks"])
        expected = float(case["expectLatitude"]), float(case["expectLongitude"])
        assert distance_km(row["decimalLatitude"], row["decimalLongitude"], *expected) <= float(case["toleranceKm"]), (
            case
        )
        if metres := case.get("expectMetres"):
            assert row["coordinateUncertaintyInMeters"] == pytest.approx(float(metres), abs=1)


@pytest.fixture
def georeference(run, table, places):
    def georeference(header, *rows):
        return run("georeferencelocalities", INPUT=table(rows, header), GAZETTEERS=places).rows("OUTPUT")

    return georeference


def test_coordinates_that_cannot_be_used_are_quoted_and_widen_the_radius(georeference):
    quotes = ["38°75'N 112°26'W", "38.7375N 112.4444E", "UTM 12S 37446 428863812", "UTM 374463E 5288638N"]
    rows = georeference(("locality", "county"), *((f"Kelby, {quote}", "Alder") for quote in quotes))
    for quote, row in zip(quotes, rows, strict=True):
        assert quote in row["georeferenceRemarks"] and row["coordinateUncertaintyInMeters"] >= 25_000
        assert distance_km(row["decimalLatitude"], row["decimalLongitude"], 38.6, -112.3) < 1


def test_a_labels_own_coordinates_are_weighed_and_stay_as_written(georeference):
    header = ("locality", "county", "decimalLatitude", "decimalLongitude", "verbatimCoordinates", "verbatimSRS")
    rows = [
        ("Kelby", "Alder", "", "", "38° 44m 15s N; 112° 26m 40s W", ""),
        ("", "Alder", "", "", "38.73755, -112.44366", "NAD27"),
        ("Kelby", "Alder", "", "", "374463E 4288638N", ""),
        ("seep", "Alder", "38.7375", "-112.44444", "1.0000N 2.0000E", ""),
        ("hillside", "Alder", "", "", "38.7375N 112.4444E", ""),
    ]
    *placed, mistyped = answers = georeference(header, *rows)
    assert [row["verbatimCoordinates"] for row in answers] == [row[4] for row in rows]
    for row in placed:
        assert distance_km(float(row["decimalLatitude"]), float(row["decimalLongitude"]), *UTAH) < 0.03
    assert not mistyped["decimalLatitude"] and "112.4444E' lie far from" in mistyped["georeferenceRemarks"]


LABELLED_HEADER = ["id", "locality", "county", "decimalLatitude", "decimalLongitude", "geodeticDatum",
                   "coordinateUncertaintyInMeters", "verbatimCoordinates"]  # fmt: skip
LABELLED = [
    ("1", "Kelby", "Alder", "", "", "", "", "38°44'15\"N 112°26'40\"W"),
    ("2", "Kelby", "Alder", "NA", "NA", "NAD27", "", "38.73755, -112.44366"),
    ("3", "", "Alder", "", "", "", "", "12SUH744886"),
    ("4", "Kelby", "Alder", "0", "0", "", "", "374463E 4288638N"),
    ("5", "Kelby", "Alder", "38.7375", "-112.44444", "", "", "1.0000N 2.0000E"),
    ("6", "hillside", "Alder", "NA", "", "NAD27", "", "38.7375N 112.4444E"),
    ("7", "hillside", "Alder", "", "", "", "", "30TWM390234"),
    ("8", "Kelby", "Alder", "", "", "", "30", "38.7375N 112.4444W"),
    ("9", "Dunmow", "Alder", "", "", "", "", ""),
]


@pytest.fixture
def places(table):
    rows = [("Kelby", 38.6, -112.3, "Alder"), ("Dunmow", 38.9, -112.1, "Alder"), ("Orrin", 38.8, -112.5, "Alder")]
    return [table(rows, ("name", "lat", "lon", "county"), "names.csv")]


@pytest.mark.parametrize(("suffix", "left_out"), [("gpkg", ()), ("csv", ()), ("gpkg", (5, 6))])
def test_importing_first_gives_labels_the_same_export(run, table, export, places, tmp_path, suffix, left_out):
    header, *rows = (
        [cell for at, cell in enumerate(row) if at not in left_out] for row in [LABELLED_HEADER, *LABELLED]
    )
    file = table(rows, header)
    layer = run("importspecimens", FILE=file, OUTPUT=tmp_path / f"imported.{suffix}")["OUTPUT"]
    direct, imported = (
        export(
            run("georeferencelocalities", INPUT=source, GAZETTEERS=places, OUTPUT=tmp_path / f"{name}.gpkg")["OUTPUT"],
            OUTPUT=tmp_path / f"{name}.csv",
        )
        for name, source in (("direct", file), ("chained", layer))
    )
    for row, one, other in zip(rows, direct, imported, strict=True):
        assert json.loads(one.pop("relatumEntered") or "{}") == json.loads(other.pop("relatumEntered") or "{}")
        assert one == other
        if row[0] in "567":
            assert [other[name] for name in header] == row
        elif row[0] in "1234":
            assert distance_km(float(other["decimalLatitude"]), float(other["decimalLongitude"]), *UTAH) < 0.1


@pytest.mark.parametrize("is_imported", [False, True])
def test_a_reviewer_can_place_a_row_whose_label_was_doubted(run, table, export, review, places, tmp_path, is_imported):
    source = table([LABELLED[5]], LABELLED_HEADER)
    source = run("importspecimens", FILE=source)["OUTPUT"] if is_imported else source
    outcome = run("georeferencelocalities", INPUT=source, GAZETTEERS=places, RESULT=tmp_path / "result.gpkg")
    session = review(outcome)
    session.move(next(iter(session.items)), *UTAH, 1)
    session.decide(list(session.items), "accepted")
    (row,) = export(outcome["OUTPUT"], DECISIONS=review.decisions)
    assert outcome.rows("OUTPUT")[0]["georeferenceStatus"] == "refused"
    assert (row["decimalLongitude"], row["verbatimCoordinates"]) == ("-112.44444", "38.7375N 112.4444E")


def test_a_point_moved_after_the_import_is_not_taken_for_the_labels(run, table, places, tmp_path):
    path = run("importspecimens", FILE=table(LABELLED[:1], LABELLED_HEADER), OUTPUT=tmp_path / "in.gpkg")["OUTPUT"]
    layer = QgsVectorLayer(path)
    layer.dataProvider().changeGeometryValues({1: QgsGeometry.fromWkt("Point (-112.5 38.7)")})
    (row,) = run("georeferencelocalities", INPUT=layer, GAZETTEERS=places).rows("OUTPUT")
    assert row["georeferenceStatus"] == "has coordinates" and row["geometry"].asPoint().x() == -112.5


def test_every_method_keeps_a_labels_own_position(run, table, places):
    file = table(LABELLED, LABELLED_HEADER)
    rows = run("georeferencelocalities", INPUT=file, GAZETTEERS=places, METHOD="gazetteer").rows("OUTPUT")
    for row in rows[:4]:
        assert distance_km(*reversed(list(row["geometry"].asPoint())), *UTAH) < 0.1
        assert "ranked" in row["georeferenceProtocol"]
    assert float(rows[-1]["decimalLatitude"]) == 38.9 and "Gazetteer matching" in rows[-1]["georeferenceProtocol"]


def test_another_method_may_have_nothing_left_to_do(run, table, places):
    file = table(LABELLED[:1], LABELLED_HEADER)
    (row,) = run("georeferencelocalities", INPUT=file, GAZETTEERS=places, METHOD="gazetteer").rows("OUTPUT")
    assert float(row["decimalLatitude"]) == UTAH[0]


def test_a_grid_square_in_a_column_gives_a_radius(run, table):
    radii = {"NY476188": 71, "NY4718": 708, "NY 47612 18834": 1, "30TWM32": 7072, "R27 587896": 71}
    rows = [(text, "New Zealand" * text.startswith("R"), "") for text in radii]
    rows += [("NY476188", "", "500"), ("38.7375N 112.4444W", "", "")]
    layer = run("importspecimens", FILE=table(rows, ("grid reference", "country", "coordinateUncertaintyInMeters")))
    assert [row["coordinateUncertaintyInMeters"] for row in layer.rows("OUTPUT")] == [*radii.values(), 500, None]


def test_degrees_may_start_with_their_point():
    assert parse_degrees(".8312S", "E .5") == (-0.8312, 0.5)


def test_the_quick_reading_of_an_angle_is_the_full_ones():
    rng, quick = random.Random(4), 0
    degrees = "||N|S |W|-", "7|38|112|038", "°|° |º|d|d | |:|.25|.25°"
    minutes = "|4|44|04|60|44.25", "'|' |′|’|m|m | |:|"
    seconds = "||5|15|15.25|60|015", "||\"|''|″|s", "|N| S|S|W| O"
    pieces = [choices.split("|") for choices in (*degrees, *minutes, *seconds)]
    for _ in range(20_000):
        if angle := usual_angle(text := "".join(map(rng.choice, pieces))):
            quick += 1
            assert angle == read_angle(text), text
    assert quick > 300


def test_a_labels_own_coordinates_are_evidence_and_are_checked(run, table, georeference):
    header = ("locality", "decimalLatitude", "decimalLongitude", "verbatimLatitude", "verbatimLongitude")
    rows = [(f"Harrow Hut, plot {number}", "", "", "38°44'15\"N", f"112°26'4{number}\"W") for number in range(3)]
    asked = georeference(header, *rows, ("Harrow Hut", "", "", "", ""))[-1]
    assert distance_km(float(asked["decimalLatitude"]), float(asked["decimalLongitude"]), *UTAH) < 0.3
    stray = ("Harrow Hut", "", "", "38°44'15\"S", "112°26'40\"W")
    checked = run("checkcoordinates", INPUT=table([*rows, stray], header)).rows("OUTPUT")
    assert [bool(row["issue"]) for row in checked] == [False, False, False, True]


@pytest.mark.parametrize("pair", [("Lat S", "Long W"), ("lat_NAD27", "long_NAD27"), ("lat rad", "long rad")])
def test_an_estimate_keeps_out_of_columns_whose_headings_would_change_it(georeference, pair):
    (row,) = georeference(("locality", *pair), ("Kelby", "", ""))
    assert not row[pair[0]] and row["decimalLatitude"] == pytest.approx(38.6)


def test_a_datum_is_looked_up_in_worker_threads(check_as_task, table):
    file = table([("Kelby", -1.3, 36.8, "Arc 1960")], ("locality", "lat", "lon", "datum"))
    check_as_task("importspecimens", {"FILE": file, "OUTPUT": "memory:"})


def test_an_area_supplies_a_sign_or_a_zone(run, table):
    gazetteer = table(
        [("Orrin", 38.8, -112.5, "United States", "Alder")], ("name", "lat", "lon", "country", "county"), "g.csv"
    )
    rows = [("seep, 38°44'15\", 112°26'40\"", "United States", ""), ("seep, UTM 374463E 4288638N", "", "Alder")]
    rows.append(("seep, UTM 374463E 4288638N", "United States", ""))
    source = table(rows, ("locality", "country", "county"))
    *placed, left_open = run("georeferencelocalities", INPUT=source, GAZETTEERS=[gazetteer]).rows("OUTPUT")
    assert all(distance_km(row["decimalLatitude"], row["decimalLongitude"], *UTAH) < 0.03 for row in placed)
    assert not left_open["decimalLatitude"] and "are incomplete" in left_open["georeferenceRemarks"]
