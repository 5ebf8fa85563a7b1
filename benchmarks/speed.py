"""Speed and memory. With no names it runs every part on every size, which takes hours because of the million."""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import against_published
import cluster
import every_algorithm
import extremes
import waiting
from workloads import MILLION, SIZES, Workload

ONCE = {
    "published": against_published.compare,
    "loading": waiting.loading,
    "extremes": extremes.extremes,
    "cluster": cluster.scaling,
}
BY_SIZE = {
    "algorithms": every_algorithm.through_qgis_process,
    "interfaces": every_algorithm.without_qgis,
    "dock": waiting.dock,
    "cancel": waiting.cancelling,
}


def main() -> None:
    parts = [*ONCE, *BY_SIZE, "scaling"]
    parser = ArgumentParser("./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"parts ({', '.join(parts)}) and sizes ({', '.join(SIZES)})")
    names = parser.parse_args().names
    if unknown := set(names) - {*parts, *SIZES}:
        parser.error(f"{unknown.pop()} is neither a part nor a size")
    parts, sizes = ([name for name in known if name in names] or known for known in (parts, SIZES))
    with TemporaryDirectory() as folder:
        workloads = [Workload(size, Path(folder, size)) for size in sizes]
        for part in filter(ONCE.__contains__, parts):
            Path(folder, part).mkdir()
            ONCE[part](Path(folder, part))
        for group in ([one for one in workloads if (one.size == MILLION) == is_last] for is_last in (False, True)):
            for part in filter(BY_SIZE.__contains__, parts if group else ()):
                BY_SIZE[part](group)
        if "scaling" in parts:
            extremes.scaling(Path(folder))


if __name__ == "__main__":
    main()
