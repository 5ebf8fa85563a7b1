"""Protection fails closed: what rests on a withheld or sensitive record reaches no public copy or outside service."""

import random
from pathlib import Path

import pytest
from openpyxl import Workbook
from qgis.core import QgsProcessingException

from relatum.standalone.command import main

from helpers import id_of, invented_name, lines_of

pytest_plugins = ["llm_loopback"]
SITE = ("43.512", "172.043", "totara", "woolshed")


def gives_the_site_away(written):
    text = written if isinstance(written, str) else written.path.read_text(encoding="utf-8")
    return any(clue in text for clue in SITE)


@pytest.mark.parametrize("records", ["orchid", "orchid-in-two-columns"])
@pytest.mark.parametrize(
    "listed", ["sensitive", "sensitive-common-and-latin", "sensitive-in-two-columns", "sensitive-spp"]
)
def test_lists_are_read_as_people_lay_them_out(export, cases, records, listed):
    (row,) = exported = export(cases / f"{records}.csv", SENSITIVE=cases / f"{listed}.csv")
    assert not gives_the_site_away(exported) and "rounded" in row["dataGeneralizations"]
    assert "Pterostylis" in exported.log and "matched 1 row" in exported.log


@pytest.mark.parametrize(
    "name",
    [
        "P. irwinii",
        "Pterostylis sp.",
        "PTEROSTYLIS IRWINII",
        "Pterostylis irwinii D.L.Jones",
        "Greenhood (Pterostylis irwinii)",
        "Pterostylis irwini",
        "All Pterostylis",
        "Pterostylis banksii, irwinii",
        "Pterostylis banksii/irwinii",
        "Pterostylis banksii x irwinii",
    ],
)
def test_names_are_read_as_people_write_them(export, cases, table, name):
    assert not gives_the_site_away(export(cases / "orchid.csv", SENSITIVE=table([(name,)], ("scientificName",))))


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        (("scientificName",), [], "no taxon"),
        (("scientificName",), [("Orchidaceae",)], "family"),
        (("Name",), [("Greenhood orchid",)], "common name"),
        (("scientificName",), [("Greenhood orchid",)], "common name"),
        (("Species",), [("All orchids",)], "common name"),
        (("Species", "Species"), [("Poa cita", "Pterostylis irwinii")], "two columns"),
        (("Notes",), [("Pterostylis irwinii",)], "column"),
        (("Genus", "Species"), [("Pterostylis", "banksii"), ("", "irwinii")], "genus"),
        (("scientificName", "precision"), [("Pterostylis irwinii", "10 km")], "precision"),
    ],
)
def test_an_unclear_list_writes_no_file(export, cases, table, tmp_path, header, rows, cause):
    with pytest.raises(QgsProcessingException, match=cause):
        export(cases / "orchid.csv", SENSITIVE=table(rows, header))
    assert not (tmp_path / "export.csv").exists()


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        (("id", "locality", "Species"), [("1", "Kelby", "irwinii")], "genus and species"),
        (("id", "locality", "scientificName"), [("1", "Kelby", "wet bank", "Pterostylis irwinii")], "more cells"),
    ],
)
def test_records_that_cannot_be_judged_write_no_file(export, cases, table, header, rows, cause):
    with pytest.raises(QgsProcessingException, match=cause):
        export(table(rows, header), SENSITIVE=cases / "sensitive.csv")


def test_no_part_of_a_list_is_passed_over(export, cases, table, tmp_path):
    sorted_above = table([("scientificName",), ("Thelymitra nervosa",)], ("Pterostylis irwinii",))
    assert not gives_the_site_away(export(cases / "orchid.csv", SENSITIVE=sorted_above))
    book = Workbook()
    for sheet, name in ((book.active, "Apteryx owenii"), (book.create_sheet("Plants"), "Pterostylis irwinii")):
        sheet.append(["scientificName"])
        sheet.append([name])
    book.save(tmp_path / "list.xlsx")
    with pytest.raises(QgsProcessingException, match="more sheets"):
        export(cases / "orchid.csv", SENSITIVE=tmp_path / "list.xlsx")


@pytest.mark.parametrize("others", [40, 400])
def test_a_rare_taxon_among_many_still_marks_its_place(run, review, cases, table, tmp_path, others):
    header, *rows = (row[:5] for row in lines_of(cases / "withheld-hut.csv"))
    chance = random.Random(1)
    common = [(f"c{n}", f"{invented_name(chance)} alba", *rows[3][2:]) for n in range(others)]
    session = review(run("findplaces", INPUT=table([rows[2], *common * 2], header), RESULT=tmp_path / "result.gpkg"))
    session.decide(list(session.items), "accepted")
    assert not run("exportgazetteer", DECISIONS=review.decisions, SENSITIVE=cases / "sensitive.csv").rows("OUTPUT")


