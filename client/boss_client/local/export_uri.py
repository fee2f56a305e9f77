"""Finds a file in the way at export.uri before any training, and not only after all of it."""

from collections.abc import Mapping
from contextlib import suppress

from boss_client.errors import BadInputError
from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.spec import StudySpec
from boss_core.contract import ONNX_FILE
from boss_core.store import Store, StoreError, open_store
from boss_operator.ledger.records import Exporting
from boss_trial.export_copy import exported_by, foreign_file, refusal


def check_export_uri(
    spec: StudySpec, study: Store, export: Exporting | None, moves: Mapping[str, str]
) -> None:
    if not (isinstance(spec, BossStudySpec) and (uri := spec.export.uri)):
        return
    earlier = export.assignment.export if export and export.succeeded else None
    if earlier and moves.get(str(earlier.uri), earlier.uri) == uri:
        return  # the copy is the user's to change
    with suppress(StoreError):  # the trainer may have other rights, or more luck
        copy = open_store(uri)
        files = spec.program.export_files
        # If the weights are a folder, only the export can tell which files it gets.
        names = [*[files.weights] * copy.has(files.weights), files.card]
        names += [ONNX_FILE] * ("onnx" in spec.export.formats)
        if in_the_way := foreign_file(copy, names, exported_by(study)):
            raise BadInputError(refusal(in_the_way))
