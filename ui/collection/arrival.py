"""Brings the outputs of the start dialog's run into the open project."""

from ...core.review.files.result_file import SavedResult
from ...core.review.log import DecisionLog
from .first_run import SPECIMENS, TABLES, FirstRun
from .kept import Kept
from .layers import show_specimens


def arrived(run: FirstRun, before: Kept) -> Kept:
    """What the project is now to remember. The queues that were not run again stay."""
    folder, results = run.folder, [SavedResult(path) for path in run.results.values()]
    log = DecisionLog(run.decisions)
    for result in results:
        log.work_on(result)
    log.append([])  # So a report can say what is left before anything is decided.
    show_specimens(folder.name, folder.table(SPECIMENS))
    earlier = before if before.folder == folder else Kept()
    job = "georeferencelocalities"
    is_same_file = earlier.chosen.get("INPUT") == run.chosen["INPUT"]
    table = folder.table(TABLES[job][1]) if job in run.results else is_same_file and earlier.table
    return Kept(
        folder.name,
        str(folder.path),
        results=earlier.results | {one.kind: str(one.path) for one in results},
        chosen=run.chosen,
        table=table or folder.table(SPECIMENS),
        queue=results[0].kind,
    )
