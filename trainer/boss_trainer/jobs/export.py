"""The export job: refits and calibrates the winner, scores it on the test split, and writes it."""

import math
from typing import Any

import torch

from boss_core import contract
from boss_core.api.export import ExportSettings
from boss_core.api.status import StudyWarning
from boss_core.contract import Lineage
from boss_core.documents import digest_of
from boss_core.formatting import format_score
from boss_core.programs.recipe.assignments import Export
from boss_core.programs.recipe.model_card import ModelCard
from boss_trainer.data.problems import warning_of
from boss_trainer.feeds import Feed, Feeds
from boss_trainer.jobs.components import Components
from boss_trainer.jobs.on_device import JobOutput, run_on_device
from boss_trainer.jobs.onnx_export import to_onnx
from boss_trainer.jobs.refit import refit
from boss_trainer.models import weights
from boss_trainer.runtime import tf32
from boss_trainer.runtime.ranks import Ranks
from boss_trainer.tasks.head import HeadTask
from boss_trainer.training import calibration
from boss_trial.errors import UnscorableError
from boss_trial.export_copy import copy_export
from boss_trial.heartbeat import Heartbeat
from boss_trial.workspace import Workspace


def run(assignment: Export, workspace: Workspace, device: torch.device | None) -> None:
    def export(heartbeat: Heartbeat, device: torch.device, _: Ranks) -> JobOutput:
        return _export(workspace, assignment, heartbeat, device)

    run_on_device(assignment, workspace, device, export)


def _export(
    workspace: Workspace, assignment: Export, heartbeat: Heartbeat, device: torch.device
) -> JobOutput:
    winner = assignment.winner
    settings = assignment.export or ExportSettings()
    components, stored = (
        Components(workspace, assignment, device, heartbeat.beat),
        workspace.fetch(winner),
    )
    selected = components.trained(winner, stored)
    refitted = refit(components, workspace, assignment, selected, heartbeat.beat)
    network = selected
    if refitted.network is not None:
        network = refitted.network
        stored = weights.to_bytes(weights.copy_of(network))
    temperature = calibration.temperature(components.task, refitted.held_out)
    has_rows = isinstance(components.task, HeadTask) and bool(components.feeds.preprocessing)
    test = components.feeds.test()
    # Without a test split the report shows the validation split, which `selected` has not learnt.
    scored = _Scored(network if test else selected, temperature, has_rows and device.type == "cpu")
    test_score, note = _test_score(components, scored, test)
    for name, data in _report_files(components, scored, heartbeat).items():
        workspace.write(name, data)

    warnings = [
        *components.feeds.warnings,
        *_baseline_warnings(assignment, components, test, test_score),
    ]
    card = (
        _card(assignment, digest_of(stored), components.feeds, test_score)
        .replace(
            temperature=temperature,
            trained_on_validation=network is not selected or None,
            warnings=warnings,
        )
        .shareable()
    )
    files = {contract.WEIGHTS_FILE: stored}
    if "onnx" in settings.formats:
        files[contract.ONNX_FILE] = to_onnx(
            components.definition.winner(network, card), components.feeds
        )
        card = card.replace(onnx=digest_of(files[contract.ONNX_FILE]))
    files[contract.MODEL_CARD_FILE] = card.model_dump_json(indent=2, exclude_none=True).encode()
    for name, data in files.items():
        workspace.write(name, data)
    if settings.uri:
        copy_export(workspace.store, settings.uri, files)
    message = f"{refitted.note} {note}".strip()
    return JobOutput(test_score, card.weights, message=message, warnings=warnings or None)


class _Scored(torch.nn.Module):
    """The calibrated network. The score and the report both run it on the test split.

    With `caches`, a batch is computed once. On a GPU, that costs less than its digest.
    """

    def __init__(self, network: torch.nn.Module, temperature: float | None, caches: bool) -> None:
        super().__init__()
        self.network, self._temperature = network, temperature
        self._cache: dict[str, Any] | None = {} if caches else None

    def forward(self, inputs: Any) -> Any:
        if self._cache is None:
            return self._calibrated(inputs)
        if (key := digest_of(inputs.movedim(1, -1).numpy().tobytes())) not in self._cache:
            self._cache[key] = self._calibrated(inputs)
        return self._cache[key]

    def _calibrated(self, inputs: Any) -> Any:
        outputs = self.network(inputs)
        return outputs / self._temperature if self._temperature else outputs


def _test_score(
    components: Components, network: torch.nn.Module, test: Feed | None
) -> tuple[float | None, str]:
    """Return the test score, or None and the reason. The winner is exported either way."""
    try:
        score = components.score(network, test) if test else None
    except UnscorableError as error:
        return None, f"There is no test score: {error}"
    if score is not None and not math.isfinite(score):
        return None, "There is no test score: it is not a finite number."
    return score, ""


@tf32.disabled()  # again, as the user's code may have switched it on
def _report_files(
    components: Components, network: torch.nn.Module, heartbeat: Heartbeat
) -> dict[str, bytes]:
    def with_heartbeat(inputs: Any) -> Any:
        heartbeat.beat()  # or a pass over a large split would count as a stall
        return network(inputs)

    return components.definition.report_files(
        with_heartbeat, components.feeds, components.scoring_batch_size
    )


def _baseline_warnings(
    assignment: Export, components: Components, test: Feed | None, test_score: float | None
) -> list[StudyWarning]:
    """Warn if the winner does not beat a constant output.

    The test split decides if there is one, as the best of many trials was lucky on the other.
    """
    split, score, feed = "test", test_score, test
    if score is None or feed is None:
        split = assignment.dataset.select_on.lower()
        score, feed = assignment.winner.score, components.feeds.validation()
    metric, definition = assignment.metric, components.definition
    if (baseline := definition.baseline_score(metric.name, feed)) is None:
        return []
    error = definition.score_error(metric.name, score, feed) or 0
    if metric.merit(score) - metric.merit(baseline) > error:
        return []
    finding = (
        f"The winner is no better than guessing: its {metric.name} on the {len(feed):,} items of "
        f"the {split} split is {format_score(score)}, and one fixed answer for all of them gives "
        f"{format_score(baseline)}."
    )
    advice = "Check that the labels belong to their inputs, or train for longer."
    return [warning_of("NoBetterThanGuessing", finding, advice, len(feed))]


def _card(assignment: Export, digest: str, feeds: Feeds, test_score: float | None) -> ModelCard:
    winner = assignment.winner
    return ModelCard(
        task=assignment.task,
        model=assignment.model,
        weights=digest,
        classes=feeds.classes,
        input_shape=feeds.input_shape,
        preprocessing=feeds.preprocessing,
        output_scale=feeds.output_scale,
        metric=assignment.metric,
        selected_on=assignment.dataset.select_on,
        score=winner.score,
        test_score=test_score,
        lineage=Lineage(
            trial=winner.trial,
            parameters=assignment.parameters,
            student=assignment.student.trial if assignment.student else None,
            teacher=assignment.teacher.trial if assignment.teacher else None,
        ),
    )
