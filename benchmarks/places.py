"""Accuracy of finding and locating places, end to end. Each corpus is scored with a model fitted on the others."""

import numpy as np

from relatum.core.evaluate.pseudo_places import PseudoPlace
from relatum.core.evaluate.scores import Errors
from relatum.core.folding import fold
from relatum.core.geodesy import cartesian
from relatum.core.geography.index import Gazetteer
from relatum.core.places.locate.calibrated import CalibratedLocator
from relatum.core.places.locate.estimates import Locator
from relatum.core.places.locators import make_locator
from relatum.core.places.places import Place, Places
from relatum.core.places.screen.verdicts import UNLISTED
from relatum.core.places.steps import extract, screen_mentions
from relatum.core.progress import SILENT
from relatum.core.settings import BENCHMARK_RELATIONS, NAMESAKE_GAP_KM, ScreenSettings
from relatum.core.tables.record_set import Records

from corpora import LARGER, Truth, by_name, entries, print_table, specimens, truths
from fit_shipped_model import fit_without

REPORTED_WITHIN_KM = 50


def unlisted_places(corpus: str, gazetteer: Gazetteer, rule: str = "location") -> list[Place]:
    mentions = extract(Records.of(specimens(corpus)), gazetteer, "", SILENT)
    candidates = screen_mentions(mentions, gazetteer, NAMESAKE_GAP_KM, ScreenSettings(rule), SILENT)
    return list(candidates.places.take(np.flatnonzero(candidates.verdicts.outcome == UNLISTED)))


def cases(corpus: str) -> dict[str, list[tuple[Truth, PseudoPlace | None]]]:
    places = by_name(
        (place.records, [place.name, *place.variants], place) for place in unlisted_places(corpus, Gazetteer())
    )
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


def errors(locator: Locator, tried: list[tuple[Truth, PseudoPlace | None]]) -> Errors:
    found = [pseudo for _, pseudo in tried if pseudo]
    result = Errors(np.full(len(tried), np.inf), np.full(len(tried), np.nan))
    is_found = np.array([pseudo is not None for _, pseudo in tried])
    scored = Errors.between(locator.locate(Places.of([pseudo.place for pseudo in found]), SILENT), found)
    result.km[is_found], result.radii_km[is_found] = scored.km, scored.radii_km
    return result


def locating() -> None:
    results: dict[str, dict[str, list[Errors]]] = {"standard": {}, "strict": {}}
    held_out: dict[str, list[bool]] = {"standard": [], "strict": []}
    for corpus in LARGER:
        locators = [
            make_locator("deterministic"),
            make_locator("probabilistic"),
            CalibratedLocator(fit_without(corpus)),
        ]
        for protocol, tried in cases(corpus).items():
            results[protocol][corpus] = [errors(locator, tried) for locator in locators]
            held_out[protocol] += [truth.is_held_out for truth, _ in tried]
    for protocol, by_corpus in results.items():
        pooled = [Errors.pooled(list(parts)) for parts in zip(*by_corpus.values(), strict=True)]
        by_corpus |= {
            "pooled": pooled,
            "pooled, held-out half": [one.where(np.array(held_out[protocol])) for one in pooled],
        }
        header = [
            protocol,
            "places",
            "found",
            "empty ALR",
            "published median",
            "median",
            "ratio",
            "within 1 km",
            "published mean",
            "mean",
        ]
        print_table(
            [*header, "inside radius", "median radius", "fixed radius"],
            [_line(name, *three) for name, three in by_corpus.items()],
        )


def _line(name: str, deterministic: Errors, published: Errors, ours: Errors) -> list[object]:
    return [
        name,
        len(ours),
        f"{1 - ours.misses() / len(ours):.1%}",
        f"{(deterministic.misses() - published.misses()) / len(ours):.0%}",
        f"{published.median():.2f}",
        f"{ours.median():.2f}",
        f"{published.median() / ours.median():.1f}x",
        f"{ours.share_within(1):.0%}",
        f"{published.mean():.1f}",
        f"{ours.mean():.1f}",
        f"{ours.coverage():.1%}",
        f"{ours.median_radius():.1f}",
        f"{ours.fixed_radius():.1f}",
    ]


def reported(corpus: str, gazetteer: Gazetteer, rule: str = "location") -> list[bool]:
    centres: dict[str, list[np.ndarray]] = {}
    for place in unlisted_places(corpus, gazetteer, rule):
        for name in (place.name, *place.variants):
            centres.setdefault(fold(name), []).append(place.centre)
    return [
        any(
            np.linalg.norm(centre - cartesian(truth.latitude, truth.longitude)) < REPORTED_WITHIN_KM
            for centre in centres.get(fold(truth.name), [])
        )
        for truth in truths(corpus)
    ]


def screening() -> None:
    results = {}
    for corpus in LARGER:
        whole, removed = entries(corpus), {fold(truth.name) for truth in truths(corpus)}
        without = Gazetteer([entry for entry in whole if fold(entry.name) not in removed])
        results[corpus] = np.array(
            [reported(corpus, without), reported(corpus, without, "spelling"), reported(corpus, Gazetteer(whole))]
        )
    results["pooled"] = np.hstack(list(results.values()))
    header = ["", "reported once removed", "the same, by the paper's rule", "reported though listed"]
    print_table(
        header, [[name, *(f"{share:.1%}" for share in shares.mean(axis=1))] for name, shares in results.items()]
    )


if __name__ == "__main__":
    locating()
    screening()
