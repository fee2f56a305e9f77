"""BO-Aug: independent runs each search for a policy, and their choices are pooled."""

from boss_core.api.augsearch import AUG_SEARCH, AugSearchSpec
from boss_operator.ledger.layout import Layout
from boss_operator.methods.bo_aug import suggest as search
from boss_operator.methods.bo_aug import summary
from boss_operator.methods.bo_aug.runs import AugTrial
from boss_operator.reconcile.method import Method

METHOD: Method[AugSearchSpec, AugTrial] = Method(
    kind=AUG_SEARCH,
    layout=Layout(
        spec_type=AugSearchSpec,
        trial_type=AugTrial,
        home="run-0",
        studies=search.optuna_studies,
        row=search.optuna_row,
    ),
    with_defaults=search.with_defaults,
    with_defaults_of=search.with_defaults_of,
    next_trial=search.next_trial,
    all_begun=search.all_begun,
    cut_short=search.cut_short,
    files=search.files,
    status=summary.status,
    row=summary.row,
    origin=summary.origin,
    closing_lines=summary.closing_lines,
)
