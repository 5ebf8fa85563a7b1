"""Says in plain words what a georeference rests on.

A million accounts would fill the memory, so only the numbers behind them are kept, and each is written when asked for.
"""

import math
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from ...geodesy import Array
from ...geography.survey_references import read_survey
from ...groups import Groups
from ...language.compass import point_name
from ...language.readings import NO_SPAN, Reading
from ...language.record_towns import as_written
from ...language.unread import Kind
from ...per_group import apart_km, looked_up, taken
from ...tables.marks import Marked, Marks, marks_of
from ...tables.record_set import Records
from ..calculator import radius_for
from ..darwin_core import UNVERIFIED
from ..learn.county_outlines import CountyOutlines
from ..learn.knowledge import Knowledge
from ..learn.meanings import EXACT, RELATED, SPELLING, VARIANT
from ..learn.reviewed import ReviewedEntry
from ..reasoning import Reasoning
from ..results import GEOREFERENCED, Alternative, Georeference
from .borders import borders_in, remark_on_borders
from .clauses import MOST_CLAUSES
from .contradictions import WELL_OUTSIDE_KM, clashing_areas
from .decision import Decisions, Outcome
from .ground_accounts import GroundAccounts, source_of
from .guide import guide_radials_km
from .line_accounts import LineAccounts
from .line_positions import ON_HIGHWAY, TRACED
from .options import Ranking
from .proposals import BETWEEN, FIRST_ON_A_LINE, ITINERARY, NAMED, SHIFTED, SURVEY
from .reasons import anchor_pin, number_or_none, positions_along, record_pin, spans_of
from .standings import Standing

_REFERENCE = "the reference records"
_DESCRIPTION = "the description"
_MATCHES = {EXACT: "", VARIANT: "a variant of ", SPELLING: "a misspelling of ", RELATED: "related to "}
_ON_THE_FEATURE = ("listed", "at", "in", "on")
_STANDINGS: dict[int, str] = {
    Standing.AGREES: "Also fits",
    Standing.CLASHES: "Far from",
    Standing.RIVAL: "The radius also reaches",
    Standing.UNKNOWN: "Not found",
}
_UNREAD = {
    "Not used": (Kind.ADRIFT, Kind.FROM_UNNAMED, Kind.POST, Kind.HEADING),
    "Not measurable": (Kind.ROUGH,),
    "Said not to be the collecting site": (Kind.DENIED,),
}
_LONGEST_QUOTATION = 100


class _Option(NamedTuple):
    latitude: float
    longitude: float
    radius_km: float
    source: int
    strength: float
    reading_key: int
    toward_key: int
    anchor: int
    match: int
    records: int
    radial_km: float
    away_km: float
    """From the anchor."""
    moved_km: float
    row: int


_TYPES = {name: np.int32 if kind is int else float for name, kind in _Option.__annotations__.items()}
_OPTION_TYPES = np.dtype(list((_TYPES | {"source": np.int8, "match": np.int8}).items()))


