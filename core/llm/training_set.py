"""The examples that `finetune.py` learns from."""

import json
import random
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..geodesy import wrap_degrees
from ..progress import Progress
from ..tables.record_set import Specimen
from .locality_prompts import tuned_question
from .points import written
from .prompts import Prompts

SPLITS = ("train", "validation", "test")


def distinct_splits(
    splits: Mapping[str, Sequence[Specimen]], seed: int, progress: Progress
) -> dict[str, list[Specimen]]:
    """One record for each description in each region, shuffled. A held-out description is never trained on."""
    kept: dict[str, list[Specimen]] = {}
    held_out: set[str] = set()
    for name in reversed(SPLITS):
        distinct: dict[tuple[str, ...], Specimen] = {}
        for record in progress.watch(splits[name]):
            if (text := record.description.casefold()) not in held_out:
                distinct.setdefault((text, record.county, record.state, record.country), record)
        held_out.update(text for text, *_ in distinct)
        kept[name] = random.Random(seed).sample(list(distinct.values()), len(distinct))  # nosec B311
    return {name: kept[name] for name in SPLITS}


def write_examples(path: Path, records: Iterable[Specimen], prompts: Prompts) -> None:
    with path.open("w", encoding="utf-8") as file:
        for record in records:
            completion = written(record.latitude, float(wrap_degrees(record.longitude)))
            print(json.dumps({"prompt": tuned_question(record, prompts).prompt, "completion": completion}), file=file)
