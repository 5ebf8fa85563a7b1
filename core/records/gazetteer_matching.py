"""The paper's baseline (Appendix B): look up every name, cluster the hits with DBSCAN, average the largest cluster."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..geodesy import from_cartesian
from ..progress import Progress
from ..tables.marks import marks_of
from ..tables.record_set import Keys, Records, Specimen
from .answers import Answers
from .learn.knowledge import Knowledge
from .results import CLUSTER_KM, GEOREFERENCED, REFUSED, Georeference

PAPER = (
    "Georeferencing complex relative locality descriptions with large language models "
    "(doi:10.1080/13658816.2026.2613291)"
)


@dataclass(frozen=True)
class GazetteerMatcher:
    method: ClassVar[str] = "gazetteer"
    protocol: ClassVar[str] = f"Gazetteer matching of {PAPER}, as implemented in Relatum"

    knowledge: Knowledge
    cluster_km: float = CLUSTER_KM

    def georeference(self, records: Records, progress: Progress, own_rows: Keys | None = None) -> Answers:
        self.knowledge.map_areas(progress.part(0, 0.1))
        descriptions = self.knowledge.descriptions.numbers(records.description).tolist()
        asked = zip(progress.part(0.1, 1).track(records, every=32), descriptions, strict=True)
        return Answers.of([self._match(record, description) for record, description in asked])

    def _match(self, record: Specimen, description: int) -> Georeference:
        gazetteer, states = self.knowledge.gazetteer, self.knowledge.areas.states
        state = states.known_as(record.state)
        descriptions = self.knowledge.descriptions
        cited = descriptions.readings.key.codes[descriptions.by_description.span(description)]
        keys = dict.fromkeys(descriptions.keys[name] for name in cited.tolist())
        hits = [
            index
            for key in keys
            for index in gazetteer.by_key.get(key, ())
            if not state or states.canonical(gazetteer.entries[index].state) in ("", state)
            if self.knowledge.serves(gazetteer.entries[index], record)
        ]
        if not hits:
            return Georeference(REFUSED, "No name in the description is in the gazetteers.")
        points = gazetteer.points[hits]
        # With one point enough for a cluster, DBSCAN's clusters are the connected groups of neighbours.
        tree = KDTree(points)
        neighbours = tree.sparse_distance_matrix(tree, self.cluster_km, output_type="coo_matrix")
        neighbours.data[:] = 1
        labels = connected_components(neighbours, directed=False)[1]
        chosen = labels == np.bincount(labels).argmax()
        entries = [gazetteer.entries[index] for index in np.array(hits)[chosen]]
        latitude, longitude = from_cartesian(points[chosen].mean(axis=0))
        names = "; ".join(dict.fromkeys(entry.name for entry in entries))
        account = f"The mean of: {names}. This method ignores offsets and gives no uncertainty."
        return Georeference(
            GEOREFERENCED,
            account,
            float(latitude),
            float(longitude),
            sources=sorted({entry.source for entry in entries}),
            marks=marks_of(entries),
        )
