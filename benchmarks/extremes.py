"""The main job on the largest and most lopsided inputs."""

from pathlib import Path

from corpora import DATA, print_table, rows
from timing import processed
from workloads import write_rows


def extremes(folder: Path) -> None:
    near_kelby = [
        {
            "locality": f"{km} km N of Kelby",
            "lat": f"{-41 + km * 0.009 + n % 997 * 1e-5}",
            "lon": f"{173 + n % 991 * 1e-5}",
        }
        for n in range(50_000)
        for km in [n % 9 + 1]
    ]
    crowded = write_rows(folder / "crowded.csv", [*near_kelby, near_kelby[0] | {"locality": "near Kelby " * 10_000}])
    listed = rows(DATA / "mexico" / "gazetteer.csv")
    copies = (
        {"name": f"{row['name']} {letter * 3}", "lat": row["latitude"], "lon": f"{float(row['longitude']) + 30 * copy}"}
        for copy, letter in enumerate("abcdefgh")
        for row in listed
    )
    cases: dict[str, dict[str, object]] = {
        "one name with 50,000 records, and a 100 kB description": {"INPUT": crowded},
        "mexico against 2.2 million names": {
            "INPUT": DATA / "mexico" / "specimens.csv",
            "GAZETTEERS": write_rows(folder / "names.csv", copies),
        },
    }
    outputs = {"findplaces": ("PLACES", "REGIONS", "EVIDENCE"), "checkcoordinates": ("OUTPUT",)}
    lines = (
        [
            label,
            *(processed(name, inputs | {one: folder / f"{one}.gpkg" for one in own}) for name, own in outputs.items()),
        ]
        for label, inputs in cases.items()
    )
    print_table(["input", *outputs], lines)
