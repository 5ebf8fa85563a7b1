"""The `relatum` command: arguments in, one call of the API, files out."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from tqdm import tqdm

from ..core.errors import RelatumError
from ..core.progress import Progress
from ..core.settings import AUTO_LANGUAGE
from .arguments import parser

_EXTRA_WITH = {"dask": "cluster", "distributed": "cluster"}
_INTERRUPTED = 130
_INPUTS = ("specimens", "reference", "model", "decisions", "sensitive", "dem")
_MAP_LAYERS = ("roads", "waterways", "areas")
_TABLES = ("regions", "evidence", "lines", "skipped")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    try:
        _run(arguments)
    except KeyboardInterrupt:
        _say("Stopped.")
        return _INTERRUPTED
    except RelatumError as error:
        _say(f"Error: {error}")
    except OSError as error:
        _say(f"Error: A file could not be read or written: {error}")
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        extra = f", which comes with Relatum's extra [{_EXTRA_WITH[package]}]" if package in _EXTRA_WITH else ""
        _say(f"Error: This needs the Python package '{package}'{extra}.")
    else:
        return 0
    return 1


def _run(arguments: Namespace) -> None:
    from .inputs import existing
    from .results import check_targets, write_all

    given = vars(arguments)
    main_table = "places" if arguments.job == "find-places" else "records"
    tables = {main_table: arguments.output} | {name: given[name] for name in _TABLES if given.get(name)}
    review = {"review": given["result"]} if given.get("result") else {}
    maps = [source.partition("|")[0] for name in _MAP_LAYERS for source in given.get(name, ())]
    inputs = [existing(path) for path in (*given.get("gazetteer", ()), *maps, *map(given.get, _INPUTS)) if path]
    check_targets(list(tables.values()), list(review.values()), inputs, arguments.overwrite)  # Before the work begins.

    with _client(arguments) as client:
        with _progress_bar(arguments.job, arguments.quiet) as progress:
            result = _call(arguments, progress, client)
        with _progress_bar("writing", arguments.quiet) as progress:
            outputs = {path: result[name] for name, path in (tables | review).items()}
            write_all(outputs, inputs, arguments.overwrite, progress)
            progress.inform(f"Wrote {', '.join(map(str, outputs))}.")


def _client(arguments: Namespace) -> AbstractContextManager[Any]:
    address, count = vars(arguments).get("scheduler"), vars(arguments).get("workers")
    if address is None and count in (None, 1):
        return nullcontext()
    from .cluster import connect, on_this_machine

    return on_this_machine(count or 1) if address is None else connect(address)


def _call(arguments: Namespace, progress: Progress, client: Any) -> dict[str, Any]:
    """Runs the job, and gives its results by name."""
    from .. import api

    name_column = vars(arguments).get("gazetteer_name_column", "")
    use_withheld = vars(arguments).get("use_withheld", False)
    language = vars(arguments).get("language", AUTO_LANGUAGE)
    options = api.InputOptions(
        dict(arguments.column), arguments.crs, use_withheld, name_column, arguments.sensitive, language
    )
    shared = {
        "decisions": arguments.decisions,
        "collection": arguments.collection,
        "options": options,
        "progress": progress,
    }
    if arguments.job == "export":
        return {
            "records": api.export_records(
                arguments.specimens,
                rows=arguments.rows,
                profile=arguments.profile,
                precision=arguments.precision,
                **shared,
            )
        }

    inputs = arguments.specimens, arguments.gazetteer
    shared |= {"model": arguments.model, "client": client}
    shared |= {name: vars(arguments)[name] for name in (*_MAP_LAYERS, "dem")}
    if arguments.job == "check":
        return vars(api.check_coordinates(*inputs, threshold=arguments.threshold, **shared))
    shared["method"] = arguments.method
    if arguments.job == "georeference":
        settings = api.BatchSettings(
            not arguments.no_propose,
            arguments.cultivated,
            arguments.radius == "calculator",
            county_level=arguments.county_level,
        )
        return vars(api.georeference(*inputs, reference=arguments.reference, settings=settings, **shared))
    screening = api.ScreenSettings(
        arguments.screening, arguments.threshold, arguments.min_confidence, arguments.min_records
    )
    return vars(api.find_places(*inputs, screening=screening, namesake_km=arguments.namesake_km, **shared))


@contextmanager
def _progress_bar(label: str, is_quiet: bool) -> Iterator[Progress]:
    """The bar shows only on a terminal."""
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(desc=label, total=1.0, bar_format=layout, disable=is_quiet or None, miniters=0) as bar:
        progress = Progress(
            lambda share: bar.update(max(min(share, 1.0) - bar.n, 0)),
            inform=(lambda _: None) if is_quiet else _say,
            warn=lambda message: _say(f"Warning: {message}"),
        )
        yield progress
        progress.report(1)


def _say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)
