"""Refits resources/relation-model.json on all the corpora."""

from functools import cache

from relatum.core.evaluate.fitting import fit_relation_model
from relatum.core.evaluate.pseudo_places import PseudoPlace, pseudo_places_in
from relatum.core.geography.index import Gazetteer
from relatum.core.places.locate.relation_model import RelationModel
from relatum.core.progress import SILENT
from relatum.core.resources import RESOURCES
from relatum.core.settings import NAMESAKE_GAP_KM
from relatum.core.tables.record_set import Records

from corpora import LARGER, region_of, specimens
from corpus_maps import sources_of

CORPORA = (*LARGER, "kansas", "california-full")
CREDIT = (
    "Specimens from iDigBio, GBIF, the Consortium of California Herbaria, BELS, Manaaki Whenua and CONABIO; gazetteers "
    "from GNIS, NZGB, GeoNames, INEGI and OpenStreetMap's contributors"
)


@cache
def _known_places(corpus: str) -> list[PseudoPlace]:
    gazetteer = Gazetteer(sources_of(corpus, kinds=()).entries)
    return pseudo_places_in(Records.of(specimens(corpus)), gazetteer, "", NAMESAKE_GAP_KM, SILENT)


@cache
def fit_without(region: str = "") -> RelationModel:
    corpora = [corpus for corpus in CORPORA if region_of(corpus) != region]
    return fit_relation_model([place for corpus in corpora for place in _known_places(corpus)], None, CREDIT)


if __name__ == "__main__":
    fit_without().save(RESOURCES / "relation-model.json")
