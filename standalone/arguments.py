"""The command's arguments. The engine is not imported, so that help comes at once."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from ..core.settings import NAMESAKE_GAP_KM, OFFLINE_GEOREFERENCERS, OFFLINE_METHODS, SCREENING_RULES, ScreenSettings
from ..core.version import AGENT

_DEFAULT = " (default: %(default)s)"


def parser() -> ArgumentParser:
    command = ArgumentParser(prog="relatum", description="Finds unlisted places, and georeferences specimens.")
    command.add_argument("--version", action="version", version=AGENT)
    jobs = command.add_subparsers(dest="job", required=True)
    for name, summary, add_own in (
        ("find-places", "Find and locate the places that labels cite and gazetteers lack.", _place_arguments),
        ("georeference", "Give coordinates to the rows that have none.", _record_arguments),
    ):
        job = jobs.add_parser(name, help=summary, description=summary)
        _shared_arguments(job)
        add_own(job)
    return command


def _shared_arguments(job: ArgumentParser) -> None:
    add = job.add_argument
    add("specimens", type=Path, metavar="SPECIMENS", help="a file, or a folder of CSV or Parquet files")
    add("--gazetteer", type=Path, action="append", default=[], metavar="FILE", help="known places; may be repeated")
    add("--output", type=Path, required=True, metavar="FILE", help="the result, as .csv or .gpkg")
    add("--skipped", type=Path, metavar="FILE", help="write the rows that were not used, with the reasons")
    add("--overwrite", action="store_true", help="replace outputs that exist; an input is never replaced")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, whose workers must see the input files")
    add("--quiet", action="store_true", help="show only warnings and errors")
    add = job.add_argument_group("reading").add_argument
    help_ = "a column that is not recognised by its name, such as locality=Site; may be repeated"
    add("--column", type=_role_and_header, action="append", default=[], metavar="ROLE=HEADER", help=help_)
    add("--crs", default="", help="of the coordinate columns, for rows that do not state their own (default: WGS 84)")
    add("--gazetteer-name-column", default="", metavar="HEADER", help="used in each gazetteer that has it")
    add("--use-withheld", action="store_true", help="use withheld and generalised records, which may expose a site")
    add("--sensitive", type=Path, metavar="FILE", help="a list of taxa whose records count as withheld")


def _place_arguments(job: ArgumentParser) -> None:
    defaults = ScreenSettings()
    add = job.add_argument_group("finding places").add_argument
    add("--method", choices=OFFLINE_METHODS, default=OFFLINE_METHODS[0], help="how places are located" + _DEFAULT)
    add("--model", type=Path, metavar="FILE", help="a fitted model for the calibrated method")
    add("--screening", choices=SCREENING_RULES, default=defaults.rule, help="the rule for a match" + _DEFAULT)
    for flag, default, help_ in (
        ("--threshold", defaults.threshold, "the least likeness, in per cent, for the rule by spelling"),
        ("--min-confidence", defaults.min_confidence, "names under it count as doubtful"),
        ("--min-records", defaults.min_records, "names that fewer records cite count as doubtful"),
        ("--namesake-km", NAMESAKE_GAP_KM, "a gap this wide makes one name two places"),
    ):
        add(flag, type=type(default), default=default, metavar="N", help=help_ + _DEFAULT)
    add("--regions", type=Path, metavar="FILE", help="write the likelihood regions, and the footprints of areas")
    add("--evidence", type=Path, metavar="FILE", help="write a line from each specimen to its place")
    add("--lines", type=Path, metavar="FILE", help="write the courses of creeks, roads, valleys and ridges")


def _record_arguments(job: ArgumentParser) -> None:
    add = job.add_argument_group("georeferencing").add_argument
    add("--reference", type=Path, metavar="FILE", help="more georeferenced records to learn from; a file or folder")
    add("--method", choices=OFFLINE_GEOREFERENCERS, default="ranked", help="how rows are placed" + _DEFAULT)
    add("--radius", choices=("calibrated", "calculator"), default="calibrated", help="the uncertainty" + _DEFAULT)
    add("--no-propose", action="store_true", help="propose nothing for rows that have coordinates, which is faster")
    add("--cultivated", action="store_true", help="georeference cultivated and captive records too")


def _role_and_header(text: str) -> tuple[str, str]:
    role, _, header = text.partition("=")
    if not role or not header:
        raise ArgumentTypeError(f"'{text}' is not ROLE=HEADER")
    return role, header
