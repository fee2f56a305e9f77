"""Fills the templates."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import get_args

import jinja2

from boss_cli.report import comparison, formatting, privacy
from boss_cli.report.plotting import COLOURS
from boss_cli.report.reading import read_study
from boss_cli.report.study import Study
from boss_client.advice import failures, findings_of
from boss_core.api.kind import TrialRow, TrialState
from boss_core.file_names import with_examples
from boss_core.formatting import format_trials
from boss_core.store import Store

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("boss_cli.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    score=formatting.score,
    number=formatting.number,
    probability=formatting.probability,
    counted=formatting.counted,
    shortened=formatting.shortened,
    fields=formatting.fields,
    breakable=formatting.breakable,
    columns=formatting.columns,
    trials=format_trials,
    with_examples=with_examples,
    loaded=lambda path: _TEMPLATES.from_string(path.read_text("utf-8")),
)


def render(name: str, store: Store, *, images: bool = False) -> str:
    """Return the page, or raise BadInputError if the store holds no study that can be read.

    Only with `images` does it hold the user's images and the names of their files.
    """
    study = _shareable(store, images=images)
    # Each kind has a folder and a template of its name. Some take seconds to import.
    kind = study.overview.kind.lower()
    context = import_module(f"boss_cli.report.{kind}").context(study, store)
    counts = Counter(row.state for row in study.trials)
    return _TEMPLATES.get_template(f"{kind}.html").render(
        context,
        name=name,
        study=study,
        spec=study.spec,
        findings=findings_of(name, study.spec, study.trials),
        colours=COLOURS,
        states={state: counts[state] for state in get_args(TrialState) if counts[state]},
        failures=_failures(study),
        failure_summary=failures.summary(study.trials),
    )


def render_comparison(stores: Mapping[str, Store]) -> str:
    """Return the page that compares these studies, under these names."""
    studies = {name: _shareable(store, images=False) for name, store in stores.items()}
    template = _TEMPLATES.get_template("comparison.html")
    return template.render(comparison.context(studies), colours=COLOURS)


def _shareable(store: Store, *, images: bool) -> Study:
    study = replace(privacy.redacted(read_study(store)), shows_images=images)
    return study if images else privacy.anonymized(study)


def _failures(study: Study) -> list[list[TrialRow]]:
    """Group the trials that did not run to their end: failed ones, then the commonest."""
    rows = (
        row
        for row in study.trials
        if row.state in ("Failed", "Pruned") or (row.message and not row.ended)
    )
    return sorted(failures.by_error(rows), key=lambda group: group[0].state != "Failed")
