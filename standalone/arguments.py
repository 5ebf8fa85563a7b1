"""The command's arguments. The engine is not imported, so that help comes at once."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from ..core.settings import (
    AUTO_LANGUAGE,
    CHECK_THRESHOLD,
    EXPORT_PROFILES,
    EXPORTED_ROWS,
    NAMESAKE_GAP_KM,
    OFFLINE_GEOREFERENCERS,
    OFFLINE_METHODS,
    PUBLIC_DEGREES,
    SCREENING_RULES,
    ScreenSettings,
    language_choices,
)
from ..core.version import AGENT

_MOST_WORKERS = 256
_DEFAULT = " (default: %(default)s)"


def parser() -> ArgumentParser:
    command = ArgumentParser(
        prog="relatum", description="Finds unlisted places, georeferences specimens, and checks their coordinates."
    )
    command.add_argument("--version", action="version", version=AGENT)
    jobs = command.add_subparsers(dest="job", required=True)
    for name, summary, add_own in (
        ("find-places", "Find and locate the places that labels cite and gazetteers lack.", _place_arguments),
        ("georeference", "Give coordinates to the rows that have none.", _record_arguments),
        ("check", "Flag coordinates that disagree with their own description.", _check_arguments),
        ("export", "Write your own columns back out, with the estimates and decisions in them.", _export_arguments),
    ):
        job = jobs.add_parser(name, help=summary, description=summary)
        _shared_arguments(job)
        add_own(job)
    return command


def _shared_arguments(job: ArgumentParser) -> None:
    add = job.add_argument
    add("specimens", type=Path, metavar="SPECIMENS", help="a file, or a folder of CSV or Parquet files")
    add("--output", type=Path, required=True, metavar="FILE", help="the result, as .csv or .gpkg")
    add("--overwrite", action="store_true", help="replace outputs that exist; an input is never replaced")
    add("--decisions", type=Path, metavar="FILE", help="apply what reviewers have decided; the file is only read")
    add("--collection", default="", metavar="NAME", help="tables with one name share their decisions")
    add("--quiet", action="store_true", help="show only warnings and errors")
    add = job.add_argument_group("reading").add_argument
    help_ = "a column that is not recognised by its name, such as locality=Site; may be repeated"
    add("--column", type=_role_and_header, action="append", default=[], metavar="ROLE=HEADER", help=help_)
    add("--crs", default="", help="of the coordinate columns, for rows that do not state their own (default: WGS 84)")
    add("--sensitive", type=Path, metavar="FILE", help="a list of taxa whose records count as withheld")


def _evidence_arguments(job: ArgumentParser) -> None:
    """For the three jobs that weigh evidence."""
    add = job.add_argument_group("evidence").add_argument
    add("--gazetteer", type=Path, action="append", default=[], metavar="FILE", help="known places; may be repeated")
    add("--gazetteer-name-column", default="", metavar="HEADER", help="used in each gazetteer that has it")
    add("--language", choices=language_choices(), default=AUTO_LANGUAGE, help="of the descriptions" + _DEFAULT)
    add("--use-withheld", action="store_true", help="use withheld and generalised records, which may expose a site")
    add("--model", type=Path, metavar="FILE", help="a fitted model, in the place of the shipped one")
    add("--skipped", type=Path, metavar="FILE", help="write the rows that were not used, with the reasons")
    add("--result", type=Path, metavar="FILE", help="write a .gpkg that the review dock can open")
    add = job.add_argument_group("maps").add_argument
    for flag, help_ in (
        ("--roads", "lines with names or route numbers"),
        ("--waterways", "named rivers and streams"),
        ("--areas", "named polygons: countries, states, counties, parks, lakes and islands"),
    ):
        add(flag, action="append", default=[], metavar="FILE", help=f"{help_}; may be repeated")
    add("--dem", type=Path, metavar="FILE", help="a raster of heights in metres")
    add = job.add_mutually_exclusive_group().add_argument
    add("--workers", type=_count, metavar="N", help="divide a large collection among this many processes")
    add("--scheduler", metavar="ADDRESS", help="divide it among the workers of this Dask cluster")


def _check_arguments(job: ArgumentParser) -> None:
    _evidence_arguments(job)
    add = job.add_argument_group("checking").add_argument
    add("--threshold", type=float, default=CHECK_THRESHOLD, metavar="N", help="the least suspicion to flag" + _DEFAULT)
    add("--lines", type=Path, metavar="FILE", help="write a line from each flagged position to the proposed one")


def _export_arguments(job: ArgumentParser) -> None:
    add = job.add_argument_group("exporting").add_argument
    add("--rows", choices=EXPORTED_ROWS, default=EXPORTED_ROWS[0], help="which rows to write" + _DEFAULT)
    help_ = "your whole table, or a file to upload"
    add("--profile", choices=EXPORT_PROFILES, default=EXPORT_PROFILES[0], help=help_ + _DEFAULT)
    help_ = "for a public copy with --sensitive: degrees to round to, where the list gives none"
    add("--precision", type=float, default=PUBLIC_DEGREES, metavar="N", help=help_ + _DEFAULT)


def _place_arguments(job: ArgumentParser) -> None:
    _evidence_arguments(job)
    defaults = ScreenSettings()
    add = job.add_argument_group("finding places").add_argument
    add("--method", choices=OFFLINE_METHODS, default=OFFLINE_METHODS[0], help="how places are located" + _DEFAULT)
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
    _evidence_arguments(job)
    add = job.add_argument_group("georeferencing").add_argument
    add("--reference", type=Path, metavar="FILE", help="more georeferenced records to learn from; a file or folder")
    add("--method", choices=OFFLINE_GEOREFERENCERS, default="ranked", help="how rows are placed" + _DEFAULT)
    add("--radius", choices=("calibrated", "calculator"), default="calibrated", help="the uncertainty" + _DEFAULT)
    add("--no-propose", action="store_true", help="propose nothing for rows that have coordinates, which is faster")
    add("--cultivated", action="store_true", help="georeference cultivated and captive records too")
    add("--county-level", action="store_true", help="give its whole county to a row that cannot be placed more closely")


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= _MOST_WORKERS:
        raise ArgumentTypeError(f"'{text}' is not a number from 1 to {_MOST_WORKERS}")
    return int(text)


def _role_and_header(text: str) -> tuple[str, str]:
    role, _, header = text.partition("=")
    if not role or not header:
        raise ArgumentTypeError(f"'{text}' is not ROLE=HEADER")
    return role, header