class Accounts:
    """What is kept of one batch of questions, numbered from 0."""

    def __init__(self, ranking: Ranking, decisions: Decisions, knowledge: Knowledge) -> None:
        clauses, candidates = ranking.cases.clauses, ranking.cases.clauses.candidates
        proposals, options, chosen = ranking.proposals, ranking.options, ranking.options.proposal
        self._knowledge, self._outcomes = knowledge, decisions.outcome
        self._written, self._reviewed = decisions.written, decisions.reviewed
        self._unused_coordinates = decisions.unused_coordinates
        self._reading_keys = _in_rows(clauses.by_question, clauses.reading_keys, np.int32)
        self._option_ends = np.r_[0, options.by_question.sizes.cumsum()].astype(np.int32)
        of_candidate = candidates.anchor, candidates.match, candidates.records
        away_km = apart_km(proposals.point[chosen], looked_up(candidates.point, proposals.candidate[chosen]))
        columns = [
            *decisions.option_circles.T,
            proposals.source[chosen],
            proposals.strength[chosen],
            looked_up(clauses.reading_keys, proposals.clause[chosen], -1),
            looked_up(looked_up(clauses.reading_keys, clauses.toward, -1), proposals.clause[chosen], -1),
            *(looked_up(column, proposals.candidate[chosen], -1) for column in of_candidate),
            guide_radials_km(ranking, knowledge),
            np.nan_to_num(away_km),
            proposals.moved_km[chosen],
            proposals.row[chosen],
        ]
        ground = ranking.cases.ground
        self._ground = ground and GroundAccounts(ranking, ground)
        lines = ranking.cases.lines
        self._lines = lines and LineAccounts(lines, taken(proposals, chosen).as_positions())
        self._counties, self._is_narrowed = decisions.whole_counties, ranking.is_narrowed
        self._outside_state_km, self._at_sea_km = (km.astype(np.float32) for km in decisions.misfits)
        self._options = np.asarray(np.rec.fromarrays(columns, _OPTION_TYPES))
        self._standings = _in_rows(decisions.standings.by_option, decisions.standings.standing, np.int8)
        self._descriptions = ranking.cases.questions.description
        has_unread = knowledge.descriptions.unread.rows_of(self._descriptions)[0].sizes > 0
        self._has_doubts = has_unread | clauses.by_question.any(clauses.reading.other_bearing >= 0)
        # Proposals close to an option are blended into it, so it rests on their anchors and records too.
        self._support_ends = np.r_[0, options.by_option.sizes.cumsum()].astype(np.int32)
        anchors = [
            looked_up(candidates.anchor, end[options.blended], -1) for end in (proposals.candidate, proposals.far_end)
        ]
        self._support = np.column_stack([*anchors, proposals.row[options.blended]]).astype(np.int32)

    def account(self, question: int, records: Records, key: int) -> str:
        """What was used, or why there is no answer. The question's record is `records[key]`."""
        return self._with_remarks(self._outcome_account(question, records, key), question, records, key)

    def _with_remarks(self, account: str, question: int, records: Records, key: int) -> str:
        """Adds what is at odds in the record as a whole."""
        if self._outcomes.item(question) == Outcome.RANKED and (km := self._outside_state_km.item(question)) > 0:
            account += f" Lies {km:.0f} km outside {records.state[key]}."
        account += clashing_areas(records, key, self._knowledge)
        return f"{account} {remark}" if (remark := self._unused_coordinates.get(question)) else account

    def _outcome_account(self, question: int, records: Records, key: int) -> str:
        first = self._option_ends.item(question)
        match self._outcomes.item(question):
            case Outcome.RANKED:
                return self._described(first, question, records.description[key])
            case Outcome.WRITTEN:
                return self._from_written(question).account
            case Outcome.WRITTEN_DISAGREES:
                text = self._written[question].text
                return f"The written coordinates ({text}) and the named places disagree; see the alternatives."
            case Outcome.REVIEWED:
                return self._reused(question).account
            case Outcome.ABROAD:
                return f"The only matches lie outside {records.country[key]}."
            case Outcome.OUT_OF_STATE:
                return f"The only matches lie outside {records.state[key]}."
            case Outcome.OUT_OF_COUNTY if self._ground:
                return self._ground.contradiction(first) + " See the alternatives."
            case Outcome.NOT_IN_COUNTY:
                names = "; ".join(reading.name for reading in self._clauses(question)) or records.description[key]
                return f"Not found in {records.county[key]}: {names}. A match outside it is among the alternatives."
            case Outcome.AT_SEA:
                where = f"The offset ends {self._at_sea_km.item(question):.0f} km out at sea"
                return f"{where}, and nothing says that the specimen is marine. See the alternatives."
            case Outcome.WHOLE_COUNTY:
                return self._whole_county(question, records.description[key]).account
            case Outcome.RIVALS:
                return "Places far apart fit equally well; see the alternatives." + self._doubts(first, question)
            case Outcome.TOO_VAGUE:
                vague = f"The best fit is uncertain by {self._option(first).radius_km:.0f} km; see the alternatives."
                return vague + self._doubts(first, question)
            case Outcome.ONLY_RELATED:
                return (
                    self._not_found(question, records.description[key]) + " A related name is among the alternatives."
                )
        return self._not_found(question, records.description[key])

    def georeference(self, question: int, records: Records, key: int) -> Georeference:
        outcome, description = Outcome(self._outcomes.item(question)), records.description[key]
        if outcome == Outcome.REVIEWED:
            return self._reused(question)
        numbers = range(*self._option_ends[question : question + 2].tolist())
        options = [self._alternative(number, question, description) for number in numbers]
        if outcome == Outcome.WHOLE_COUNTY:
            return replace(self._whole_county(question, description), alternatives=options)
        if outcome == Outcome.RANKED:
            (latitude, longitude, radius_km, account, sources, marks), best = options[0], self._option(numbers[0])
            by_rules_km, footprint = self._calculator_radius_km(best, description), self._footprint(numbers[0])
            circle, account = (latitude, longitude, radius_km), self._with_remarks(account, question, records, key)
            if by_rules_km and (km := self._outside_state_km.item(question)) > WELL_OUTSIDE_KM:
                by_rules_km = max(by_rules_km, km)
            return Georeference(
                GEOREFERENCED, account, *circle, by_rules_km, sources, options[1:], footprint, marks=marks
            )
        if written := self._written.get(question):
            own, options = self._from_written(question), options[:1] if written.is_apart else []
            if outcome == Outcome.WRITTEN:
                circle = own.latitude, own.longitude, own.radius_km
                return Georeference(GEOREFERENCED, own.account, *circle, written.precision_km, own.sources, options)
            options.insert(0, own)
        return Georeference(outcome.status, self.account(question, records, key), alternatives=options)

    def reasoning(self, question: int) -> Reasoning:
        """What the best option was worked out from."""
        knowledge, description = self._knowledge, self._descriptions.item(question)
        number, end = self._option_ends[question : question + 2].tolist()
        keys, readings = self._reading_keys[question], knowledge.descriptions.readings
        unknown = keys[self._standings[number] == Standing.UNKNOWN] if end > number else keys
        spans = spans_of(knowledge.descriptions, description, unknown.tolist())
        read = Reasoning(as_written(knowledge.descriptions.texts[description]), spans)
        if end == number or question in self._written:
            return read
        option, key = self._option(number), self._option(number).reading_key
        far_ends = self._support[slice(*self._support_ends[number : number + 2]), 1].tolist()
        anchors = [anchor_pin(knowledge, option.anchor, option.radial_km)] if option.anchor >= 0 else []
        anchors += [anchor_pin(knowledge, far, math.nan) for far in far_ends if option.source == BETWEEN and far >= 0][
            :1
        ]
        records = [record_pin(knowledge, option.row)] if option.row >= 0 else []
        way = [(pin.latitude, pin.longitude) for pin in (records or anchors)[:1]]
        course = self._lines.course_from(number, *way[0]) if self._lines and way else np.zeros((0, 3))
        way += positions_along(course) if len(course) else [(option.latitude, option.longitude)] * len(way)
        offset = (number_or_none(one[key]) if key >= 0 else None for one in (readings.distance_km, readings.bearing))
        return Reasoning(*read[:2], anchors, records, way, len(course) > 0, *offset)

    def _option(self, number: int) -> _Option:
        return _Option._make(self._options.item(number))

    def _alternative(self, number: int, question: int, description: str) -> Alternative:
        option, account = self._option(number), self._described(number, question, description)
        marks = marks_of(self._resting_on(number))
        of_maps = (source for maps in (self._lines, self._ground) if maps for source in maps.sources(number))
        sources = list(filter(None, dict.fromkeys([self._source(option), *of_maps])))
        return Alternative(option.latitude, option.longitude, option.radius_km, account, sources, marks)

    def _whole_county(self, question: int, description: str) -> Georeference:
        outlines, counties = cast(CountyOutlines, self._knowledge.county_outlines), self._counties[question]
        circle, areas = outlines.circle(counties), outlines.areas
        has_options = self._option_ends[question + 1] > self._option_ends[question]
        why = (
            "Nothing smaller is sure; see the alternatives." if has_options else self._not_found(question, description)
        )
        account = f"County level only: the whole of {' and '.join(areas.name[area] for area in counties)}. {why}"
        sources = list(dict.fromkeys(source_of(areas, area) for area in counties))
        return Georeference(GEOREFERENCED, account, *circle, circle[2], sources, (), outlines.shape(counties))

    def _from_written(self, question: int) -> Alternative:
        written = self._written[question]
        account = f"Coordinates written in the description: {written.text}."
        return Alternative(written.latitude, written.longitude, written.radius_km, account, [_DESCRIPTION])

    def _reused(self, question: int) -> Georeference:
        entry = cast(ReviewedEntry, self._knowledge.anchors.entry(self._reviewed[question]))
        account = f"The reviewed place {entry.name}. {entry.terms['georeferenceRemarks']}"
        terms = entry.terms | {"georeferenceRemarks": account, "georeferenceVerificationStatus": UNVERIFIED}
        circle, marks = (entry.latitude, entry.longitude, entry.radial_km), marks_of([entry])
        return Georeference(GEOREFERENCED, account, *circle, None, [entry.source], (), entry.shape, terms, marks)

    def _described(self, number: int, question: int, description: str) -> str:
        """An option's basis, and how the other clauses stand to it."""
        option = self._option(number)
        if self._lines and option.source >= FIRST_ON_A_LINE:
            basis = self._lines.basis(
                number, self._phrase(option) if option.reading_key >= 0 else "", self._origin(option)
            )
        else:
            basis = self._basis(option, question, description) + (self._lines.remarks(number) if self._lines else "")
        if self._is_narrowed[question]:
            basis += " Of its namesakes, this one lies among the places of the other records from the same area."
        if self._ground:
            basis += self._ground.remarks(number)
        return basis + self._other_clauses(number, question) + self._not_understood(question)

    def _doubts(self, number: int, question: int) -> str:
        """What speaks against an option."""
        return self._other_clauses(number, question, (Standing.CLASHES, Standing.RIVAL)) + self._not_understood(
            question
        )

    def _other_clauses(self, number: int, question: int, wanted: Container[int] = _STANDINGS) -> str:
        said: dict[int, list[str]] = {}
        for key, standing in zip(self._reading_keys[question].tolist(), self._standings[number].tolist(), strict=True):
            is_unknown = standing == Standing.UNKNOWN
            if standing in wanted and not (is_unknown and key in self._borders(question)):
                words = self._knowledge.descriptions.readings.name[key] if is_unknown else self._reading(key).phrase
                said.setdefault(standing, []).append(words)
        account = ""
        for standing in sorted(said):
            account += f" {_STANDINGS[standing]}: {'; '.join(said[standing])}."
        return account

    def _not_understood(self, question: int) -> str:
        """Quotes the phrases that were left over, and the headings that could go two ways."""
        descriptions, number = self._knowledge.descriptions, self._descriptions.item(question)
        said = remark_on_borders(self._knowledge, number)
        if not self._has_doubts.item(question):
            return said
        text, readings = descriptions.texts[number], descriptions.readings
        if phrases := descriptions.unread.of(number):
            for heading, kinds in _UNREAD.items():
                if quoted := [
                    f"'{text[start:end][:_LONGEST_QUOTATION]}'" for kind, start, end in phrases if kind in kinds
                ]:
                    said += f" {heading}: {'; '.join(quoted[:MOST_CLAUSES])}."
        for key in self._reading_keys[question].tolist():
            if key >= 0 and (other := readings.other_bearing.item(key)) >= 0:
                ways = f"{point_name(readings.bearing.item(key))} or {point_name(other)}"
                said += f" The language is not known, and '{text[slice(*readings.relation_span[key])]}' may be {ways}."
        return said

    def _basis(self, option: _Option, question: int, description: str) -> str:
        if option.source == SURVEY:
            by = "counted from neighbouring reference records" if option.row >= 0 else "from the survey layer"
            return f"{read_survey(description)}, {by}."
        if option.source == BETWEEN:
            ends = [reading.name for reading in self._clauses(question) if reading.relation == "between"]
            return f"Midway between {ends[0]} and {ends[1]}."
        if option.source == NAMED:
            shortened = " The distance by road was shortened." if option.strength < 1 else ""
            return f"From '{self._phrase(option)}', taking the name as {self._anchor(option)}.{shortened}"
        record_id = self._knowledge.reference.record_id[option.row]
        if option.source == ITINERARY:
            return f"Where the same collector was within a day (record {record_id})."
        moved = f", moved to fit '{self._phrase(option)}'" if option.source == SHIFTED else ""
        return f"From {self._origin(option)}{moved}."

    def _origin(self, option: _Option) -> str:
        """The record or the anchor that an option comes from, if any."""
        if option.row < 0:
            return self._anchor(option) if option.anchor >= 0 else ""
        reference = self._knowledge.reference
        quoted = as_written(reference.description[option.row])[:_LONGEST_QUOTATION]
        return f"the similar record {reference.record_id[option.row]} ('{quoted}')"

    def _phrase(self, option: _Option) -> str:
        toward = f" toward {self._reading(option.toward_key).name}" if option.toward_key >= 0 else ""
        return self._reading(option.reading_key).phrase + toward

    def _anchor(self, option: _Option) -> str:
        anchors = self._knowledge.anchors
        name = _MATCHES[option.match] + anchors.name(option.anchor)
        if entry := anchors.entry(option.anchor):
            return f"{name} in {entry.source}"
        return f"{name}, located from {option.records} reference record{'s' * (option.records != 1)}"

    def _not_found(self, question: int, description: str) -> str:
        return self._what_is_missing(question, description) + self._not_understood(question)

    def _what_is_missing(self, question: int, description: str) -> str:
        names = "; ".join(reading.name for reading in self._clauses(question))
        if not names and (survey := read_survey(description)):
            return f"{survey} cannot be placed: give a land survey layer, or reference records near it."
        if not names and any(
            kind == Kind.DENIED
            for kind, _, _ in self._knowledge.descriptions.unread.of(self._descriptions.item(question))
        ):
            return "The description does not say where the specimen was found."
        if not names:
            return "The description names no place smaller than a county."
        sources = {"the gazetteers": len(self._knowledge.gazetteer), _REFERENCE: len(self._knowledge.reference)}
        if tried := [source for source, size in sources.items() if size]:
            return f"Not found in {' or '.join(tried)}: {names}."
        return f"There is no gazetteer or reference record to look up: {names}."

    def _source(self, option: _Option) -> str:
        layer, entry = self._knowledge.survey_layer, self._knowledge.anchors.entry(option.anchor)
        if layer and option.source == SURVEY and option.row < 0:
            return layer.name
        return entry.source if entry else _REFERENCE if option.anchor >= 0 or option.row >= 0 else ""

    def _resting_on(self, number: int) -> Iterator[Marked]:
        anchors, reference = self._knowledge.anchors, self._knowledge.reference
        start, end = self._support_ends[number : number + 2].tolist()
        for *ends, row in self._support[start:end].tolist():
            yield from (anchors.marks(anchor) for anchor in ends if anchor >= 0)
            if row >= 0:
                yield Marks(reference.withheld.item(row), reference.taxa[row])

    def _calculator_radius_km(self, option: _Option, description: str) -> float | None:
        if option.source == SURVEY and (survey := read_survey(description)):
            return survey.radial_km
        if option.source == BETWEEN:
            return option.strength
        if math.isnan(option.radial_km):
            return None
        readings, key = self._knowledge.descriptions.readings, option.reading_key
        start, end = readings.relation_span[key].tolist()
        span = None if (start, end) == NO_SPAN else (start, end)
        reading = self._reading(key)._replace(
            legs=readings.legs.item(key), relation_span=span, language=readings.language[key]
        )
        is_traced = option.source - FIRST_ON_A_LINE in (TRACED, ON_HIGHWAY)
        # A distance is measured from where the words put the position, and not from where the maps moved it to.
        moved_km = option.moved_km if reading.distance_km else 0
        return radius_for(reading, description, option.radial_km, option.away_km, is_traced) + moved_km

    def _footprint(self, number: int) -> object:
        """The feature's own shape, or the stretch of it that fits, where the specimen was on the feature."""
        option = self._option(number)
        if self._lines and (stretch := self._lines.footprint(number, option.radius_km)) is not None:
            return stretch
        entry = self._knowledge.anchors.entry(option.anchor) if option.source == NAMED else None
        if option.moved_km or option.radius_km < option.radial_km:  # Only a part of it fits.
            return None
        return entry.shape if entry and self._reading(option.reading_key).relation in _ON_THE_FEATURE else None

    def _clauses(self, question: int) -> list[Reading]:
        borders = self._borders(question)
        return [self._reading(key) for key in self._reading_keys[question].tolist() if key >= 0 and key not in borders]

    def _borders(self, question: int) -> Container[int]:
        return borders_in(self._knowledge, self._descriptions.item(question))

    def _reading(self, key: int) -> Reading:
        """Only the fields that make its phrase."""
        readings = self._knowledge.descriptions.readings
        bearing, km = readings.bearing.item(key), readings.distance_km.item(key)
        measure = None if math.isnan(bearing) else bearing, None if math.isnan(km) else km
        return Reading(readings.name[key], "", "", readings.relation[key], *measure)


def _in_rows(groups: Groups, values: Array, dtype: type) -> Array:
    """A row for each group of clauses, filled out with -1."""
    rows: Array = np.full((len(groups), MOST_CLAUSES), -1, dtype)
    rows[groups.owner, groups.ranks()] = values
    return rows
