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

from corpora import ALL, entries, specimens

CREDIT = (
    "Specimens from iDigBio, GBIF, BELS, Manaaki Whenua and CONABIO; gazetteers from GNIS, NZGB, GeoNames and INEGI"
)


@cache
def _known_places(corpus: str) -> list[PseudoPlace]:
    return pseudo_places_in(Records.of(specimens(corpus)), Gazetteer(entries(corpus)), "", NAMESAKE_GAP_KM, SILENT)


def fit_without(left_out: str = "") -> RelationModel:
    # Yosemite lies in California and shares its gazetteer, so the two are left out together.
    corpora = [corpus for corpus in ALL if corpus != left_out and (corpus, left_out) != ("yosemite", "california")]
    return fit_relation_model([place for corpus in corpora for place in _known_places(corpus)], None, CREDIT)


if __name__ == "__main__":
    fit_without().save(RESOURCES / "relation-model.json")
