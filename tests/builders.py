"""Small builders for specs, manifests and trials."""

from datetime import UTC, datetime

from boss_core.api.resources import KINDS
from boss_core.documents import digest_of
from boss_operator.ledger.records import Outcome
from boss_operator.methods import method_for
from boss_operator.reconcile.method import State
from boss_operator.reconcile.spec.freezing import freeze
from boss_operator.reconcile.study import Study

REVISION = digest_of(b"revision")
DIGITS = {"dataset": {"name": "digits"}, "model": {"name": "convnet"}}
NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)


class Foreground:
    """Answers at once, where the operator would ask another process."""

    def result(self, _question, compute):
        return compute()


def manifest(name="study", kind="BossStudy", **spec):
    return {
        "apiVersion": "boss-operator.dev/v1alpha1",
        "kind": kind,
        "metadata": {"name": name},
        "spec": ({} if "script" in spec else DIGITS) | spec,
    }


def written_spec(kind="BossStudy", **fields):
    return KINDS[kind].spec.admit(manifest(**fields)["spec"])


def frozen_spec(images=None, **fields):
    study = Study(spec=written_spec(**fields), find_policy=None, default_image="trainer:1")
    return freeze(study, images=images).resolved


def suggest(spec, trials=()):
    return method_for(spec).suggest(State(spec, trials), Foreground())


def is_exhausted(spec, trials):
    return method_for(spec).is_exhausted(State(spec, trials))


def export_of(spec, trials):
    return method_for(spec).export(State(spec, trials))


def started(work):
    return work.with_new_attempt(REVISION, NOON)


def ended(work, score):
    """A score of None stands for a trial that diverged."""
    outcome = Outcome(state="Pruned", message="Diverged.")
    if score is not None:
        outcome = Outcome(state="Succeeded", score=score, weights=digest_of(b"%d" % work.trial))
    work = work if work.attempts else started(work)
    return work.with_attempt(ended_at=NOON).replace(outcome=outcome)
