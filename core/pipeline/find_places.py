"""The main job and its steps: extract, screen, locate."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..gazetteer.entries import Entry, read_entries
from ..gazetteer.index import Gazetteer
from ..locate.grouping import group_places
from ..locate.places import Locator, Place
from ..progress import Progress
from ..records.coordinates import parse_number
from ..records.specimens import Specimen
from ..records.table import SkippedRow, Table, cell_text
from ..screen.confidence import priority
from ..screen.nominatim import Nominatim
from ..screen.online import screen_online
from ..screen.screening import screen
from ..screen.verdicts import NOT_CHECKED, OUTCOMES, UNLISTED, Candidate, Verdict
from ..settings import ScreenSettings
from ..text.grammar_recogniser import GrammarRecogniser
from ..text.mentions import Mention, extract_mentions
from ..text.spacy_recogniser import SpacyRecogniser
from .mention_tables import MentionTable
from .place_tables import Located

NO_GAZETTEER = "No gazetteer was given, so every name counts as unlisted. 'Download a gazetteer' fetches one."


def read_gazetteers(
    tables: Sequence[Table], name_column: str, progress: Progress
) -> tuple[Gazetteer, list[SkippedRow]]:
    entries, skipped = [], []
    for table, part in progress.part(0, 0.6).shares(tables):
        good, bad = read_entries(table, name_column, part)
        entries += good
        skipped += bad
    return Gazetteer(entries, progress.part(0.6, 1)), skipped


def extract(
    specimens: Sequence[Specimen], gazetteer: Gazetteer, spacy_pipeline: str, progress: Progress
) -> list[Mention]:
    recogniser = SpacyRecogniser(spacy_pipeline) if spacy_pipeline else GrammarRecogniser(gazetteer.by_key)
    mentions = extract_mentions(specimens, recogniser, progress)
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
    progress.inform(describe_outcomes(Counter(candidate.verdict.outcome for candidate in candidates)))
    return candidates


def describe_outcomes(counts: Counter[str]) -> str:
    shown = [outcome for outcome in OUTCOMES if outcome != NOT_CHECKED or counts[outcome]]
    return f"Of {counts.total():,} names: {', '.join(f'{counts[outcome]:,} {outcome}' for outcome in shown)}."


def candidates_in(table: MentionTable, gap_km: float, progress: Progress) -> list[Candidate]:
    """The places of a table of mentions, with the verdicts that it records.

    A name never screened counts as unlisted.
    """
    places = group_places(table.mentions, gap_km, progress.part(0, 0.8))
    unscreened = screen(places, Gazetteer(), ScreenSettings(min_confidence=0), progress.part(0.8, 1))
    return [_recorded(candidate.place, table) or candidate for candidate in unscreened]


def _recorded(place: Place, table: MentionTable) -> Candidate | None:
    rows = [table.screening[mention] for mention in place.mentions if mention in table.screening]
    if not rows:
        return None
    outcomes = [cell_text(row["screening"]).lower() for row in rows]
    outcome = Counter(outcomes).most_common(1)[0][0]
    row = rows[outcomes.index(outcome)]
    latitude, longitude = parse_number(row["matchLatitude"]), parse_number(row["matchLongitude"])
    entry = None
    if latitude is not None and longitude is not None:
        entry = Entry(cell_text(row["matchName"]), latitude, longitude, cell_text(row["matchSource"]))
    verdict = Verdict(
        outcome,
        entry,
        cell_text(row["matchKind"]),
        parse_number(row["matchScore"]),
        parse_number(row["matchDistanceKm"]),
    )
    return Candidate(place, verdict, parse_number(row["confidence"]) or 0.0)


def locate(candidates: Iterable[Candidate], locator: Locator, progress: Progress) -> list[Located]:
    """The unlisted places, with those most worth a review first."""
    unlisted = sorted(filter(is_to_locate, candidates), key=review_order)
    estimates = locator.locate([candidate.place for candidate in unlisted], progress)
    for candidate, estimate in zip(unlisted, estimates, strict=True):
        if candidate.verdict.outcome == NOT_CHECKED:
            estimate.remarks = f"{estimate.remarks} Not checked in Nominatim, which may list it.".strip()
    found = sum(estimate.latitude is not None for estimate in estimates)
    progress.inform(describe_located(found, len(unlisted), locator))
    return [Located(*pair, locator) for pair in zip(unlisted, estimates, strict=True)]


def is_to_locate(candidate: Candidate) -> bool:
    return candidate.verdict.outcome in (UNLISTED, NOT_CHECKED)


def review_order(candidate: Candidate) -> tuple[float, str]:
    return -priority(candidate.place, candidate.confidence), candidate.place.place_id


def describe_located(found: int, places: int, locator: Locator) -> str:
    return f"Located {found:,} of {places:,} places by the {locator.method} method."
