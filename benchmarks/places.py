"""Accuracy of locating places, end to end. Each corpus is scored with a model fitted without its region."""

from typing import Any, NamedTuple

import numpy as np

from relatum.core.evaluate.pseudo_places import PseudoPlace
from relatum.core.evaluate.scores import Errors
from relatum.core.folding import fold
from relatum.core.geography.index import Gazetteer
from relatum.core.places.locate.calibrated import CalibratedLocator
from relatum.core.places.locate.estimates import Estimates
from relatum.core.places.locators import make_locator
from relatum.core.places.places import CLASH, Place, Places
from relatum.core.places.screen.verdicts import UNLISTED
from relatum.core.places.steps import extract, screen_mentions
from relatum.core.progress import SILENT
from relatum.core.settings import BENCHMARK_RELATIONS, NAMESAKE_GAP_KM, ScreenSettings
from relatum.core.tables.record_set import Records

from corpora import LARGER, Truth, by_name, print_table, region_of, specimens, truths
from corpus_maps import sources_of
from fit_shipped_model import fit_without

ALSO_REPORTED = ("california-full", "bolivia")


class Scores(NamedTuple):
    """Each field has a value for every listed place."""

    published: Errors
    ours: Errors
    with_maps: Errors
    alr: Errors
    is_clash: np.ndarray
    has_relations: np.ndarray
    is_held_out: np.ndarray

    @classmethod
    def pooled(cls, parts: "list[Scores]") -> "Scores":
        fields: list[Any] = [
            Errors.pooled(list(one)) if isinstance(one[0], Errors) else np.concatenate(one)
            for one in zip(*parts, strict=True)
        ]
        return cls(*fields)

    def where(self, chosen: np.ndarray) -> "Scores":
        fields: list[Any] = [one.where(chosen) if isinstance(one, Errors) else one[chosen] for one in self]
        return Scores(*fields)


def unlisted_places(corpus: str) -> list[Place]:
    mentions = extract(Records.of(specimens(corpus)), Gazetteer(), "", SILENT)
    candidates = screen_mentions(mentions, Gazetteer(), NAMESAKE_GAP_KM, ScreenSettings(), SILENT)
    return list(candidates.places.take(np.flatnonzero(candidates.verdicts.outcome == UNLISTED)))


def cases(corpus: str) -> dict[str, list[tuple[Truth, PseudoPlace | None]]]:
    places = by_name((place.records, [place.name, *place.variants], place) for place in unlisted_places(corpus))
    standard = [
        (truth, PseudoPlace(place, truth.latitude, truth.longitude) if place else None)
        for truth in truths(corpus)
        for place in [places.get(fold(truth.name))]
    ]
    thinned = [(truth, pseudo.strict() if pseudo else None, pseudo) for truth, pseudo in standard]
    strict = [
        (truth, kept) for truth, kept, whole in thinned if not whole or (kept and kept.relations >= BENCHMARK_RELATIONS)
    ]
    return {"standard": standard, "strict": strict}


def scores(corpus: str, tried: list[tuple[Truth, PseudoPlace | None]]) -> Scores:
    found = [pseudo for _, pseudo in tried if pseudo]
    places, is_found = Places.of([pseudo.place for pseudo in found]), np.array([bool(pseudo) for _, pseudo in tried])

    def filled(values: np.ndarray, missing: float) -> np.ndarray:
        column = np.full(len(tried), missing)
        column[is_found] = values
        return column

    def errors(estimates: Estimates) -> Errors:
        scored = Errors.between(estimates, found)
        return Errors(filled(scored.km, np.inf), filled(scored.radii_km, np.nan))

    model, alrs = fit_without(region_of(corpus)), make_locator("deterministic").locate(places, SILENT)
    return Scores(
        errors(make_locator("probabilistic").locate(places, SILENT)),
        errors(CalibratedLocator(model).locate(places, SILENT)),
        errors(CalibratedLocator(model, sources_of(corpus).maps).locate(places, SILENT)),
        errors(alrs),
        filled(alrs.status == CLASH, False),
        filled(np.array([pseudo.relations >= BENCHMARK_RELATIONS for pseudo in found]), False),
        np.array([truth.is_held_out for truth, _ in tried]),
    )


def _without_maps(scores: Scores) -> dict[str, object]:
    published, ours = scores.published, scores.ours
    return {
        "places": len(ours),
        "found": f"{1 - ours.misses() / len(ours):.1%}",
        "published median": f"{published.median():.2f}",
        "ratio": f"{published.median() / ours.median():.1f}x",
        "published mean": f"{published.mean():.1f}",
        **_accuracy(ours),
        "fixed radius": f"{ours.fixed_radius():.1f}",
    }


def _accuracy(errors: Errors) -> dict[str, object]:
    return {
        "median": f"{errors.median():.2f}",
        "within 1 km": f"{errors.share_within(1):.0%}",
        "mean": f"{errors.mean():.1f}",
        "inside radius": f"{errors.coverage():.1%}",
        "median radius": f"{errors.median_radius():.1f}",
    }


def _alrs(scores: Scores) -> dict[str, object]:
    """Of the places that were found with three or more relations."""
    scores = scores.where(scores.has_relations)
    return {
        "places": len(scores.alr),
        "empty as published": f"{scores.is_clash.mean():.0%}",
        "with an ALR": f"{1 - scores.alr.misses() / len(scores.alr):.1%}",
        **_accuracy(scores.alr),
    }


def locating() -> None:
    results: dict[str, dict[str, Scores]] = {"standard": {}, "strict": {}}
    for corpus in (*LARGER, *ALSO_REPORTED):
        for protocol, tried in cases(corpus).items():
            results[protocol][corpus] = scores(corpus, tried)
    tables = {"": _without_maps, ", with maps": lambda one: _accuracy(one.with_maps), ", deterministic": _alrs}
    for title, figures in tables.items():
        for protocol, by_corpus in results.items():
            pooled = Scores.pooled([by_corpus[corpus] for corpus in LARGER])
            rows = {corpus: by_corpus[corpus] for corpus in LARGER}
            rows |= {"pooled": pooled, "pooled, held-out half": pooled.where(pooled.is_held_out)} | by_corpus
            lines = [[name, *figures(one).values()] for name, one in rows.items()]
            print_table([protocol + title, *figures(pooled)], lines)


if __name__ == "__main__":
    locating()
