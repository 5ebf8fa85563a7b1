import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum.core.errors import RelatumError
from relatum.core.specimens.options import SPECIMEN_ROLES, ReadOptions
from relatum.core.specimens.whole import read_whole
from relatum.core.tables.coordinates import BadCoordinates, parse_angle
from relatum.core.tables.formula_guard import defused, restored
from relatum.core.tables.readers.delimited import read_delimited


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "records.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        table = read_whole(read_delimited(path, SPECIMEN_ROLES), ReadOptions(**options), needs_position=True)
        table.require_evidence()
        return list(table.records.take(table.is_evidence)), table.skipped()

    return read


CLEAN = 'occurrenceID,locality,decimalLatitude,decimalLongitude\na,"Cañón Kelby, 2 km N",-41.5,173.25\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        "My specimens, 1970\n\n" + CLEAN.replace("\n", "\r\n\r\n") + ",,,\n",
        "sep=;\nOCCURRENCEID;LOCALITY;Latitude;Longitude\na;Cañón Kelby, 2 km N;-41,5;173,25\n",
        "dwc:occurrenceID\tdwc:locality\tdwc:decimalLatitude\tdwc:decimalLongitude\na\tCa&ntilde;ón Kelby, 2 "
        "km N\t−41.5\t173.25\n",
        "id|localidad|latitud|longitud\na|Cañón Kelby, 2 km N|41°30’S|173 15 00 E\n",
    ],
)
def test_files_as_people_save_them(read, content):
    (specimen,), skipped = read(content)
    assert (specimen.record_id, specimen.description, specimen.latitude, specimen.longitude, skipped) == (
        "a",
        "Cañón Kelby, 2 km N",
        -41.5,
        173.25,
        [],
    )


def test_every_bad_row_is_listed_with_its_reason(read):
    rows = [
        "Kelby,-44,183.5",
        ",-41,173",
        "Kelby,,",
        "Kelby,0,0",
        "Kelby,95,173",
        "Kelby,north,173",
        "Kelby,N of,-41,173",
        "x" * 5001 + ",-41,173",
    ]
    (specimen,), skipped = read("locality,lat,lon\n" + "\n".join(rows))
    assert specimen.longitude == -176.5
    assert [row.number for row in skipped] == list(range(3, 10))
    for row, word in zip(
        skipped,
        ["no locality", "no coordinates", "0, 0", "out of range", "unreadable", "more cells", "longer"],
        strict=True,
    ):
        assert word in row.reason


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("locality,lat,lon\n", "has no records"),
        ("taxon,lat,lon\nx,1,2", "no locality column"),
        ("locality\nKelby", "no coordinates"),
        ("locality,lat,lon\nKelby,5459300,668200", "out of range"),
        ('locality,lat,lon\n"Kelby,1,2\nDunmow,3,4\n', "line 2: a quotation mark"),
    ],
)
def test_refusals_name_the_cause(read, content, cause):
    with pytest.raises(RelatumError, match=cause):
        read(content)


def test_a_stray_quote_in_an_unquoted_download_loses_nothing(read):
    specimens, _ = read('locality\tlat\tlon\n"Kelby\t1\t2\nDunmow\t3\t4\n')
    assert [specimen.description for specimen in specimens] == ['"Kelby', "Dunmow"]


def test_records_that_are_never_evidence(read):
    content = """locality,lat,lon,informationWithheld,dataGeneralizations,establishmentMeans,georeferencedBy
edge of cultivated field at Kelby,1,2,,,native,A. Person
Kelby,1,2,location withheld,,,
Kelby,1,2,,rounded,,
Kelby,1,2,,,cultivated,
"grown in glasshouse, Kelby",1,2,,,,
Kelby,1,2,,,,Relatum 0.1
"""
    specimens, skipped = read(content)
    assert len(specimens) == 1
    assert [row.reason.split()[0] for row in skipped] == [
        "withheld",
        "withheld",
        "cultivated",
        "cultivated",
        "coordinates",
    ]
    assert len(read(content, use_withheld=True)[0]) == 3


def test_columns_can_be_chosen(read):
    (specimen,), _ = read("locality,lat,lon,notes\nwrong,1,2,Kelby", columns={"locality": "Notes"})
    assert specimen.description == "Kelby"


@given(
    st.integers(0, 89),
    st.integers(0, 59),
    st.integers(0, 59),
    st.sampled_from(["{}°{}'{}\"S", "-{} {:02} {:02}", "S {}°{}’{}”", "-{}:{}:{}"]),
)
def test_the_sign_covers_minutes_and_seconds(degrees, minutes, seconds, pattern):
    assert parse_angle(pattern.format(degrees, minutes, seconds), "NS") == pytest.approx(
        -(degrees + minutes / 60 + seconds / 3600)
    )


@pytest.mark.parametrize("text", ["173°E", "41°75'S", "-41 N", "1.2.3", "inf"])
def test_doubtful_latitudes_are_refused(text):
    with pytest.raises(BadCoordinates):
        parse_angle(text, "NS")


@given(st.text("'=+-@1. a"))
def test_formulas_are_defused_once_and_read_as_before(text):
    assert defused(defused(text)) == defused(text) and restored(defused(text)) == restored(text)
    assert not defused(text).startswith(("=", "@"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("2 km N of Łódź", "cp1250"),
        ("Źródła Wisły", "cp1250"),
        ("Šťáhlavy", "cp1250"),
        ("České Budějovice", "cp1250"),
        ("Gödöllő", "cp1250"),
        ("Poções, Tromsø, Forlì, Sète", "cp1252"),
        ("Peña, 5 m³", "cp1252"),
    ],
)
def test_windows_encodings_are_told_apart(read, text, encoding):
    (specimen,), _ = read(f'locality,lat,lon\n"{text}",50,19\n'.encode(encoding))
    assert specimen.description == text


def test_a_short_row_does_not_make_a_download_quoted(read):
    specimens, skipped = read('locality\tlat\tlon\n"Kelby\t1\t2\nshort\nDunmow"\t3\t4\n')
    assert ([one.description for one in specimens], len(skipped)) == (['"Kelby', 'Dunmow"'], 1)


@pytest.mark.parametrize("content", ['locality\tlat\tlon\n"A\tB\nC"\t1\t2\n', 'lat\tlon\tlocality\n1\t2\t"A\tB\nC"\n'])
def test_a_spreadsheets_tab_separated_cells_may_hold_anything(read, content):
    (specimen,), _ = read(content)
    assert specimen.description == "A\tB\nC"


@pytest.mark.parametrize(
    ("latitude", "radius", "metres"),
    [
        ("1.5", "804.672", 804.672),
        ("1.5", "1,500", 1500),
        ("1,5", "1.500", 1500),
        ("1,5", "804,672", 804.672),
        ("1.5", "1,500.5 m", 1500.5),
    ],
)
def test_the_coordinates_say_which_mark_is_decimal(read, latitude, radius, metres):
    (specimen,), _ = read(f"locality;lat;lon;uncertainty\nKelby;{latitude};2;{radius}")
    assert specimen.uncertainty_m == metres
