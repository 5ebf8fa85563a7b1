"""The main job and its steps: extract, screen, locate."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..gazetteer.entries import Entry, read_entries
from ..gazetteer.index import Gazetteer
from ..locate.grouping import group_places
from ..locate.places import Locator, Place
from ..progress import Progress
from ..records.exclusions import WITHHELD
from ..records.record_set import Records
from ..records.specimens import ReadOptions, Specimen
from ..records.table import SkippedRow, Table
from ..screen.confidence import priority
from ..screen.nominatim import Nominatim
from ..screen.online import screen_online
from ..screen.screening import count_mentions, screen
from ..screen.verdicts import NOT_CHECKED, OUTCOMES, UNLISTED, Candidate
from ..settings import ScreenSettings
from ..text.grammar_recogniser import GrammarRecogniser
from ..text.mentions import Mention, extract_mentions
from ..text.spacy_recogniser import SpacyRecogniser
from .place_tables import Located
from .read_mentions import MentionTable

NO_GAZETTEER = "No gazetteer was given, so every name counts as unlisted. 'Download a gazetteer' fetches one."


def read_gazetteers(
    tables: Sequence[Table], name_column: str, options: ReadOptions, progress: Progress, more: Sequence[Entry] = ()
) -> tuple[Gazetteer, list[SkippedRow]]:
    """Joins the tables and `more` into one. Places that rest on withheld records are left out, as the records are."""
    entries, skipped = [], []
    for table, part in progress.part(0, 0.6).shares(tables):
        good, bad = read_entries(table, name_column, part)
        skipped += bad
        for entry in good:
            entry.withheld = options.is_protected(entry)
            if entry.withheld and not options.use_withheld:
                skipped.append(SkippedRow(table.name, None, entry.source_id, WITHHELD, "", withheld=True))
            else:
                entries.append(entry)
    return Gazetteer([*entries, *more], progress.part(0.6, 1)), skipped


def extract(
    specimens: Sequence[Specimen], gazetteer: Gazetteer, spacy_pipeline: str, progress: Progress
) -> list[Mention]:
    recogniser = SpacyRecogniser(spacy_pipeline) if spacy_pipeline else GrammarRecogniser(gazetteer.by_key)
    mentions = list(extract_mentions(Records.of(specimens), recogniser, progress))
    progress.inform(describe_mentions(len(mentions), len(specimens)))
    return mentions


def describe_mentions(mentions: int, records: int) -> str:
    return f"Found {mentions:,} mentions of places in {records:,} records."


def screen_mentions(
    mentions: Sequence[Mention],
    gazetteer: Gazetteer,
    gap_km: float,
    settings: ScreenSettings,
    progress: Progress,
    nominatim: Nominatim | None = None,
) -> list[Candidate]:
    if not len(gazetteer) and nominatim is None:
        progress.warn(NO_GAZETTEER)
    online, progress = (progress.part(0.2, 1), progress.part(0, 0.2) if nominatim else progress)
    places = group_places(mentions, gap_km, progress.part(0, 0.6))
    candidates = screen(places, gazetteer, settings, progress.part(0.6, 1))
    if nominatim is not None:
        candidates = screen_online(candidates, nominatim, settings, online)
    progress.inform(describe_outcomes(Counter(candidate.verdict.outcome for candidate in progress.watch(candidates))))
    return candidates


def describe_outcomes(counts: Counter[str]) -> str:
    shown = [outcome for outcome in OUTCOMES if outcome != NOT_CHECKED or counts[outcome]]
    return f"Of {counts.total():,} names: {', '.join(f'{counts[outcome]:,} {outcome}' for outcome in shown)}."


def candidates_in(table: MentionTable, gap_km: float, progress: Progress) -> list[Candidate]:
    """The places of a table of mentions, with the verdicts that it records.

    A name never screened counts as unlisted.
    """
    places = group_places(table.mentions, gap_km, progress.part(0, 0.8))
    recorded = [_recorded(place, table) for place in progress.part(0.8, 0.9).track(places)]
    others = [place for place, known in zip(places, recorded, strict=True) if not known]
    counts = count_mentions(places, progress) if others else {}
    unscreened = iter(screen(others, Gazetteer(), ScreenSettings(min_confidence=0), progress.part(0.9, 1), counts))
    return [known or next(unscreened) for known in recorded]


def _recorded(place: Place, table: MentionTable) -> Candidate | None:
    """With the commonest outcome, since a person may have edited some rows."""
    rows = [row for mention in place.mentions if (row := table.screening.get(mention))]
    outcomes = [verdict.outcome for verdict, _ in rows]
    return Candidate(place, *rows[outcomes.index(max(dict.fromkeys(outcomes), key=outcomes.count))]) if rows else None


def locate(candidates: Iterable[Candidate], locator: Locator, progress: Progress) -> list[Located]:
    """The unlisted places, with those most worth a review first."""
    unlisted = list(filter(is_to_locate, progress.watch(candidates)))
    ranks = [review_order(candidate) for candidate in progress.watch(unlisted)]
    unlisted = [unlisted[at] for at in sorted(range(len(ranks)), key=ranks.__getitem__)]
    estimates = locator.locate([candidate.place for candidate in unlisted], progress)
    for candidate, estimate in zip(progress.watch(unlisted), estimates, strict=True):
        if candidate.verdict.outcome == NOT_CHECKED:
            estimate.remarks = f"{estimate.remarks} Not checked in Nominatim, which may list it.".strip()
    found = sum(estimate.latitude is not None for estimate in estimates)
    progress.inform(describe_located(found, len(unlisted), locator))
    return [Located(*pair, locator) for pair in zip(progress.watch(unlisted), estimates, strict=True)]


def is_to_locate(candidate: Candidate) -> bool:
    return candidate.verdict.outcome in (UNLISTED, NOT_CHECKED)


def review_order(candidate: Candidate) -> tuple[float, str]:
    return -priority(candidate.place, candidate.confidence), candidate.place.place_id


def describe_located(found: int, places: int, locator: Locator) -> str:
    return f"Located {found:,} of {places:,} places by the {locator.method} method."
