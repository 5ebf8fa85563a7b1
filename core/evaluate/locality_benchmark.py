"""Holds out georeferenced rows and scores georeferencers on them, in the second paper's experiments."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..errors import RelatumError
from ..geodesy import distance_km
from ..geography.index import Gazetteer
from ..language.area_names import area_key
from ..language.choosing import choose_languages
from ..language.parser.cues import parse
from ..language.parser.measures import AMOUNT_PATTERN
from ..language.parser.word_classes import InCue
from ..progress import Progress
from ..records.answers import Georeferencer
from ..records.learn.descriptions import Descriptions, read_all
from ..records.learn.knowledge import Knowledge
from ..records.results import GEOREFERENCED, REFUSED, Georeference
from ..settings import AUTO_LANGUAGE
from ..specimens.options import ReadOptions
from ..specimens.whole import WholeTable, read_whole
from ..tables.columns import find_columns
from ..tables.record_set import Records, Specimen, Texts
from ..tables.table import Table
from .scores import Errors

HELD_OUT = "held-out rows"
MIN_RECORDS = 20
_LENGTHS = (0, 30, 60, 90, 120)
_TRAINING_SHARES = (0.0, 0.1, 0.3)
_MOST_REGIONS = 4
_DISTANCE = InCue.pattern(
    f"OPEN? {AMOUNT_PATTERN} [DASH FILLER]? [MANNER ROAD]* UNIT (?:AND AN? FRACTION_WORD | CLOSE)?"
)


class Case(NamedTuple):
    experiment: str
    label: str
    training: Sequence[Specimen]
    test: Sequence[Specimen]


@dataclass(frozen=True)
class Score:
    experiment: str
    label: str
    method: str
    errors: Errors
    test: Sequence[Specimen]


def evidence_and_splits(table: WholeTable) -> tuple[list[Specimen], dict[Specimen, str]]:
    """The records that can be learned from and tested on, and the split that the table states for each."""
    records = list(table.records.take(table.is_evidence))
    splits = table.cells.texts(find_columns(table.cells.header, {"split": ("split",)}).get("split"))
    return records, dict(zip(records, splits.changed(str.lower).take(table.is_evidence).tolist(), strict=True))


def hold_out(records: Sequence[Specimen], splits: Mapping[Specimen, str], seed: int, most: int) -> Case:
    """By the table's own split where it has one, or else 70/15/15. No description is on both sides."""
    if len(records) < MIN_RECORDS:
        raise RelatumError(f"Evaluation needs {MIN_RECORDS} georeferenced records, and there are {len(records)}.")
    if not {"train", "test"} <= set(splits.values()):
        splits = {
            record: "train" if share < 0.7 else "test" if share >= 0.85 else ""
            for record, share in _shares(records, seed).items()
        }
    training, test = ([record for record in records if splits.get(record) == name] for name in ("train", "test"))
    return Case(HELD_OUT, "all", training, _at_most(test, most, seed))


def _shares(records: Sequence[Specimen], seed: int) -> dict[Specimen, float]:
    """A random number from 0 to 1 for each record, the same for records with one description."""
    texts = sorted({record.description.casefold() for record in records})
    random.Random(seed).shuffle(texts)  # nosec B311
    share = {text: position / len(texts) for position, text in enumerate(texts)}
    return {record: share[record.description.casefold()] for record in records}


def _at_most(records: Sequence[Specimen], most: int, seed: int) -> Sequence[Specimen]:
    return random.Random(seed).sample(list(records), most) if len(records) > most else records  # nosec B311


def experiment_cases(
    name: str, main: Case, records: Sequence[Specimen], folds: int, seed: int, most: int
) -> Iterator[Case]:
    if name == "training size":
        for share in _TRAINING_SHARES:
            count = round(share * len(main.training))
            yield Case(name, f"{count:,} records", _at_most(main.training, count, seed), main.test)
    elif name == "distances removed":
        pairs = [
            (record, text)
            for record in main.test
            if (text := without_distances(record.description)) != record.description
        ]
        yield Case(name, "as written", main.training, [record for record, _ in pairs])
        yield Case(
            name, "without distances", main.training, [replace(record, description=text) for record, text in pairs]
        )
    elif name == "folds":
        shares = _shares(records, seed)
        for fold in range(folds):
            inside, outside = (
                [one for one in records if (int(shares[one] * folds) == fold) == side] for side in (True, False)
            )
            yield Case(name, f"fold {fold + 1}", outside, _at_most(inside, most, seed))
    elif name == "regions":
        regions = Counter(area_key(record.state) for record in main.test if record.state)
        for region, _ in regions.most_common(_MOST_REGIONS):
            test = [record for record in main.test if area_key(record.state) == region]
            yield Case(name, f"{test[0].state}, trained on all", main.training, test)
            yield Case(
                name,
                f"{test[0].state}, trained elsewhere",
                [one for one in main.training if area_key(one.state) != region],
                test,
            )


