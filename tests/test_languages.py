"""Reading in five languages, choosing among them, and adding one."""

import shutil
import subprocess
import sys
import unicodedata
from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from relatum import api
from relatum.core.errors import RelatumError
from relatum.core.language.choosing import choose_languages
from relatum.core.language.descriptions import read_descriptions
from relatum.core.language.keys import name_key
from relatum.core.language.lexicon import FIRST_LANGUAGES, own_sections
from relatum.core.language.likeness import variant_keys
from relatum.core.language.parser.grammar_recogniser import GrammarRecogniser
from relatum.core.tables.record_set import Texts
from relatum.standalone.command import main

from helpers import KELBY, away, lines_of, places_in

MILE = 1.609344


def read(text, country="", collection=(), language="auto", listed=()):
    texts = [text, *collection]
    chosen = choose_languages(texts, Texts.of([country] * len(texts)), language)
    return read_descriptions(texts, GrammarRecogniser(set(map(name_key, listed))), chosen=chosen).one_by_one()[0]


def names(text, country="", **options):
    return [reading.full_name for reading in read(text, country, **options)]


def decomposed(text):
    return unicodedata.normalize("NFD", text)


OFFSETS = {
    "United States": [
        ("14 mi. So. of Kelby", 180, 14 * MILE),
        ("9 miles No. of Kelby, gravel bank", 0, 9 * MILE),
        ("Kelby, 3 mi so", 180, 3 * MILE),
        ("2 km al NO de Kelby", 315, 2),
    ],
    "México": [
        ("24 km al O de Kelby", 270, 24),
        ("5 km al N.-O. de Kelby", 315, 5),
        ("18 km O de Kelby", 270, 18),
        ("cañada a 16 km al O. de Kelby", 270, 16),
        ("5 km al ONO de Kelby", 292.5, 5),
        ("5 km NO de Kelby, on rocky slopes in the shade of pines", 315, 5),
        ("dos kilómetros al suroeste de Kelby", 225, 2),
        ("3 km al N del caserío Kelby", 0, 3),
    ],
    "Brasil": [
        ("28 km ao sul de Kelby", 180, 28),
        ("22 km a leste de Kelby", 90, 22),
        ("cerca de 3,5 km a noroeste da Kelby", 315, 3.5),
        ("7 km ao L do Kelby", 90, 7),
        ("7 km a E de Kelby, no cerrado e na mata", 90, 7),
        ("7 km ao NO de Kelby", 315, 7),
        ("4 quilômetros em linha reta a sudeste de Kelby", 135, 4),
        ("Kelby, 12 km ao O", 270, 12),
        ("meia légua ao norte de Kelby", 0, 3.3),
        ("5 km SW of Kelby", 225, 5),
    ],
    "France": [
        ("à 5 km au nord de Kelby", 0, 5),
        ("1,5 km à l'ouest du Kelby", 270, 1.5),
        ("6km á l’Est d'Kelby", 90, 6),
        ("à 10 km env. au sud-ouest de Kelby", 225, 10),
        ("deux kilomètres au nord-nord-est de l'Kelby", 22.5, 2),
        ("5 km N.-O. de Kelby", 315, 5),
        ("Kelby, à 2 km vers le sud", 180, 2),
        ("800 m au SO de Kelby", 225, 0.8),
    ],
    "Deutschland": [
        ("23 km nördlich Kelby", 0, 23),
        ("etwa 2,5 km südöstlich von Kelby", 135, 2.5),
        ("3 km NO Kelby", 45, 3),
        ("3 km O von Kelby", 90, 3),
        ("3 km nördl. v. Kelby", 0, 3),
        ("3 km nö. von Kelby", 45, 3),
        ("1 km östlich der Stadt Kelby", 90, 1),
        ("500 m westl. Kelby", 270, 0.5),
        ("Kelby, 4 km suedoestlich", 135, 4),
        ("zwei Kilometer ONO v. Kelby", 67.5, 2),
    ],
}


@pytest.mark.parametrize("written", [str, str.lower, str.upper, decomposed])
@pytest.mark.parametrize("country", OFFSETS)
def test_offsets_in_each_language(country, written):
    for text, bearing, km in OFFSETS[country]:
        found = [one for one in read(written(text), country) if one.relation == "offset"]
        assert [(one.key.removeprefix("l")[-5:], one.bearing, one.distance_km, one.other_bearing) for one in found] == [
            ("kelby", approx(bearing), approx(km), None)
        ], text


