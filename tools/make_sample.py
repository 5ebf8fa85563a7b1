"""Writes resources/sample: the paper's example records, and seeded simulated ones about invented places."""

import csv
import math
import random

from relatum.core.geodesy import travel
from relatum.core.language.compass import point_name
from relatum.core.resources import RESOURCES

PAPER = "Allan Herbarium (CHR), Manaaki Whenua, as printed in doi:10.4230/LIPIcs.COSIT.2026.8"
SIMULATED = "simulated"
PUBLISHED_RECORDS = [
    ("Banks Peninsula, Brocheries Road near Cabstand", -43.8030, 173.0210),
    ("Banks Peninsula, northeast of Akaroa, north of Cabstand, Summit Road", -43.7949, 173.0210),
    ("Banks Peninsula, south of Cabstand", -43.8093, 173.0172),
    ("Banks Peninsula, Long Bay Road southeast of Cabstand", -43.8039, 173.0259),
    ("Near Fordell at Kauangaroa", -39.93045, 175.2665),
    ("1 km east of Kauangaroa, Whangaehu River", -39.92546, 175.2909),
    ("Whangaehu River catchment west of Kauangaroa", -39.91161, 175.2635),
]
REAL_LISTED = {
    "Akaroa": (-43.80, 172.97),
    "Banks Peninsula": (-43.75, 172.83),
    "Fordell": (-39.96, 175.20),
    "Whangaehu River": (-40.04, 175.10),
}
INVENTED_LISTED = {"Kelby": (-43.722, 172.905), "Dunmow": (-43.715, 173.030)}
INVENTED_UNLISTED = {
    "Harrow Hut": (-43.742, 172.975),
    "Orrin Trig": (-43.768, 173.062),
    "Pellam Homestead": (-43.800, 172.880),
    "Tarrow Saddle": (-43.690, 172.965),
    "Wexcombe": (-43.845, 173.020),
}
CREEK = "Marlow Creek", (-43.752, 172.850)


def simulate(name: str, position: tuple[float, float], chance: random.Random) -> tuple[str, float, float]:
    bearing, km = chance.randrange(8) * 45, chance.choice([0.5, 1, 1.5, 2, 3])
    text, km = chance.choice(
        [
            (f"{km:g} km {point_name(bearing)} of {name}", km),
            (f"{name}, ca. {km:g} km {point_name(bearing)}, tussock slope", km),
            (f"{point_name(bearing)} of {name}", chance.uniform(0.4, 2)),
            (f"near {name}", chance.uniform(0.1, 0.9)),
        ]
    )
    latitude, longitude = travel(*position, chance.gauss(bearing, 12), km * chance.lognormvariate(0, 0.15))
    return text, round(float(latitude), 5), round(float(longitude), 5)


def records() -> list[tuple]:
    chance = random.Random(2026)
    simulated: list[tuple] = [
        simulate(name, position, chance)
        for name, position in (INVENTED_LISTED | INVENTED_UNLISTED).items()
        for _ in range(chance.randint(5, 9))
    ]
    for step in range(7):
        latitude, longitude = travel(*CREEK[1], 70 + 14 * math.sin(step), 0.9 * step)
        simulated.append(
            (
                f"{chance.choice(['along', 'bank of', 'beside'])} {CREEK[0]}",
                round(float(latitude), 5),
                round(float(longitude), 5),
            )
        )
    simulated.append(("1 km N of Harow Hut", -43.7332, 172.9757))  # Misspelt.
    simulated.append(("near Pellam Homestead", -43.700, 172.880))  # A wrong digit.
    unplaced = ["2 km NE of Harrow Hut"] * 3 + ["Wexcombe, 1 km W", "between Kelby and Dunmow", "head of Quillan Gully"]
    simulated += [(text, None, None) for text in unplaced]
    return [(*record, PAPER) for record in PUBLISHED_RECORDS] + [(*record, SIMULATED) for record in simulated]


def write(name: str, header: list[str], rows: list[tuple]) -> None:
    with (RESOURCES / "sample" / name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


if __name__ == "__main__":
    write(
        "specimens.csv",
        ["occurrenceID", "locality", "decimalLatitude", "decimalLongitude", "source"],
        [
            (f"{'simulated' if row[3] == SIMULATED else 'paper'}-{number}", *row)
            for number, row in enumerate(records(), start=1)
        ],
    )
    listed = [(name, *at, "approximate") for name, at in REAL_LISTED.items()]
    write(
        "gazetteer.csv",
        ["name", "latitude", "longitude", "source"],
        listed + [(name, *at, SIMULATED) for name, at in INVENTED_LISTED.items()],
    )