def without_distances(description: str) -> str:
    """ "30 miles S of Auckland" becomes "S of Auckland"."""
    parsed = parse(description, *choose_languages([description]).languages)
    cuts = [
        match.span()
        for cue in parsed.cues
        if cue.distance_km
        for match in _DISTANCE.finditer(parsed.classes, cue.first, cue.end)
    ]
    for first, end in reversed(cuts):
        description = description[: parsed.tokens.starts[first]] + description[parsed.tokens.ends[end - 1] :].lstrip()
    return description


def read_cases(
    cases: Sequence[Case], gazetteer: Gazetteer, progress: Progress, language: str = AUTO_LANGUAGE
) -> Descriptions:
    """All the cases' descriptions, read together."""
    records = [record for case in cases for record in progress.watch(chain(case.training, case.test))]
    texts, countries = Texts.of(one.description for one in records), Texts.of(one.country for one in records)
    return read_all([texts], gazetteer, progress, countries, language)


def run_cases(
    cases: Sequence[Case],
    methods: Sequence[str],
    learn: Callable[[Records], Knowledge],
    make: Callable[[str, Knowledge], Georeferencer],
    progress: Progress,
) -> list[Score]:
    scores: list[list[Score]] = [[] for _ in cases]
    # The cases with the first one's training go first, so that it is learned once and need not be kept.
    order = sorted(
        (at for at, case in enumerate(cases) if case.test), key=lambda at: cases[at].training is not cases[0].training
    )
    learned_from = None
    for at, part in progress.shares(order):
        case = cases[at]
        if case.training is not learned_from:
            learned_from, knowledge = case.training, learn(part.wait_for(partial(Records.of, case.training)))
        test, unknown = Records.of(case.test), np.full(len(case.test), np.nan)
        hidden = replace(test, latitude=unknown, longitude=unknown, uncertainty_m=unknown)
        for method, share in part.shares(methods):
            found = make(method, knowledge).georeference(hidden, share)
            km = distance_km(found.latitude, found.longitude, test.latitude, test.longitude)
            errors = Errors(np.nan_to_num(km, nan=np.inf), found.radius_km)
            scores[at].append(Score(case.experiment, case.label, method, errors, case.test))
    return [score for own in scores for score in own]


def by_length(score: Score) -> Iterator[Score]:
    groups = np.searchsorted(_LENGTHS, [len(record.description) for record in score.test], side="right") - 1
    for group in np.unique(groups):
        label = (
            f"{_LENGTHS[group]} to {_LENGTHS[group + 1] - 1}"
            if group + 1 < len(_LENGTHS)
            else f"{_LENGTHS[-1]} or more"
        )
        test = [record for record, own in zip(score.test, groups, strict=True) if own == group]
        yield Score(
            "description length", f"{label} characters", score.method, score.errors.where(groups == group), test
        )


def score_predictions(table: Table, main: Case, records: Sequence[Specimen]) -> Score:
    """Another tool's table, joined by record ID.

    It is scored on the held-out rows if it covers most, or else on its own.
    """
    predictions = read_whole(table, ReadOptions(use_withheld=True), needs_text=False, needs_position=True, also_kept=())
    answers: dict[str, Georeference] = {}
    for predicted, unplaced in zip(predictions.records, predictions.unplaced.tolist(), strict=True):
        radius = predicted.uncertainty_m and predicted.uncertainty_m / 1000
        answer = Georeference(GEOREFERENCED, "", predicted.latitude, predicted.longitude, radius)
        answers.setdefault(predicted.record_id, Georeference(REFUSED, "") if unplaced else answer)
    covers_test = sum(record.record_id in answers for record in main.test) > len(main.test) / 2
    test = main.test if covers_test else [record for record in records if record.record_id in answers]
    if not test:
        raise RelatumError(f"No record ID in {table.name} is in the specimen table. Both need an occurrenceID column.")
    found = [answers.get(record.record_id, Georeference(REFUSED, "")) for record in test]
    return Score(HELD_OUT, "all" if covers_test else "its own rows", table.name, Errors.between(found, test), test)
