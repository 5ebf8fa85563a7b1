"""The `relatum` command: arguments in, one call of the API, files out."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..core.errors import RelatumError
from ..core.progress import Progress
from .arguments import parser

_EXTRA_WITH = {"pyarrow": "parquet", "dask": "cluster", "distributed": "cluster"}
_INTERRUPTED = 130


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
    targets = _targets(arguments)
    with _client(arguments.scheduler) as client:
        with _progress_bar(arguments.job, arguments.quiet) as progress:
            result = _call(arguments, progress, client)
        with _progress_bar("writing", arguments.quiet) as progress:
            for table, path in progress.track(list(targets.items()), every=1):
                getattr(result, table).write(path, arguments.overwrite)
                progress.inform(f"Wrote {path}.")


def _client(address: str | None) -> AbstractContextManager[Any]:
    if address is None:
        return nullcontext()
    from .cluster.workers import connect

    return connect(address)


def _targets(arguments: Namespace) -> dict[str, Path]:
    """Each table's file, checked before the work begins."""
    from .inputs import existing
    from .results import checked_target

    given = vars(arguments)
    targets = {"places" if arguments.job == "find-places" else "records": arguments.output}
    targets |= {table: given[table] for table in ("regions", "evidence", "lines", "skipped") if given.get(table)}
    inputs = [existing(path) for path in (arguments.specimens, *arguments.gazetteer, given.get("reference")) if path]
    if len({checked_target(path, inputs, arguments.overwrite) for path in targets.values()}) < len(targets):
        raise RelatumError("Two outputs have the same file. Give each its own.")
    return targets


def _call(arguments: Namespace, progress: Progress, client: Any) -> Any:
    from .. import api

    options = api.InputOptions(
        dict(arguments.column),
        arguments.crs,
        arguments.use_withheld,
        arguments.gazetteer_name_column,
        arguments.sensitive,
    )
    inputs = arguments.specimens, arguments.gazetteer
    shared = {"method": arguments.method, "options": options, "progress": progress, "client": client}
    if arguments.job == "georeference":
        settings = api.BatchSettings(not arguments.no_propose, arguments.cultivated, arguments.radius == "calculator")
        return api.georeference(*inputs, reference=arguments.reference, settings=settings, **shared)
    screening = api.ScreenSettings(
        arguments.screening, arguments.threshold, arguments.min_confidence, arguments.min_records
    )
    return api.find_places(
        *inputs, model=arguments.model, screening=screening, namesake_km=arguments.namesake_km, **shared
    )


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
