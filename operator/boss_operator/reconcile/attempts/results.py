"""Reads and verifies what a trainer wrote: its progress, its result and its checkpoint."""

from collections.abc import Callable, Sequence

from pydantic import ValidationError

from boss_core import contract
from boss_core.api import reasons
from boss_core.api.known_parameters import KNOWN_PARAMETERS, OPTIONAL_PARAMETERS
from boss_core.api.status import MAX_EXAMPLE, MAX_MESSAGE, StudyWarning
from boss_core.contract import MAX_CARD_BYTES, DataSummary, Progress, Result
from boss_core.documents import problems
from boss_core.migrations import read_if_valid
from boss_core.redaction import redacted
from boss_core.store import MissingError, Store, TooLargeError
from boss_operator.ledger.records import Exporting, Fault, Outcome, Preparation, Trial, Work
from boss_operator.reconcile.artifacts import transfers
from boss_operator.reconcile.attempts import failures

STALL_SECONDS = 15 * 60


def read_progress(store: Store, attempt_key: str) -> Progress | None:
    return read_if_valid(store, f"{attempt_key}/{contract.PROGRESS_FILE}", Progress)


def read_result(
    store: Store, work: Work, trials: Sequence[Trial], *, with_scores: bool
) -> Outcome | Fault | None:
    """Return the outcome or fault in the last attempt's result, or None if it wrote none."""
    result = _parsed(store, work, contract.RESULT_FILE)
    if not isinstance(result, Result):
        return result
    if result.outcome == "Succeeded":
        return _verified(store, work, result, with_scores)
    if isinstance(work, Preparation):
        return _refused(f"a preparation cannot end as {result.outcome}")
    others = result.gpu_bytes_of_others if result.outcome == "OutOfMemory" else None
    if others and not (work.attempt.neighbours or failures.gpus_stay_taken(work, trials)):
        message = (
            f"It ran out of GPU memory, of which other programs held {others / 2**30:.1f} GiB. "
            "If that keeps happening, ask for a GPU that is not shared."
        )
        return Fault.infrastructure(reasons.GPU_TAKEN, message)
    if isinstance(work, Exporting):
        return Fault.configuration("ExportFailed", f"The export failed: {result.message}")
    if result.outcome == "Failed":
        if any(other.score is not None for other in trials):
            return Outcome(
                state="Failed", message=redacted(result.message), seconds=result.seconds
            )
        cause = "A warm start from the earlier study failed. " * bool(work.assignment.inputs)
        return Fault.configuration(reasons.NO_RESULT, cause + result.message)
    if result.outcome == "OutOfMemory" and work.attempt.neighbours:
        return crowded("It ran out of GPU memory.")
    if result.outcome == "OutOfMemory" and not (
        _smaller_one_worked(work, trials) or read_partial_result(store, work)
    ):
        return Fault.unexplained(
            "GpuOutOfMemory",
            f"{work.title} does not fit on the GPU, and no smaller batch has worked. Ask for a "
            "larger GPU, or start a study with training.microBatchSize or a lower batchSize.",
        )
    return Outcome(
        state="Pruned",
        message=redacted(result.message),
        seconds=result.seconds,
        device=result.device,
    )


def read_partial_result(store: Store, work: Work) -> Outcome | None:
    """Return the checkpoint and score that the last attempt left, although it did not succeed.

    An attempt that was told to stop may have had the time to write its whole result.
    """
    for name in (contract.RESULT_FILE, contract.PARTIAL_RESULT_FILE):
        result = _parsed(store, work, name)
        if isinstance(result, Result) and result.outcome != "Failed" and result.weights:
            found = _verified(store, work, result, with_scores=False)
            if isinstance(found, Outcome) and found.weights:
                return found.replace(attempt=work.attempt.key, epochs=len(result.epochs) + 1)
    return None


def missing_checkpoint(store: Store, work: Work) -> str | None:
    """Return the key of the checkpoint that the attempt's result names, if that file is gone."""
    result = _parsed(store, work, contract.RESULT_FILE)
    if not (isinstance(result, Result) and result.weights):
        return None
    name = result.checkpoint_file
    key = f"{work.attempt.key}/{name}"
    return key if name in work.assignment.checkpoint_files and not store.has(key) else None


def _parsed(store: Store, work: Work, name: str) -> Result | Fault | None:
    try:
        text = store.read(f"{work.attempt.key}/{name}", limit=contract.MAX_DOCUMENT_BYTES)
        result = work.assignment.result_type.model_validate_json(text)
    except MissingError:
        return None
    except TooLargeError as error:
        return _refused(str(error))
    except ValidationError as error:
        return _refused(problems(error)[0])
    if result.assignment != work.attempt.assignment:
        return _refused("it answers another assignment")
    return result


