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
