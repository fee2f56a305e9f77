"""Freezes a study's spec, so that all of its trials can be compared."""

from collections.abc import Iterator, Set
from typing import Any

from pydantic import ValidationError

from boss_core.api import reasons
from boss_core.api.policy import PolicySource
from boss_core.api.spec import StudySpec
from boss_core.contract import Baseline
from boss_core.defaults import resolve
from boss_core.documents import problems
from boss_operator.ledger.records import FrozenSpec
from boss_operator.reconcile.attempts.failures import CannotStartError
from boss_operator.reconcile.study import Study


class SpecChangedError(CannotStartError):
    """An edit would make new trials incomparable with earlier ones."""

    reason = reasons.SPEC_CHANGED


class InvalidSpecError(CannotStartError):
    """The spec breaks a rule that the API server cannot check."""

    reason = reasons.INVALID_SPEC


def freeze(
    study: Study,
    frozen: FrozenSpec[StudySpec] | None = None,
    *,
    images: int | None = None,
    imbalanced: bool = False,
    has_trials: bool = False,
    has_score: bool = False,
    baseline: Baseline | None = None,
) -> FrozenSpec[StudySpec]:
    """Return the spec to run and to store: the manifest with its defaults, policy and image.

    `frozen` is what is stored so far, and the others are mostly as for `resolve`.
    """
    first = (frozen.original or frozen.resolved) if frozen else None
    written, resolved = resolve(
        study.spec,
        first,
        images=images,
        imbalanced=imbalanced,
        has_trials=has_trials,
        baseline=baseline,
    )
    if not has_score and (frozen is None or written != frozen.written):
        _admit(written)
    if frozen is None:
        frozen = _with_policy(study, FrozenSpec(written=written, resolved=resolved))
        resolved = frozen.resolved
    _refuse_changes(frozen.written, written, has_score=has_score)
    wanted_image = written.trainer.image or study.default_image
    image = frozen.resolved.trainer.image if has_score else wanted_image
    resolved = resolved.replace(trainer=written.trainer.replace(image=image))
    original = first if has_trials and written != frozen.written else frozen.original
    return frozen.replace(written=written, resolved=resolved, original=original)


def _admit(spec: StudySpec) -> None:
    try:
        spec.admit(spec.to_dict())
    except ValidationError as error:
        raise InvalidSpecError(f"spec.{problems(error)[0]}") from error


def _with_policy(study: Study, frozen: FrozenSpec[StudySpec]) -> FrozenSpec[StudySpec]:
    """Put the policy itself in place of its name, so that no trial depends on its source."""
    program = frozen.resolved.program
    if not (program.policy and program.policy.is_external):
        return frozen
    found = study.find_policy(program.policy)
    fields = program.with_policy(PolicySource(sub_policies=found.sub_policies))
    return frozen.replace(resolved=frozen.resolved.replace(**fields), policy=found.file)


def _refuse_changes(old: StudySpec, new: StudySpec, *, has_score: bool) -> None:
    editable = new.editable | {"studyId"}  # a study may be adopted by its stamped id
    if not has_score:
        editable |= new.editable_until_a_success
    if new.metric.maximised != old.metric.maximised:
        editable -= {"metric"}  # Optuna's studies have their direction for good
    if changes := [*_changes(old.to_dict(), new.to_dict(), editable)]:
        raise SpecChangedError(
            f"The study started with other settings: {'; '.join(changes)}. "
            "Change them back, or give the study a new name."
        )


def _changes(old: Any, new: Any, editable: Set[str], path: str = "") -> Iterator[str]:
    if old == new or path in editable:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _changes(old.get(key), new.get(key), editable, f"{path}.{key}".lstrip("."))
    else:
        yield f"spec.{path} was {'not set' if old is None else old}"