def test_other_relations_in_each_language():
    expected = {
        "próximo à Fazenda Kelby": "near",
        "próx. ao Rio Kelby": "near",
        "entre Kelby e Dunmow": "between between",
        "estrada para a Serra do Kelby": "toward",
        "na margem do Rio Kelby": "side",
        "près de Kelby, en amont du Saut Dunmow": "near above",
        "au sommet du Mont Kelby": "top",
        "zwischen Kelby und Dunmow": "between between",
        "nördlich Kelby, oberhalb von Dunmow": "direction above",
    }
    assert {text: " ".join(one.relation for one in read(text, "Brazil")) for text in expected} == expected


def test_the_words_outrank_the_country():
    assert read("5 km NO von Kelby", "Bolivia")[0].bearing == 45
    assert read("5 km al NO de Kelby", "Germany")[0].bearing == 315
    assert read("28 km ao sul de Kelby", "United States")[0].bearing == 180


def test_the_collection_decides_where_words_and_country_do_not():
    german, spanish = ["Wiese bei Dunmow", "zwischen Orrin und Dunmow"], ["cerro al sur", "bosque al norte del cerro"]
    found = (read("5 km NO Kelby", "Poland", others)[0] for others in (german, spanish))
    assert [(one.bearing, one.other_bearing) for one in found] == [(45, None), (315, None)]


@pytest.mark.parametrize(
    ("text", "country", "collection", "bearings"),
    [
        ("5 km NO Kelby", "", [], {315, 45}),
        ("Kelby, 5 km O", "Poland", [], {270, 90}),
        ("5 km SO Kelby", "Switzerland", [], {225, 135}),
        ("5 km SO Kelby", "Bolivia", ["Wiese bei Dunmow", "zwischen Orrin und Dunmow"], {225, 135}),
        ("5 km SO of Kelby", "Mexico", [], {225, 180}),
    ],
)
def test_a_heading_that_could_go_two_ways_keeps_both(text, country, collection, bearings):
    (reading,) = read(text, country, collection)
    assert {reading.bearing, reading.other_bearing} == bearings


def test_a_chosen_language_is_followed():
    found = [read("5 km NO Kelby", "Mexico", language=code)[0] for code in FIRST_LANGUAGES]
    assert [(one.bearing, one.other_bearing) for one in found] == [(way, None) for way in (0, 315, 315, 315, 45)]


def test_a_capital_shows_a_heading_before_a_route():
    assert [one.bearing for one in read("48 km a E BR-101", "Brazil")] == [90]


def test_little_words_are_no_headings():
    for text in (
        "entrada a 9 km no Sítio Kelby",
        "3 KM NO CAMINHO DE KELBY",
        "Kelby, 2 km e a ponte",
        "Kelby o Dunmow",
    ):
        assert [one.bearing for one in read(text, "Brazil") if one.bearing is not None] == [], text


@pytest.mark.parametrize(
    ("country", "text", "expected"),
    [
        ("Brazil", "Faz. Sta. Rita, solo arenoso", ["Fazenda Santa Rita"]),
        ("Brazil", "margem do R. Kelby, próximo a S. José", ["Rio Kelby", "São José"]),
        ("Brazil", "Serra do Pau-brasil. Floresta estacional degradada", ["Serra do Pau-brasil"]),
        ("Brazil", "Sítio Kelby, propriedade do Sr. Dunmow", ["Sítio Kelby"]),
        ("Brazil", "7 km ao N de Kelby Rod. para Dunmow", ["Kelby", "Dunmow"]),
        ("France", "Mont Kelby-Ile de Dunmow, bassin de l'Orrin", ["Mont Kelby", "Ile de Dunmow", "Orrin"]),
        ("France", "5 km au nord de Kelby-sur-Orrin", ["Kelby-sur-Orrin"]),
        ("France", "Piste de St. Kelby, forêt primaire", ["Piste de Saint Kelby"]),
        ("Germany", "Kelby: Wegrand bei Gr.-Dunmow (Prof. Orrin)", ["Kelby", "Groß Dunmow"]),
        ("Germany", "Kelby: im Dunmower Walde, mehrfach (Orrin)", ["Kelby", "Dunmower Wald"]),
        ("Bolivia", "Vado del Río Kelby. Bosque seco con Inga, Cedrela odorata y Myrtaceae", ["Vado del Río Kelby"]),
        ("Bolivia", "Estancia Kelby Bosque alto, dominado por Orrinia, cerca de Dunmow", ["Estancia Kelby", "Dunmow"]),
        ("Bolivia", "Alto Kelby. Bosque Tucumano. Sumergido en charcos, con Cordia sp. DBH 9 cm", ["Alto Kelby"]),
        ("Bolivia", "cerca de Bosque Alegre. Palmar de Orrinia fruticosa", ["Bosque Alegre"]),
        ("Bolivia", "Alto Kelby. El sotobosque; Moist Orrin grassland; con don Dunmow", ["Alto Kelby"]),
        ("Bolivia", "Río Kelby Bosque Montano-Amazónico. Isla de bosque. Hura crepitans", ["Río Kelby"]),
        ("Bolivia", "Alto Kelby, agua con Sagittaria. Vegeacion. Orrinocarpus. Recientemente", ["Alto Kelby"]),
        ("Bolivia", "Comunidad 21 de Agosto, junto al Río Kelby", ["21 de Agosto", "Río Kelby"]),
        ("Bolivia", "Reserva de Flora y Fauna Kelby, cerca del Aeropuerto", ["Reserva de Flora y Fauna Kelby"]),
        ("Brazil", "Fazenda Nossa Senhora da Guia. Rupícola. Afloramneto", ["Fazenda Nossa Senhora da Guia"]),
        ("Brazil", "Serra do Kelby, Mata Atlântica, Campo Rupestre", ["Serra do Kelby"]),
        ("Bolivia", "3 km al sur de la plaza principal de Kelby", ["Kelby"]),
        ("Brazil", "Estrada de chão, Pov. de Kelby, com o professor Dunmow", ["Kelby"]),
        ("France", "Prox. Mont Kelby. Arbrisseau. Héliophile. Phénologie: Fruit", ["Mont Kelby"]),
        ("Germany", "Kelby: Ackerraine und Ödland hinter dem Schwimmbad", ["Kelby"]),
        ("Bolivia", "Kelby. Dry forest with Prosopis and Orrinia on road to Dunmow", ["Kelby", "Dunmow"]),
    ],
)
def test_names_and_notes(country, text, expected):
    assert names(text, country) == expected
    assert list(map(name_key, names(decomposed(text), country))) == list(map(name_key, expected))