@pytest.mark.parametrize("change", ["withheld", "named anew"])
def test_a_place_takes_the_marks_that_its_records_have_now(run, export, review, cases, table, tmp_path, change):
    header, *rows = lines_of(cases / "withheld-hut.csv")
    before = table([(id_, "Poa cita", *cells[:3]) for id_, _, *cells in rows], header, "before.csv")
    session = review(run("findplaces", INPUT=before, RESULT=tmp_path / "result.gpkg"))
    session.decide(list(session.items), "accepted")
    now = [(id_, "Poa cita", *cells) if change == "withheld" else (id_, name, *cells[:3]) for id_, name, *cells in rows]
    placed = run(
        "georeferencelocalities",
        INPUT=table([*now, ("p1", "Poa cita", "Orchid Hut")], header),
        DECISIONS=review.decisions,
    )
    assert not gives_the_site_away(export(placed["OUTPUT"], SENSITIVE=cases / "sensitive.csv"))


@pytest.mark.parametrize("output", ["PLACES", "REGIONS"])
def test_every_layer_of_places_carries_the_marks(run, cases, tmp_path, output):
    found = run("findplaces", INPUT=cases / "withheld-hut.csv", USE_WITHHELD=True, **{output: tmp_path / "found.gpkg"})
    assert all(row["taxonCodes"] for row in found.rows(output))
    placed = run("georeferencelocalities", INPUT=cases / "grass-at-hut.csv", GAZETTEERS=[found[output]])
    assert placed.rows("OUTPUT")[0]["georeferenceStatus"] == "refused"


def test_a_family_covers_its_genera_and_a_row_without_one_is_generalised(export, cases, table):
    taxa = [
        ("Orchidaceae", "Pterostylis irwinii"),
        ("Poaceae", "Poa cita"),
        ("", "Poa annua"),
        ("", "Corybas rivularis"),
    ]
    records = table(
        [(str(n), "Kelby", *taxon) for n, taxon in enumerate(taxa)], ("id", "locality", "family", "scientificName")
    )
    exported = export(records, SENSITIVE=cases / "sensitive-family.csv")
    assert [row["locality"] for row in exported] == ["", "Kelby", "Kelby", ""] and "cannot be judged" in exported.log


@pytest.mark.parametrize("route", ["layer", "csv", "an export", "reviewed"])
def test_an_estimate_from_a_sensitive_record_is_generalised(run, export, review, cases, tmp_path, route):
    source, more = cases / "grass-beside-orchid.csv", {}
    output = {"OUTPUT": tmp_path / "placed.csv"} if route == "csv" else {}
    placed = run(
        "georeferencelocalities",
        INPUT=source,
        REFERENCE=cases / "orchid.csv",
        RESULT=tmp_path / "result.gpkg",
        **output,
    )
    records = placed["OUTPUT"]
    private = export(records, OUTPUT=tmp_path / "private.csv")
    assert gives_the_site_away(private)
    if route == "an export":
        records = private.path
    if route == "reviewed":
        session = review(placed)
        session.decide(list(session.items), "accepted")
        records, more = source, {"DECISIONS": review.decisions}
    (row,) = public = export(records, SENSITIVE=cases / "sensitive.csv", **more)
    assert not gives_the_site_away(public) and row["decimalLatitude"] == "-44" and "taxonCodes" not in row


def test_an_estimate_from_a_gazetteer_stays_exact_in_a_public_copy(run, export, cases):
    placed = run(
        "georeferencelocalities", INPUT=cases / "grass-beside-orchid.csv", GAZETTEERS=[str(cases / "gazetteer.csv")]
    )
    (row,) = public = export(placed["OUTPUT"], SENSITIVE=cases / "sensitive.csv")
    assert row["decimalLatitude"] == "-43.1" and "matched 0 rows" in public.log and "No entry" in public.log


@pytest.fixture
def hut(run, review, cases, tmp_path):
    """A decisions file with a place that was accepted from withheld records."""
    session = review(
        run("findplaces", INPUT=cases / "withheld-hut.csv", USE_WITHHELD=True, RESULT=tmp_path / "hut.gpkg")
    )
    session.decide([id_of(session, "Orchid Hut")], "accepted")
    return {"INPUT": cases / "grass-at-hut.csv", "DECISIONS": review.decisions}


