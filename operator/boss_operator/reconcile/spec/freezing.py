"""Pins a study's spec, so that all of its trials can be compared."""

from collections.abc import Iterator, Set
from typing import Any

from pydantic import ValidationError

from boss_core.api.policy import PolicySource
from boss_core.api.spec import StudySpec
from boss_core.documents import problems
from boss_operator.ledger.records import FrozenSpec
from boss_operator.reconcile.method import AnyMethod
from boss_operator.reconcile.study import Study


class SpecChangedError(Exception):
    """An edit would make new trials incomparable with earlier ones."""


class InvalidSpecError(Exception):
    """The spec breaks a rule that the API server cannot check."""


def freeze(
    method: AnyMethod, study: Study, frozen: FrozenSpec[StudySpec] | None, *, any_success: bool
) -> FrozenSpec[StudySpec]:
    """Defaults are filled in once, so that an upgrade never changes a study that has begun."""
    written = _following_the_model(study.spec, frozen)
    if not any_success and (frozen is None or written != frozen.written):
        _admit(written)
    frozen = frozen or _first_freeze(method, study, written).replace(follows_the_model=True)
    editable = written.editable | {"studyId"}  # a study may be adopted by its stamped id
    if not any_success:
        editable |= written.editable_until_a_success
    if written.metric.maximised != frozen.written.metric.maximised:
        editable -= {"metric"}  # Optuna's studies have their direction for good
    if changes := [*_changes(frozen.written.to_dict(), written.to_dict(), editable)]:
        raise SpecChangedError(
            f"The study began with other settings: {'; '.join(changes)}. "
            "Change them back, or give the study a new name."
        )

    first = frozen.original or frozen.resolved
    wanted_image = written.trainer.image or study.default_image
    image = frozen.resolved.trainer.image if any_success else wanted_image
    resolved = method.with_defaults_of(written, first)
    trainer = written.trainer.replace(image=image)
    resolved = resolved.replace(training=first.training, trainer=trainer)
    original = frozen.original if written == frozen.written else first
    return frozen.replace(written=written, resolved=resolved, original=original)


def fit(
    method: AnyMethod, frozen: FrozenSpec[StudySpec], images: int | None
) -> FrozenSpec[StudySpec]:
    """Fills in the defaults that depend on the size of the data, before the first trial."""
    if not method.fitted:
        return frozen
    return frozen.replace(
        resolved=method.fitted(frozen.resolved, frozen.written, images),
        original=frozen.original and method.fitted(frozen.original, frozen.written, images),
    )


def _following_the_model(spec: StudySpec, frozen: FrozenSpec[StudySpec] | None) -> StudySpec:
    """Return the spec with the defaults of its pretrained weights, unless it began without."""
    if frozen is None:
        return spec.following_the_model(unasked=True)
    began, training, follows = frozen.written.training, spec.training, frozen.follows_the_model
    if training.epochs == began.epochs:
        training = training.replace(epochs=began.epochs)  # so that it counts as given
    if spec.following_the_model(unasked=follows).training.fine_tuning and not began.fine_tuning:
        training = training.replace(fine_tuning=bool(training.fine_tuning))
    return spec.replace(training=training).following_the_model(unasked=follows)


def _admit(spec: StudySpec) -> None:
    try:
        spec.admit(spec.to_dict())
    except ValidationError as error:
        raise InvalidSpecError(f"spec.{problems(error)[0]}") from error


def _first_freeze(method: AnyMethod, study: Study, written: StudySpec) -> FrozenSpec[StudySpec]:
    resolved = method.with_defaults(written)
    source = written.training.augmentation.policy
    if source is None or not (source.aug_search or source.uri):
        return FrozenSpec(written=written, resolved=resolved)
    found = study.find_policy(source)
    training = written.training.with_policy(PolicySource(sub_policies=found.sub_policies))
    resolved = resolved.replace(training=training)
    return FrozenSpec(written=written, resolved=resolved, policy=found.file)


def _changes(old: Any, new: Any, editable: Set[str], path: str = "") -> Iterator[str]:
    if old == new or path in editable:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _changes(old.get(key), new.get(key), editable, f"{path}.{key}".lstrip("."))
    else:
        yield f"spec.{path} was {'not set' if old is None else old}"
