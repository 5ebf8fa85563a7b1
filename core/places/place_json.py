"""The paper's place JSON (its Listing 1), where directions are inverted: from the specimen to the place."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import RelatumError
from ..language.compass import POINTS
from ..language.lexicon import english
from ..language.mentions import Mention
from ..language.parser.cues import parse
from ..progress import Progress
from ..tables.coordinates import parse_number
from ..tables.marks import RESTS_ON_WITHHELD
from ..tables.table import Row, Table, cell_text, written_text
from .inversion import inverse_bearing
from .locate.published import constraints
from .places import Place, Places

_WORDS = {"N": "north", "E": "east", "S": "south", "W": "west"}
_HEADER = ("recordID", "name", "relation", "bearing", "distanceKm", "decimalLatitude", "decimalLongitude",
           "informationWithheld")  # fmt: skip


def write_place_json(
    path: Path, places: Places | Sequence[Place], progress: Progress, truths: Sequence[tuple[object, object]] = ()
) -> None:
    """`place_name_coordinates` is the paper's ground truth. It is empty for unlisted places, which have none."""
    entries = [
        {
            "place_name": place.name,
            "place_name_coordinates": {"latitude": str(latitude), "longitude": str(longitude)},
            "relations": [_relation(place.mentions[index]) for index in indices],
        }
        for place, (latitude, longitude) in zip(
            progress.watch(places, every=64), truths or [("", "")] * len(places), strict=True
        )
        if (indices := constraints(place.mentions).indices)
    ]
    with path.open("w", encoding="utf-8") as file:
        file.writelines(
            progress.watch(json.JSONEncoder(indent=1, ensure_ascii=False).iterencode({"place_data": entries}))
        )


def _relation(mention: Mention) -> dict[str, str]:
    reading = mention.reading
    relation = "near" if reading.relation == "distance" else reading.relation
    if reading.bearing is not None and relation != "side":
        bearing = inverse_bearing(reading.bearing)
        is_point = bearing % 22.5 == 0
        relation = "-".join(_WORDS[letter] for letter in POINTS[int(bearing / 22.5)]) if is_point else f"{bearing:.4f}°"
    return {
        "relation": relation,
        "distance": f"{reading.distance_km:.6g}km" if reading.distance_km else "",
        "latitude": str(mention.specimen.latitude),
        "longitude": str(mention.specimen.longitude),
    } | ({"informationWithheld": RESTS_ON_WITHHELD} if mention.specimen.withheld else {})


def read_place_json(path: Path) -> Table:
    """As a table of mentions."""
    try:
        rows = list(_rows(json.loads(path.read_bytes())["place_data"]))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise RelatumError(
            f"{path.name} is not place JSON: it needs place_data, a list with place_name and relations ({error})."
        ) from error
    return Table(
        path.name, _HEADER, [row._replace(cells=list(map(written_text, row.cells))) for row in rows], len(rows)
    )


def _rows(places: list[dict[str, Any]]) -> Iterator[Row]:
    number = 0
    for place in places:
        for relation in place["relations"]:
            number += 1
            word, stated = cell_text(relation["relation"]), cell_text(relation.get("distance"))
            heading = next(
                (
                    cue.bearing
                    for cue in parse(f"{word.replace('_', ' ')} of", english()).cues
                    if cue.relation == "direction"
                ),
                None,
            )
            distance = parse_number(stated) or next(
                (cue.distance_km for cue in parse(f"{stated} from", english()).cues), None
            )
            direction = (word, None) if heading is None else ("", inverse_bearing(heading))
            cells = [
                f"relation {number}",
                place["place_name"],
                *direction,
                distance,
                relation["latitude"],
                relation["longitude"],
                relation.get("informationWithheld"),
            ]
            yield Row(number, cells, fault="unreadable distance" if stated and distance is None else "")