def test_the_collection_shows_which_words_are_everyday_ones():
    others = ["Alto Dunmow, en un pajonal", "Río Orrin, junto al pajonal"]
    assert names("Kelby. Pajonal", "Bolivia") == ["Kelby", "Pajonal"]
    assert names("Kelby. Pajonal", "Bolivia", collection=others) == ["Kelby"]
    assert names("Kelby. Pajonal", "Bolivia", collection=others, listed=["Pajonal"]) == ["Kelby", "Pajonal"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Orrin: unweit des Kelbysees", "Kelbysee"),
        ("Orrin: nördlich vom Kelbyberge", "Kelbyberg"),
        ("Orrin: bei der Großen Eiche", "Große Eiche"),
        ("Orrin: am Großen Kelbyteiche", "Großer Kelbyteich"),
        ("Orrin: im Alten Kelbytale", "Altes Kelbytal"),
        ("Orrin: in den Kelbyer Bergen", "Kelbyer Berge"),
        ("Orrin: an der Kelbyschen Mühle", "Kelbysche Mühle"),
        ("Orrin: am Bahnhof Kelbywalde", "Bahnhof Kelbywalde"),
        ("Orrin: bei Kelbywalde", "Kelbywalde"),
    ],
)
def test_an_article_shows_that_a_german_name_is_inflected(text, expected):
    for written in (str, decomposed):
        last = read(written(text), "Germany")[-1]
        assert (last.full_name, last.key) == (written(expected), name_key(expected))
        assert last.name in written(text)


def test_a_word_that_never_has_a_capital_is_no_name_where_names_have_them():
    others = [f"Rio Dun{first}{second}" for first in ascii_lowercase for second in "bcdfghjklm"] + ["Alto Kelby"]
    for text, expected in {
        "Rio Orrin, 9 km ao sul da cidada": ["Rio Orrin"],
        "Rio Orrin, 9 km ao sul de kelby": ["Rio Orrin", "kelby"],
        "Pasto, muito pisoteada": [],
        "pasto, harrow": ["harrow"],
    }.items():
        assert names(text, "Brazil", collection=others) == expected


def test_a_genus_shows_a_species_that_is_written_with_capitals():
    others = ["Río Kelby. Orrinia glabra", "Río Dunmow. Orrinia fruticosa"]
    assert names("Río Kelby. Orrinia Glabra", "Bolivia") == ["Río Kelby", "Orrinia Glabra"]
    assert names("Río Kelby. Orrinia Glabra", "Bolivia", collection=others) == ["Río Kelby"]


def test_distances_from_where_a_journey_starts():
    for country, text, km in (
        ("Bolivia", "110 km saliendo de Kelby hacia Dunmow", 110),
        ("Bolivia", "a 25 km yendo de Kelby a Dunmow", 25),
        ("Bolivia", "4 km a partir del Río Kelby", 4),
        ("Bolivia", "3 km. subiendo de Kelby", 3),
        ("Bolivia", "400 m antes de Kelby", 0.4),
        ("Brazil", "300 m após Kelby", 0.3),
        ("France", "200 m avant Kelby", 0.2),
        ("Germany", "500 m hinter Kelby", 0.5),
    ):
        first = read(text, country)[0]
        assert (first.name[-5:], first.distance_km) == ("Kelby", approx(km)), text


