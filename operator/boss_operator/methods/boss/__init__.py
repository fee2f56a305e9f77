"""BOSS: after a warm-up, each trial starts from one top-K checkpoint and distils from another."""

from boss_core.api.bossstudy import BOSS_STUDY, BossStudySpec
from boss_operator.ledger.layout import Layout
from boss_operator.ledger.records import Trial
from boss_operator.methods.boss import pruning
from boss_operator.methods.boss import suggest as search
from boss_operator.methods.shared import parents, summary, unused
from boss_operator.methods.shared import warm_start as beginning
from boss_operator.reconcile.method import Method, Pool, Pruning

METHOD: Method[BossStudySpec, Trial] = Method(
    kind=BOSS_STUDY,
    layout=Layout(
        spec_type=BossStudySpec,
        trial_type=Trial,
        home="warmup",
        studies=lambda _: ["warmup", "distillation"],
        row=search.optuna_row,
    ),
    with_defaults=search.with_defaults,
    with_defaults_of=search.with_defaults_of,
    fitted=beginning.fitted,
    next_trial=search.next_trial,
    all_begun=search.all_begun,
    cut_short=search.cut_short,
    goal=search.goal,
    needs_every_result=search.needs_every_result,
    billed=search.billed,
    pool=Pool(
        worth_keeping=parents.worth_keeping,
        retry=search.retry,
        export=search.export,
        continuing=beginning.continuing,
    ),
    pruning=Pruning(
        is_wanted=lambda spec: spec.pruner is not None,
        epoch_to_judge=pruning.epoch_to_judge,
        is_behind=pruning.is_behind,
    ),
    unused_parameters=unused.of_trial,
    status=summary.status,
    origin=summary.origin,
    closing_lines=summary.closing_lines,
)
