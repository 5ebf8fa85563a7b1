import pytest
import shapely

from relatum.core.geography.entries import Entry
from relatum.core.geography.index import Gazetteer
from relatum.core.places.screen.screening import screen
from relatum.core.places.screen.verdicts import Verdict
from relatum.core.settings import ScreenSettings

from helpers import KELBY, about, away, places_in


def verdict(name, listed, km=1, shape=None, **settings):
    gazetteer = Gazetteer([Entry(listed, *away(KELBY, 90, km), shape=shape)])
    verdicts = screen(places_in(about(name)), gazetteer, ScreenSettings(**settings)).verdicts
    return Verdict(*(getattr(verdicts, field).item() for field in Verdict._fields))


@pytest.mark.parametrize(
    ("name", "listed", "kind"),
    [
        ("KELBY", "Kelby", "exact"),
        ("Orin Saddle", "Ōrin Saddle", "exact"),
        ("Cobb V.", "Cobb Valley", "exact"),
        ("big r.", "Big River", "exact"),
        ("Mt Cook", "Aoraki/Mount Cook", "exact"),
        ("Kelby", "Kelby (historical)", "exact"),
        ("Bowscale Lake", "Bowscale Tarn", "variant"),
        ("Hutt Road", "Hutt Motorway", "variant"),
        ("Mt Rockfort", "Mount Rochfort", "spelling"),
        ("Baffalo beach", "Buffalo Beach", "spelling"),
        ("Tapachula", "Tapachula de Córdova y Ordóñez", "short form"),
    ],
)
def test_the_papers_false_candidates_are_listed(name, listed, kind):
    found = verdict(name, listed)
    assert (found.outcome, found.kind, found.entry.name) == ("listed", kind, listed)
    assert found.distance_km == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(
    ("name", "listed", "km"),
    [
        ("Auckland", "Buckland", 40),
        ("Kelby", "Kelby", 200),
        ("Kelby", "Kelby Creek", 1),
        ("Harrow Hut", "Harrow Hill", 1),
        ("North Tarrow", "South Tarrow", 1),
    ],
)
def test_other_places_do_not_hide_a_name(name, listed, km):
    assert verdict(name, listed, km).outcome == "unlisted"


def test_the_papers_rule_goes_by_spelling_alone():
    found = verdict("Auckland", "Buckland", 400, rule="spelling")
    assert (found.outcome, found.score) == ("listed", 87.5)
    assert verdict("Auckland", "Buckland", 400, rule="spelling", threshold=90).outcome == "unlisted"


def test_a_line_counts_along_its_length():
    line = shapely.LineString([KELBY[::-1], away(KELBY, 90, 400)[::-1]])
    assert verdict("Slate Creek", "Slate Creek", 200, line).outcome == "listed"


def test_noise_and_counties_are_set_aside():
    places = places_in([("2 km n of kelby, alder county; hwy 74; windblown", *KELBY)])
    outcomes = dict(
        zip(places.name.tolist(), screen(places, Gazetteer(), ScreenSettings()).verdicts.outcome, strict=True)
    )
    assert outcomes == {
        "Kelby": "unlisted",
        "Alder County": "administrative",
        "Hwy 74": "doubtful",
        "Windblown": "doubtful",
    }