def test_a_gazetteer_may_shorten_a_name():
    assert name_key("Faz. Kelby") in variant_keys(name_key("Fazenda Kelby"))
    assert name_key("R. Kelby") in variant_keys(name_key("Rio Kelby"))
    assert name_key("serra kelby") in variant_keys(name_key("Serra do Kelby"))


def test_keys_and_place_ids_are_those_of_earlier_releases():
    keys = {
        "Mt. St. Helena": "mount saint helena",
        "Dos Palos": "dos palos",
        "Fond du Lac": "fond du lac",
        "Sta. Cruz del Monte": "santa cruz monte",
        "Kelby Resrvoir": "kelby reservoir",
        "Faz. Kelby": "faz kelby",
    }
    assert {name: name_key(name) for name in keys} == keys
    assert [place.place_id for place in places_in([("Mt. Kelby", *KELBY)])] == ["p908ca42c465"]


_WORDS = sorted({entry for code in FIRST_LANGUAGES for own in own_sections(code).values() for entry, _ in own})


@given(
    st.lists(
        st.sampled_from(_WORDS) | st.sampled_from(["5", "km", "NO", "Kelby", "(", ")", ".", "-", "'", "\u0301"]),
        max_size=14,
    ),
    st.sampled_from(["auto", *FIRST_LANGUAGES]),
)
def test_any_words_in_any_language_give_well_formed_readings(words, language):
    text = " ".join(words)
    for reading in read(text, language=language):
        assert reading.key and text[slice(*reading.name_span)] == reading.name


DUTCH = """
[language]
countries = nl
signs = van, de, het, bij, en, ten
[compass]
0 = noord
90 = oost
180 = zuid
270 = west
[compass letters]
0 = n
90 = o
180 = z
270 = w
[grammar]
of = van
definite = de, het
[features]
stream.stream = beek, dunmow
[abbreviations]
beek = mt
[words]
stop = kelby
"""
READ_ALL = """
import sys
from relatum.core.geography.index import Gazetteer
from relatum.core.places.steps import extract
from relatum.core.progress import SILENT
from relatum.core.places.grouping import group_mentions
from relatum.core.tables.record_set import Records, Specimen

lines = [line.split("|") for line in sys.stdin.read().splitlines()]
records = Records.of([Specimen(text, text, 10.0, 10.0, country=country) for country, text in lines])
for place in group_mentions(extract(records, Gazetteer(), "", SILENT)):
    print(place.key, place.place_id, [mention.reading for mention in place.mentions])
"""


def test_a_new_language_changes_no_other(root, tmp_path):
    for folder in ("core", "resources"):
        shutil.copytree(root / folder, tmp_path / "relatum" / folder)
    (tmp_path / "relatum" / "__init__.py").touch()
    texts = [f"{country}|{text}" for country, own in OFFSETS.items() for text, _, _ in own]
    texts += [
        "|5 km NO de Kelby",
        "|4 km NO Kelby",
        "USA|Van Nuys, Mt. Dunmow",
        "|Orrin Dunmow",
        "NL|5 km NO van Harrow",
    ]

    def places():
        done = subprocess.run(
            [sys.executable, "-X", "utf8", "-c", READ_ALL],
            input="\n".join(texts), cwd=tmp_path, capture_output=True, encoding="utf-8", check=True,
        )  # fmt: skip
        return set(done.stdout.splitlines())

    before = places()
    (tmp_path / "relatum" / "resources" / "lexicons" / "nl.ini").write_text(DUTCH)
    after = places()
    assert [line for line in before ^ after if not line.startswith(("harrow p", "van p"))] == []
    assert ["bearing=45.0" in line and "language='nl'" in line for line in after - before] == [True]


def test_the_language_reaches_every_front_end(run, table, tmp_path):
    source = table([(f"{km} km NO Kelby", *away(KELBY, 45, km)) for km in (2, 4, 6)] + [("8 km NO Kelby", "", "")])

    def is_at(row, position):
        return (float(row["decimalLatitude"]), float(row["decimalLongitude"])) == approx(position, abs=0.01)

    assert {row["bearing"] for row in run("extractmentions", INPUT=source, LANGUAGE="de").rows("OUTPUT")} == {45}
    assert is_at(run("georeferencelocalities", INPUT=source, LANGUAGE="de").rows("OUTPUT")[-1], away(KELBY, 45, 8))
    assert main(["find-places", str(source), "--language", "de", "--output", str(tmp_path / "places.csv")]) == 0
    assert is_at(dict(zip(*lines_of(tmp_path / "places.csv"), strict=True)), KELBY)
    with pytest.raises(RelatumError, match="'nl' is not a language"):
        api.InputOptions(language="nl")
