import datetime

import pytest
from openpyxl import Workbook
from qgis.core import QgsProcessingException, QgsProcessingModelAlgorithm, QgsVectorLayer
from sites import zipped

from relatum.core.geodesy import distance_km

TERMS = "http://rs.tdwg.org/dwc/terms/"


def meta(*sections):
    return f'<archive xmlns="http://rs.tdwg.org/dwc/text/">{"".join(sections)}</archive>'


def section(tag, kind, location, terms, attributes="", more=""):
    fields = "".join(f'<field index="{index}" term="{TERMS}{term}"/>' for index, term in enumerate(terms, start=1))
    link = "id" if tag == "core" else "coreid"
    return f"""<{tag} rowType="{TERMS}{kind}" {attributes}><files><location>{location}</location></files>
        <{link} index="0"/>{fields}{more}</{tag}>"""


PLACED = ("locality", "decimalLatitude", "decimalLongitude")
PLAIN = meta(section("core", "Occurrence", "o.txt", PLACED))


@pytest.fixture
def unzip(run, tmp_path):
    def unzip(content):
        (tmp_path / "records.zip").write_bytes(content if isinstance(content, bytes) else zipped(content))
        return run("importspecimens", FILE=tmp_path / "records.zip").rows("OUTPUT")

    return unzip


def position(row):
    return row["decimalLatitude"], row["decimalLongitude"]


@pytest.mark.parametrize(
    ("name", "rows", "placed", "accented"),
    [
        ("gbif-simple-download.zip", 22_947, 22_947, ""),
        ("gbif-archive.zip", 248, 248, "½"),
        ("ipt-archive.zip", 8, 6, ""),
        ("idigbio-download.zip", 5_611, 5_611, "Río"),
        ("specify-archive.zip", 10_622, 0, ""),
        ("symbiota-occurrences.csv", 1_535, 1_143, "Cañon"),
        ("ala-records.csv", 8, 8, ""),
        ("manaaki-whenua-export.csv", 1_111, 130, ""),
        ("conabio-spanish-headers.xlsx", 5_738, 5_729, "Cañada"),
    ],
)
def test_real_exports(run, data, name, rows, placed, accented):
    features = list(run("importspecimens", FILE=data / "formats" / name)["OUTPUT"].getFeatures())
    assert (len(features), sum(feature.hasGeometry() for feature in features)) == (rows, placed)
    text = " ".join(feature["locality"] for feature in features)
    assert accented in text and "\ufffd" not in text


def test_every_row_and_column_is_kept(run, table, tmp_path):
    header = ("fid", "dwc:locality", "decimalLatitude", "decimalLongitude", "notes", "Notes", "")
    rows = [
        ("a", "=Kelby", "41°30'S", "173,5", "x", "y", "z"),
        ("a", "Dunmow", "north", "", "", "", ""),
        ("b", "N", "of", "Kelby", "", "", "", "-41"),
    ]
    good, unreadable, ragged = run("importspecimens", FILE=table(rows, header), OUTPUT=tmp_path / "out.gpkg").rows(
        "OUTPUT"
    )
    assert position(good) == (-41.5, 173.5) and good["geometry"].asPoint().y() == -41.5
    own = ("locality", "fid", "original_decimalLatitude", "notes", "Notes [relatum 23]", "[relatum 24]")
    assert [good[column] for column in own] == ["=Kelby", "a", "41°30'S", "x", "y", "z"]
    assert unreadable["importRemarks"] == "unreadable coordinates" and unreadable["geometry"].isEmpty()
    assert "more cells" in ragged["importRemarks"] and ragged["relatumExtraCells"] == '["-41"]'