def crowded(what_happened: str) -> Fault:
    """Return the fault of an attempt that failed while it shared its GPU."""
    message = (
        f"It shared its GPU, and will be retried with fewer trials on the GPU. {what_happened}"
    )
    return Fault.infrastructure(reasons.CROWDED, message)


def _verified(store: Store, work: Work, result: Result, with_scores: bool) -> Outcome | Fault:
    if result.score is None and isinstance(work, Trial):
        return _refused("it has no score")
    unused = [n for n in work.assignment.parameters if n in (result.unused_parameters or [])]
    outcome = Outcome(
        state="Succeeded",
        score=result.score,
        score_error=result.score_error,
        test_score=result.test_score,
        message=redacted(result.message) or None,
        seconds=result.seconds,
        training_seconds=result.timings and result.timings.training + result.timings.evaluation,
        device=result.device,
        data_changed=result.data_changed and redacted(result.data_changed)[:1024],
        scores=[epoch.score for epoch in result.epochs] if with_scores else None,
        warnings=[*map(_redacted_warning, result.warnings or [])] or None,
        unused_parameters=unused or None,
        scaling=result.scaling if with_scores else None,  # for a budget, which has a pruner
        **result.extras,
    )
    field, name = "weights", result.checkpoint_file or ""
    if isinstance(work, Preparation):
        field, name = "data", contract.DATA_FILE
    elif not (work.assignment.needs_a_checkpoint or outcome.checkpoint):
        return outcome
    elif name not in work.assignment.checkpoint_files:
        return _refused("it names another checkpoint")
    try:
        digest = transfers.digest(store, f"{work.attempt.key}/{name}")
    except (MissingError, TooLargeError) as error:
        return _refused(str(error))
    if digest != getattr(result, field):
        return _refused(f"{name} does not have the digest that it states")
    if isinstance(work, Preparation):
        summary = read_if_valid(store, f"{work.attempt.key}/{name}", DataSummary)
        found = summary or DataSummary()
        outcome = outcome.replace(
            training_images=found.training_images, imbalanced=found.imbalanced
        )
    if isinstance(work, Exporting):
        outcome = outcome.replace(card=_card_digest(store, work))
    return outcome.replace(**{field: digest})


def _card_digest(store: Store, work: Exporting) -> str | None:
    """Return the digest of the export's card, or None if the trainer wrote no card."""
    name = work.assignment.card_file
    try:
        return store.digest(f"{work.attempt.key}/{name}", limit=MAX_CARD_BYTES)
    except (MissingError, TooLargeError):
        return None


def _redacted_warning(warning: StudyWarning) -> StudyWarning:
    examples = [redacted(example)[:MAX_EXAMPLE] for example in warning.examples or []]
    message = redacted(warning.message)[:MAX_MESSAGE]
    return warning.replace(message=message, examples=examples or None)


def _smaller_one_worked(work: Work, trials: Sequence[Trial]) -> bool:
    """Whether a trial that may need less memory has succeeded, as by a smaller batch."""
    parameters = work.assignment.parameters
    size = parameters.get("batchSize")
    worked = [other.assignment.parameters for other in trials if other.succeeded]
    if not isinstance(size, int) or parameters.keys() - {*KNOWN_PARAMETERS, *OPTIONAL_PARAMETERS}:
        return bool(worked)
    return any(float(other.get("batchSize", 0)) < size for other in worked)


def _refused(why: str) -> Fault:
    return Fault.unexplained("InvalidResult", f"The result was refused: {why}")


class StallWatch:
    """Detects an attempt whose progress has stopped, by the operator's clock alone."""

    def __init__(self, store: Store, monotonic: Callable[[], float]) -> None:
        self._store = store
        self._monotonic = monotonic
        self._last_look: dict[str, tuple[float, int | None]] = {}

    def stalled(self, attempt_key: str) -> bool:
        now = self._monotonic()
        looked_at, last_beat = self._last_look.setdefault(attempt_key, (now, None))
        if now - looked_at < STALL_SECONDS:
            return False
        progress = read_progress(self._store, attempt_key)
        beat = progress.beat if progress else None
        self._last_look[attempt_key] = (now, beat)
        return beat == last_beat

    def forget(self, attempt_key: str) -> None:
        self._last_look.pop(attempt_key, None)
