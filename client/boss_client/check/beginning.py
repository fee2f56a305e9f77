"""What comes before a study's first trial: the freeze, what it inherits, and its preparation."""

import math
from dataclasses import dataclass, replace
from functools import partial

from optuna.storages import BaseStorage, InMemoryStorage

from boss_client.check.sources import Sources
from boss_client.check.stage import Stage, WorkT, size_of
from boss_client.local import running
from boss_client.manifests import Manifest
from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.spec import StudySpec
from boss_operator.ledger.records import FrozenSpec, Preparation
from boss_operator.methods.shared import warm_start as beginning
from boss_operator.reconcile.artifacts import preparation
from boss_operator.reconcile.spec.freezing import fit, freeze
from boss_operator.reconcile.spec.inheritance import inherit
from boss_operator.reconcile.study import Study


@dataclass(frozen=True)
class Begun:
    frozen: FrozenSpec[StudySpec]
    preparation: Preparation | None
    seconds: float
    stored_bytes: int
    """The decoded data, and pretrained or inherited weights."""

    @property
    def spec(self) -> StudySpec:
        return self.frozen.resolved

    def on_the_data(self, work: WorkT) -> WorkT:
        data = preparation.prepared(self.spec, self.preparation)
        return work.replace(assignment=work.assignment.on(self.spec, data))


def begin(manifest: Manifest, written: StudySpec, stage: Stage, sources: Sources) -> Begun:
    earlier = running.continued_by(manifest)
    if sources.has_left_nothing(earlier):
        stage.notes.append(f"Not tried: starting from {written.continues}, which gave no result.")
        written, earlier = written.replace(continue_from=None), None
    if sources.has_left_nothing(running.awaited_by(manifest)):
        stage.notes.append("Not tried: the policy, as its search gave no result.")
        written = written.replace(training=written.training.with_policy(None))
    study = Study(spec=written, find_policy=partial(sources.policy, manifest))
    frozen = freeze(stage.method, study, None, any_success=False)
    storage: BaseStorage = InMemoryStorage()
    if earlier:
        storage, theirs = sources.study(earlier)
        study = replace(study, find_earlier=lambda _: (earlier, theirs))
    resolved = inherit(stage.method, frozen.resolved, study, storage, stage.store)
    frozen = frozen.replace(resolved=resolved)

    spec, prepared, seconds = frozen.resolved, None, 0.0
    if isinstance(spec, BossStudySpec):
        stage.warn(beginning.warnings(spec))
    if spec.prepares_data and (due := preparation.next_try(spec, None)):
        stage.say("checking and decoding the data")
        [ran] = stage.run(spec, [due], limit=math.inf)  # half an audit would prove nothing
        prepared, seconds = ran.work, ran.seconds
        stage.warn(prepared.outcome.warnings if prepared.outcome else None)
    frozen = fit(stage.method, frozen, preparation.training_images(spec, prepared))
    return Begun(frozen, prepared, seconds, size_of(stage.folder))