@pytest.mark.parametrize(
    ("header", "cells", "crs", "expected"),
    [
        ("lat,lon,datum", ("-41", "173", "NZGD 1949"), None, (-40.99828, 173.00017)),
        ("lat,lon,geodeticDatum", ("35", "-118", "North American Datum 1927"), None, (35.0, -118.00091)),
        ("lat,lon", ("35", "-118"), "EPSG:4267", (35.0, -118.00091)),
        ("lat,lon,datum", ("35", "-118", "WGS84"), "EPSG:4267", (35, -118)),
        ("lat,lon,datum", ("-41,125", "173,125", "NZTM"), None, (-41.125, 173.125)),
        ("NZMG E,NZMG N", ("2510000", "6023150"), None, (-40.99828, 173.00017)),
        ("x,y", ("1,600,000", "5,461,243"), "EPSG:2193", (-41, 173)),
        ("easting,northing,datum", ("1600000", "5461243", "NZGD2000"), "EPSG:2193", (-41, 173)),
        ("easting,northing,epsg", ("1600000", "5461243", "2193"), None, (-41, 173)),
        ("easting,northing,zone", ("500000", "5461243", "59G"), None, (-41, 171)),
        ("easting,northing,zone", ("500000", "3873043", "11S"), None, (35, -117)),
        ("easting,northing,zone,datum", ("500000", "3872846", "11", "NAD27"), None, (35, -117.00087)),
        ("coordinates", ("41° 30' S, 173° 15' E",), None, (-41.5, 173.25)),
        (
            "LatDeg,LatMin,LatSec,N/S,LongDeg,LongMin",
            ("41", "30", "36", "South", "173", "15.6"),
            None,
            (-41.51, 173.26),
        ),
        ("Latitude (deg),Latitude (min),Long (deg),Long (min)", ("-0", "30", "-73", "15"), None, (-0.5, -73.25)),
        ("lat,NS,long,EW", ("41.5", "S", "73.25", "W"), None, (-41.5, -73.25)),
        ("Lat/Long", ("-41.5, 173.25",), None, (-41.5, 173.25)),
        ("WKT", ("POINT (173.25 -41.5)",), None, (-41.5, 173.25)),
        ("verbatimLatitude,verbatimLongitude", ("41 30 00 S", "173d 15m E"), None, (-41.5, 173.25)),
    ],
)
def test_coordinate_systems_read_alike_everywhere(run, table, tmp_path, header, cells, crs, expected):
    file, copy = table([("near Kelby", *cells)], ("locality", *header.split(","))), tmp_path / "copy.csv"
    (imported,) = run("importspecimens", FILE=file, COORDINATE_CRS=crs).rows("OUTPUT")
    assert distance_km(*position(imported), *expected) < 0.02
    run("importspecimens", FILE=file, COORDINATE_CRS=crs, OUTPUT=copy)
    for source in (file, copy):
        (mention,) = run("extractmentions", INPUT=source, COORDINATE_CRS=crs).rows("OUTPUT")
        assert position(mention) == position(imported)


@pytest.mark.parametrize(
    ("header", "cells", "remark"),
    [
        ("x,y", ("1600000", "5461243"), "choose their CRS"),
        ("easting,northing,zone", ("500000", "3873043", "11"), "'north' or 'south'"),
        ("easting,northing,zone", ("500000", "4000000", "19S"), "'north' or 'south'"),
        ("lat,lon,datum", ("10", "-84", "Old Kelby"), "datum 'Old Kelby' taken as WGS 84"),
    ],
)
def test_an_unknown_system_is_said(run, table, header, cells, remark):
    (row,) = run("importspecimens", FILE=table([("Kelby", *cells)], ("locality", *header.split(",")))).rows("OUTPUT")
    assert remark in row["importRemarks"]


def test_workbooks(run, project, tmp_path):
    book, path = Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Registros")
    header = ("Localidad", "Latitud", "Longitud", "Fecha")
    for row in (["Colecta"], [], header, ("cerca de Peñón", 19.5, "-99,25", datetime.datetime(1970, 2, 1))):
        sheet.append(row)
    book.save(path)
    (row,) = run("importspecimens", FILE=path).rows("OUTPUT")
    assert (row["locality"], position(row), row["eventDate"]) == ("cerca de Peñón", (19.5, -99.25), "1970-02-01")
    book.copy_worksheet(sheet)["A4"] = "cerca de Kelby"
    book.save(path)
    with pytest.raises(QgsProcessingException, match="several sheets"):
        run("extractmentions", INPUT=path)
    layer = QgsVectorLayer(f"{path}|layername=Registros Copy")
    assert list(run("extractmentions", INPUT=layer).named("OUTPUT")) == ["Kelby"]