def test_a_place_from_withheld_records_serves_only_on_request_and_marks_what_it_places(
    run, export, cases, hut, tmp_path
):
    assert not gives_the_site_away(str(run("georeferencelocalities", **hut).rows("OUTPUT")))
    placed = run("georeferencelocalities", **hut, USE_WITHHELD=True)
    (row,) = placed.rows("OUTPUT")
    assert gives_the_site_away(str(row)) and row["informationWithheld"] and row["restsOnWithheld"]
    assert export(placed["OUTPUT"])[0]["informationWithheld"]
    (unrelated := tmp_path / "other.csv").write_text("scientificName\nCorybas rivularis\n")
    assert not gives_the_site_away(export(placed["OUTPUT"], SENSITIVE=unrelated, OUTPUT=tmp_path / "public.csv"))


@pytest.mark.parametrize("asked", [False, True])
def test_a_withheld_place_is_exported_only_on_request_and_keeps_its_mark(run, cases, hut, tmp_path, asked):
    saved = run("exportgazetteer", DECISIONS=hut["DECISIONS"], USE_WITHHELD=True, OUTPUT=tmp_path / "own.csv")["OUTPUT"]
    imported = run("importgazetteer", FILE=saved, OUTPUT=tmp_path / "own.gpkg")["OUTPUT"]
    (row,) = run("georeferencelocalities", INPUT=hut["INPUT"], GAZETTEERS=[imported], USE_WITHHELD=asked).rows("OUTPUT")
    assert gives_the_site_away(str(row)) == bool(row["informationWithheld"]) == asked


@pytest.mark.parametrize("route", ["place", "withheld reference", "sensitive reference"])
def test_no_prompt_holds_a_withheld_site(run_llm, loopback, cases, table, hut, route):
    header, *withheld = lines_of(cases / "withheld-hut.csv")
    unmarked = [row[:5] for row in withheld] if route == "sensitive reference" else withheld
    reference = table([*unmarked, ("p2", "Poa cita", "Kelby Hut", "-43.1", "172.4")], header)
    inputs = hut if route == "place" else {"INPUT": hut["INPUT"], "REFERENCE": reference}
    inputs |= {"METHOD": "llm-grounded", "SENSITIVE": cases / "sensitive.csv" if "sensitive" in route else None}
    run_llm("georeferencelocalities", **inputs)
    with pytest.raises(QgsProcessingException, match="would send them"):
        run_llm("georeferencelocalities", **inputs, USE_WITHHELD=True)
    assert loopback.prompts and not gives_the_site_away(" ".join(loopback.prompts))


def test_a_withheld_row_is_skipped_without_its_text(run, cases, table):
    header, *rows = lines_of(cases / "withheld-hut.csv")
    records = table([*rows, ("p1", "Poa cita", "near Kelby", "-43.1", "172.4")], header)
    skipped = run("findplaces", INPUT=records, SKIPPED="TEMPORARY_OUTPUT").rows("SKIPPED")
    assert len(skipped) == 4 and "Orchid" not in str(skipped) and all(row["withheld"] for row in skipped)


def test_the_command_makes_the_same_public_copy(export, cases, tmp_path):
    arguments = ["export", str(cases / "orchid-in-two-columns.csv"), "--sensitive", str(cases / "sensitive.csv")]
    assert main([*arguments, "--output", str(tmp_path / "public.csv")]) == 0
    assert main([*arguments, "--output", str(tmp_path / "public.gpkg")]) == 0
    expected = export(cases / "orchid-in-two-columns.csv", SENSITIVE=cases / "sensitive.csv")
    assert (tmp_path / "public.csv").read_bytes() == expected.path.read_bytes()
    assert b"totara" not in (tmp_path / "public.gpkg").read_bytes()


def test_a_listed_species_covers_the_records_of_its_genus_that_have_no_sure_species(export, cases, table):
    unsure = ["Pterostylis", "Pterostylis sp.", "Pterostylis R.Br.", "Pterostylis cf. banksii", "cf. Pterostylis",
              "Pterostylis aff. montana", "Pterostylis ?banksii", "Pterostylis banksii?", "Pterostylis sp. nov.",
              "Pterostylis 'Rotorua'", "Pterostylis montana agg.", "Pterostylis montana s.l.", "Pterostylis indet.",
              "PTEROSTYLIS SP", "Pterostylis unknown", "Pterostylis sp. 2", "Pterostylis nr banksii"]  # fmt: skip
    sure = ["Pterostylis banksii", "Pterostylis banksii A.Cunn.", "Pterostylis montana (L.) Hatch", "Poa sp.", "Poa"]
    rows = [(name, "") for name in unsure] + [("Pterostylis banksii", "cf.")] + [(name, "!") for name in sure]
    records = table([("Kelby", *row) for row in rows], ("locality", "scientificName", "identificationQualifier"))
    exported = export(records, SENSITIVE=cases / "sensitive.csv")
    assert [row["scientificName"] for row in exported if row["locality"]] == sure
    by_initial = table([("P. irwinii",)], ("scientificName",), "list.csv")
    records = table([("Kelby", "Pterostylis sp."), ("Kelby", "Carex secta Boott & Petrie")], ("locality", "taxon"))
    assert [row["locality"] for row in export(records, SENSITIVE=by_initial)] == ["", "Kelby"]
    assert "matched 0 rows, and 18 of its genus with no sure species" in exported.log


