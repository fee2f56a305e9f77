"""Leaves the secrets and, unless they are asked for, the names of files out of a study's page."""

from dataclasses import replace

from boss_cli.report.study import Study
from boss_core.file_names import counts_of_changes, without_examples, without_file_names
from boss_core.redaction import Secrets, without_secrets

_SEE_THE_STATUS = "It has not prepared its data. The reason may name files, so see boss status."


def redacted(study: Study) -> Study:
    """Return the study without secrets, which the operator that stored it may have missed."""
    secrets = Secrets.of(study.overview.spec, env={})
    overview = secrets.redact_document(study.overview)
    overview = overview.replace(spec=without_secrets(overview.spec))
    spec = type(study.spec).model_validate(overview.spec)
    status, trials = (
        secrets.redact_document(study.status),
        secrets.redact_document([*study.trials]),
    )
    return replace(study, overview=overview, spec=spec, status=status, trials=trials)


def anonymized(study: Study) -> Study:
    """Return the study without the names of the data's files."""
    status, export = study.status, study.overview.export
    is_private = status.phase in ("Blocked", "Failed") and _is_about_the_data(study)
    message = _SEE_THE_STATUS if is_private else without_file_names(status.message)
    status = status.transition(status.phase, status.reason, message).replace(
        data_changed=status.data_changed and counts_of_changes(status.data_changed),
        warnings=[*map(without_examples, status.warnings or [])],
    )
    overview = study.overview.replace(
        export=export and export.replace(note=export.note and without_file_names(export.note))
    )
    trials = [
        row.replace(message=without_file_names(row.message)) if row.message else row
        for row in study.trials
    ]
    return replace(study, overview=overview, status=status, trials=trials)


def _is_about_the_data(study: Study) -> bool:
    """Whether the preparation failed. Its errors quote names that no pattern could find."""
    return bool(study.spec.program.preparation) and not (study.overview.data or study.trials)
