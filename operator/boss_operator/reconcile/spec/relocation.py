"""Rewrites a study's record for files that have moved, so that the move counts as no edit."""

from collections.abc import Mapping

from boss_core.api.spec import StudySpec
from boss_operator.ledger.records import StudyRecord


def relocated(record: StudyRecord[StudySpec], moves: Mapping[str, str]) -> StudyRecord[StudySpec]:
    """Return the record with the new paths. Unfinished work takes them from the spec anyway."""

    def locate(uri: str) -> str:
        return moves.get(uri, uri)

    frozen, preparation, export = record.spec, record.preparation, record.export
    frozen = frozen.replace(
        written=frozen.written.with_locations(locate),
        resolved=frozen.resolved.with_locations(locate),
        original=frozen.original and frozen.original.with_locations(locate),
    )
    if preparation and preparation.outcome:
        dataset = preparation.assignment.dataset.with_locations(locate)
        assignment = preparation.assignment.replace(dataset=dataset)
        preparation = preparation.replace(assignment=assignment)
    if export and export.outcome and (settings := export.assignment.export) and settings.uri:
        settings = settings.replace(uri=locate(settings.uri))
        export = export.replace(assignment=export.assignment.replace(export=settings))
    return record.replace(spec=frozen, preparation=preparation, export=export)