def test_an_archive_is_read_by_its_descriptor(unzip):
    attributes = r'fieldsTerminatedBy="\t" fieldsEnclosedBy="" encoding="ISO-8859-2"'
    descriptor = meta(
        section("core", "Occurrence", "o.txt", PLACED, attributes, f'<field term="{TERMS}county" default="Alder"/>')
    )
    rows = unzip({"a/meta.xml": descriptor, "a/o.txt": '1\t"Kelby\t1\t2\n2\tŁódź"\t3\t4\n'.encode("iso-8859-2")})
    assert [(row["recordID"], row["locality"], row["county"]) for row in rows] == [
        ("1", '"Kelby', "Alder"),
        ("2", 'Łódź"', "Alder"),
    ]


def test_occurrences_take_their_events_locality(unzip):
    descriptor = meta(
        section("core", "Event", "e.csv", PLACED), section("extension", "Occurrence", "o.csv", ["occurrenceID"])
    )
    rows = unzip({"meta.xml": descriptor, "e.csv": "e1,Kelby,1,2\n", "o.csv": "e1,a\ne1,b\ne2,c\n"})
    assert [(row["recordID"], row["locality"]) for row in rows] == [("a", "Kelby"), ("b", "Kelby"), ("c", None)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"not a ZIP", "damaged"),
        (zipped({"meta.xml": PLAIN, "o.txt": "1,Kelby,1,2\n"})[:-20], "damaged"),
        ({"../o.csv": "locality\nKelby"}, "leads out"),
        ({"C:\\o.csv": "locality\nKelby"}, "leads out"),
        ({"o.csv": b"a" * 30_000_000}, "times its size"),
        ({"meta.xml": PLAIN}, "lacks o.txt"),
        ({"meta.xml": PLAIN.replace("o.txt", "../o.txt")}, "lacks ../o.txt"),
        ({"meta.xml": PLAIN[:-9]}, "meta.xml in records.zip is damaged"),
        ({"meta.xml": PLAIN.replace('index="1"', 'index="999999999"')}, "column's index"),
        ({"meta.xml": '<!DOCTYPE a [<!ENTITY b "c">]>' + PLAIN}, "entities"),
        ({"a.csv": "locality\nKelby", "b.csv": "locality\nDunmow"}, "several tables"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_archives_are_refused(unzip, content, cause):
    with pytest.raises(QgsProcessingException, match=cause):
        unzip(content)


def test_the_input_is_not_overwritten(run, table):
    file = table([("Kelby", 1, 2)])
    with pytest.raises(QgsProcessingException, match="would overwrite"):
        run("importspecimens", FILE=file, OUTPUT=file)


def test_in_worker_threads(check_as_task, table):
    file = table([("Kelby", 35, -118, "NAD27")], ("locality", "lat", "lon", "datum"))
    check_as_task("importspecimens", {"FILE": file, "OUTPUT": "memory:"})


def test_the_shipped_model_goes_from_a_file_to_places(project, root, sample):
    import processing

    model = QgsProcessingModelAlgorithm()
    assert model.fromFile(str(root / "resources/models/file-to-places.model3"))
    outputs = dict.fromkeys(("specimens", "places"), "TEMPORARY_OUTPUT")
    places = processing.run(model, {"FILE": sample["INPUT"], "GAZETTEERS": sample["GAZETTEERS"], **outputs})["places"]
    direct = processing.run("relatum:findplaces", {**sample, "PLACES": "memory:"})["PLACES"]
    assert (
        [one.attributes() for one in places.getFeatures()] == [one.attributes() for one in direct.getFeatures()] != []
    )
