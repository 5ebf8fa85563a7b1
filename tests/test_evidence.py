"""Every kind of evidence gives a density, and the jobs share it."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from relatum.core.evidence.area import COUNTY, AreaEvidence
from relatum.core.evidence.relation import RelationEvidence
from relatum.core.evidence.scatter import Scatters
from relatum.core.geodesy import cartesian, from_plane
from relatum.core.places.locate.calibrated import CalibratedLocator
from relatum.core.places.locate.observations import gather_evidence
from relatum.core.places.locate.relation_model import likelihoods, shipped_model

from helpers import KELBY, away, places_in


def points_at(*positions):
    return cartesian(*np.transpose(positions))


def one_mention(text, specimen):
    """The place that one record cites, and the mention's likelihoods."""
    places = places_in([(text, *specimen)])
    return places, likelihoods(shipped_model(), gather_evidence(places))


@pytest.mark.parametrize("origin", [KELBY, (64.0, 179.99)])
def test_an_offset_is_likeliest_along_its_bearing_and_reversed_for_the_place(origin):
    _, mixtures = one_mention("5 km N of Kelby", origin)
    tried, statements = points_at(*(away(origin, bearing, 5) for bearing in (0, 90, 180, 270))), np.zeros(4, int)
    specimen = RelationEvidence(mixtures, points_at(origin)).log_likelihood(statements, tried)
    place = RelationEvidence(mixtures, points_at(origin), place_is_sought=True).log_likelihood(statements, tried)
    assert specimen.argmax() == 0 and place == approx(np.roll(specimen, 2), abs=0.05)


@pytest.mark.parametrize("text", ["near Kelby", "4 km W of Kelby"])
def test_the_locator_searches_the_density_that_the_other_jobs_ask_for(text):
    places, mixtures = one_mention(text, KELBY)
    tried = [away(KELBY, bearing, km) for bearing in (315, 20, 90) for km in (1, 4, 12)]
    evidence = RelationEvidence(mixtures, points_at(KELBY), place_is_sought=True)
    asked = evidence.log_likelihood(np.zeros(len(tried), int), points_at(*tried))
    assert CalibratedLocator().log_likelihood(next(iter(places)), *np.transpose(tried)) == approx(asked, abs=0.2)


@pytest.mark.parametrize("text", ["near Kelby", "north of Kelby", "4 km W of Kelby", "4 km from Kelby"])
def test_a_relations_density_sums_to_one(text):
    edges, turns = np.geomspace(0.002, 1500, 500), np.exp(2j * np.pi * np.arange(180) / 180)
    tried = (np.sqrt(edges[1:] * edges[:-1])[:, None] * turns).ravel()
    areas = np.repeat(np.pi * np.diff(edges**2) / len(turns), len(turns))
    evidence = RelationEvidence(one_mention(text, KELBY)[1], points_at(KELBY))
    points = cartesian(*from_plane(*KELBY, tried.real, tried.imag))
    assert np.exp(evidence.log_likelihood(np.zeros(len(tried), int), points)) @ areas == approx(1, abs=0.07)


def test_the_far_side_of_the_earth_is_not_near():
    evidence = RelationEvidence(one_mention("near Kelby", KELBY)[1], points_at(KELBY))
    assert evidence.log_likelihood(np.zeros(1, int), points_at((41, -7)))[0] < -20


def test_an_area_is_level_among_its_points_and_a_stray_needs_witnesses():
    inside, stray = [away(KELBY, 90, km) for km in (0, 0.5, 1, 1.5)], away(KELBY, 0, 80)
    evidence = AreaEvidence(Scatters(np.zeros(5), points_at(*inside, stray)), COUNTY, np.array([0, -1]))
    statements, tried = np.array([0, 0, 0, 1]), points_at(KELBY, stray, away(KELBY, 180, 40), KELBY)
    among, at_stray, outside, unknown = evidence.log_likelihood(statements, tried)
    assert among == at_stray > outside + 5 and np.isnan(unknown)
    among, at_stray, *_ = replace(evidence, witnesses=3).log_likelihood(statements, tried)
    assert among > at_stray + 5
