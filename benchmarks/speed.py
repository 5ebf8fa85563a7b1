"""Speed and memory, as ratios within one run. With no names it runs the parts release, scaling and accuracy."""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import accuracy
import against_published
import against_release
import every_algorithm
import extremes
import scaling
import waiting
import with_maps
from workloads import MILLION, SIZES, Workload

BY_DEFAULT = {"release": against_release.compare, "scaling": scaling.tenfold_and_workers, "accuracy": accuracy.tables}
ONCE = BY_DEFAULT | {
    "maps": with_maps.compare,
    "review": with_maps.reviewing,
    "memory": scaling.million,
    "published": against_published.compare,
    "loading": waiting.loading,
    "extremes": extremes.extremes,
}
BY_SIZE = {
    "algorithms": every_algorithm.through_qgis_process,
    "interfaces": every_algorithm.without_qgis,
    "dock": waiting.dock,
    "cancel": waiting.cancelling,
}


def main() -> None:
    parser = ArgumentParser("./dev bench", description=__doc__)
    help_ = f"parts ({', '.join(ONCE | BY_SIZE)}); and for the last four, sizes ({', '.join(SIZES)})"
    parser.add_argument("names", nargs="*", help=help_)
    names = parser.parse_args().names
    if unknown := set(names) - {*ONCE, *BY_SIZE, *SIZES}:
        parser.error(f"{unknown.pop()} is neither a part nor a size")
    parts = [name for name in ONCE | BY_SIZE if name in names] or list(BY_DEFAULT)
    sizes = [size for size in SIZES if size in names] or [size for size in SIZES if size != MILLION]
    with TemporaryDirectory() as folder:
        for part in parts:
            if part in ONCE:
                ONCE[part](Path(folder))
            else:
                BY_SIZE[part]([Workload.shared(size, Path(folder)) for size in sizes])


if __name__ == "__main__":
    main()
