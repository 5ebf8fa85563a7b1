"""Delimited files give the same cells whichever way they are read."""

import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relatum.core.errors import RelatumError
from relatum.core.progress import SILENT
from relatum.core.specimens.options import SPECIMEN_ROLES
from relatum.core.tables.cells import gather
from relatum.core.tables.readers.delimited import parse_delimited
from relatum.core.tables.readers.encodings import decode

HEADER = ["occurrenceID", "locality", "county"]
CELLS = st.text(st.sampled_from('ab ñ"\t,;|\n\r\u00a0'), max_size=5)


def contents(table):
    try:
        cells = gather(table, SILENT)
    except RelatumError as error:
        return str(error)
    return [column.to_pylist() for column in cells.columns.values()], cells.numbers.tolist(), cells.faults.tolist()


def parsed(text):
    return parse_delimited("test.csv", text, SPECIMEN_ROLES)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(CELLS, min_size=3, max_size=3) | st.sampled_from([HEADER, [], ["", " ", ""]]), max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.just("") | CELLS,
)
def test_blocks_and_rows_give_the_same_cells_and_line_numbers(rows, separator, ending, typed):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator=ending).writerows([["Plants of Año Nuevo"], HEADER, *rows])
    table = parsed(file.getvalue() + typed)
    assert contents(table) == contents(replace(table, rows=iter(table.rows)))


def test_an_export_is_read_in_blocks():
    table = parsed('occurrenceID,locality,county\r\n1,"5"" tall, by\r\nthe hut",\r\n\r\n2,38°44\'15"N,Alder\r\n')
    assert [block.numbers.tolist() for block in table.rows.in_blocks()] == [[2, 5]]


@pytest.mark.parametrize("cell", ['"Big Rock" trail', '"Big, Rock" trail', '"the "old" hut"'])
def test_quotation_marks_that_do_not_enclose_a_cell_are_kept(cell):
    columns, _, _ = contents(parsed(f'occurrenceID,locality,county\n1,{cell},"Alder, north"\n'))
    assert columns == [["1"], [cell], ["Alder, north"]]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(*[st.sampled_from(['"', '"', "", "wet bank", "by Kelby, north"])] * 2), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_ditto_marks_swallow_no_row(rows, separator):
    rows = [[str(number), *row] for number, row in enumerate(rows)]
    lines = [separator.join(f'"{cell}"' if "," in cell else cell for cell in row) for row in [HEADER, *rows]]
    columns, _, _ = contents(parsed("\n".join(lines) + "\n"))
    assert [[cell or "" for cell in row] for row in zip(*columns, strict=True)] == rows


def test_ditto_marks_in_rows_that_stop_short_swallow_none():
    columns, _, _ = contents(parsed('occurrenceID,locality,county\n1,"\n2,",Alder\n'))
    assert columns == [["1", "2"], ['"', '"'], [None, "Alder"]]


def test_an_unclosed_mark_and_a_later_inch_mark_are_refused_by_their_lines():
    message = contents(parsed('occurrenceID,locality,county\n1,"wet,\n2,dry,\n3,plants 6",\n'))
    assert "line 2: a quotation mark opens and is not closed until line 4" in message


@pytest.mark.parametrize("cell", ["Kelby, north\nbank, wet", "\nKelby\n", "a,b,c,d\ne", "Kelby\n1,2,3\nbank"])
def test_a_cell_of_several_lines_is_one_cell_and_is_read_in_blocks(cell):
    table = parsed(f'occurrenceID,locality,county\n1,"{cell}",Alder\n')
    assert [row.cells for row in table.rows] == [["1", cell, "Alder"]]
    assert [block.columns[1].to_pylist() for block in table.rows.in_blocks()] == [[cell]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "mac_roman") for text in ("Müll.", "cañón", "20° slope", "Mérida", "río Bravo", "São João", "Sète")),
        *((text, "cp850") for text in ("Peña", "Mérida", "20° slope", "Köln")),
        ("сырой луг у реки", "cp1251"),
        ("сырой луг", "koi8_r"),
        ("Όλυμπος", "cp1253"),
    ],
)
def test_a_file_in_another_encoding_is_refused(text, encoding):
    with pytest.raises(RelatumError, match="Save it as CSV in UTF-8"):
        decode("test.csv", f"id,locality\n1,{text}\n".encode(encoding))


@pytest.mark.parametrize("text", ["O’Brien’s hut", "Kelby–Dunmow", "l’eau", "20°30’S", "“Peña”", "¡Ojo!", "Pääjärvi"])
def test_the_punctuation_of_windows_is_no_garbling(text):
    assert text in decode("test.csv", f"id,locality\n1,{text}\n".encode("cp1252"))