def test_a_name_from_a_web_page_or_a_mac_is_still_found(export, table):
    names = ["Isoëtes kirkii", "Corybas rivularis", "Thelymitra nervosa", "Lepidium oleraceum"]
    listed = [
        "Isoe\u0308tes kirkii",
        "<i>Corybas</i> <i>rivularis</i>",
        "<em>Thelymitra</em>",
        "Lepi\xaddium oleraceum",
    ]
    records = table([("Kelby", name) for name in names], ("locality", "scientificName"))
    exported = export(records, SENSITIVE=table([(name,) for name in listed], ("scientificName",), "list.csv"))
    assert not any(row["locality"] for row in exported)


@pytest.mark.parametrize("change", ["withheld", "named anew"])
@pytest.mark.parametrize("is_accepted", [False, True])
def test_an_estimate_is_generalised_when_its_evidence_is_protected_later(
    run, export, review, cases, table, tmp_path, change, is_accepted
):
    header, *rows = (row[:6] for row in lines_of(cases / "withheld-hut.csv"))
    rows = [(id_, "Carex secta", *cells[:3], "") for id_, _, *cells in rows]
    rows += [(f"k{n}", "Carex secta", "at Kelby", "-43.1", "172.4", "") for n in range(3)]
    wanted = ["Orchid Hut", "5 km N of Orchid Hut", "Kelby"]
    source = table([*rows, *((f"p{n}", "Poa cita", text, "", "", "") for n, text in enumerate(wanted))], header)
    placed = run(
        "georeferencelocalities", INPUT=source, OUTPUT=tmp_path / "placed.csv", RESULT=tmp_path / "result.gpkg"
    )
    if is_accepted:
        session = review(placed)
        session.decide(list(session.items), "accepted")
    header, *rows = lines_of(Path(source if is_accepted else placed["OUTPUT"]))
    column, text = ("informationWithheld", "yes") if change == "withheld" else ("scientificName", "Pterostylis irwinii")
    rows[2][header.index(column)] = text
    decisions = review.decisions if is_accepted else None
    public = export(table(rows, header, "later.csv"), SENSITIVE=cases / "sensitive.csv", DECISIONS=decisions)
    assert [row["locality"] for row in public[-3:]] == ["", "", "Kelby"] and "2 more estimates" in public.log


def generalised_rows(export, table, header, rows, listed):
    source = table([(*row, "Kelby", -43.51234, 172.04321) for row in rows], (*header, "locality", "lat", "lon"))
    exported = export(source, SENSITIVE=table([(listed,)], ("scientificName",), "list.csv"))
    return [row[: len(header)] for row, written in zip(rows, exported, strict=True) if not written["locality"]]


def test_a_family_covers_a_genus_filed_under_it_anywhere_and_rows_with_no_plausible_family(export, table):
    covered = [
        *((family, "Pterostylis irwinii") for family in ("Orchidaceae", "unknown", "Orchidacae", "Liliaceae", "")),
        *((family, "Corybas") for family in ("indet.", "?", "Incertae sedis", "Orchidacea", "orchids", "")),
        ("Orchidiaceae", "Gastrodia"),
        ("Orhcidaceae", "Earina"),
        ("", "Indet."),
    ]
    others = [("Poaceae", "Poa cita"), ("unknown", "Poa annua"), ("GRAMINEAE Juss.", "Festuca"), ("Poaceae", "Indet.")]
    assert generalised_rows(export, table, ("family", "taxon"), covered + others, "Orchidaceae") == covered


def test_a_doubtful_determination_may_be_the_listed_species(export, table):
    after_genus = ("montana or irwinii", "montana vel banksii", "montana o banksii", "possibly montana", "sterile",
                   "seedling", "rosettes", "juvenile", "(vegetative)", "leaf only", "immature plant")  # fmt: skip
    covered = [(f"Pterostylis {text}", "") for text in after_genus]
    covered += [("Pterostylis montana", "?"), ("Pterostylis montana", "??"), ("Corybas or Pterostylis", "")]
    others = [("Pterostylis montana", "NA"), ("Pterostylis montana O. Berg", "-"), ("Poa seedling", "?")]
    header = ("scientificName", "identificationQualifier")
    assert generalised_rows(export, table, header, covered + others, "Pterostylis irwinii") == covered
