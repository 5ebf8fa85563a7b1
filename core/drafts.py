"""Makes a file appear whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def written_whole(target: Path) -> Iterator[Path]:
    """Gives a path to write in its place. That is beside the target, so that the rename is one step."""
    with TemporaryDirectory(prefix=".relatum-", dir=target.parent, ignore_cleanup_errors=True) as folder:
        yield (draft := Path(folder, target.name))
        draft.replace(target)
