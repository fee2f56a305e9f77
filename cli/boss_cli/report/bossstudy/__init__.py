"""What the page of a BossStudy shows."""

import itertools
from functools import partial
from typing import Any

from boss_cli.report import convergence, curves, results
from boss_cli.report.bossstudy import baseline, family_tree, parameters, spending, stages, task
from boss_cli.report.plotting import HALF_PAGE, ScoreAxis
from boss_cli.report.reading import read_optional
from boss_cli.report.study import Study
from boss_core.api.bossstudy import BossStudySpec
from boss_core.contract import MODEL_CARD_FILE
from boss_core.programs.recipe.model_card import ModelCard
from boss_core.store import Store


def context(study: Study, store: Store) -> dict[str, Any]:
    assert isinstance(study.spec, BossStudySpec)
    trials, export = study.trials, study.overview.export
    staged = any(row.stage == "Distillation" for row in trials)
    warmup = {row.trial for row in trials if staged and row.stage != "Distillation"}
    card = read_optional(store, f"{export.key}/{MODEL_CARD_FILE}", ModelCard) if export else None
    probed = baseline.read(study, store)
    leaders = None if probed else stages.leaders(study, warmup)
    sampled = results.read_sample(study, store, study.winner, *leaders or ())
    variables: dict[str, Any] = {
        "staged": staged,
        "by_epochs": None,
        "spending": spending.of(study) if study.spec.budget else None,
        "stages": leaders and stages.compare(study, *leaders, sampled),
        "baseline": probed,
        "card": card,
        "classes": task.class_names(study, store, card),
        "task_section": task.section(study, store, card),
        "curves": curves.draw(study, store, sampled, warmup, study.winner),
        "phases": results.phases(sampled),
        "unconverged": results.unconverged(study, sampled),
    }
    if not study.ranking:
        return variables

    scores = ScoreAxis.fit(study.scores, study.spec.metric)
    best_so_far = partial(
        convergence.draw,
        study,
        scores,
        trials,
        startup=warmup,
        winner=study.winner,
        size=HALF_PAGE,
    )
    spent = list(itertools.accumulate(study.cost.of([row]) for row in trials))
    if study.spec.budget:
        epochs = list(itertools.accumulate(map(study.spent, trials)))
        variables["by_epochs"] = best_so_far(epochs, label="Epochs spent", name="epochs")
    else:
        variables["by_trial"] = best_so_far(
            [row.trial for row in trials], label="Trial", name="trials"
        )
    return variables | {
        "scores": scores,
        "by_cost": best_so_far(spent, label=study.cost.label, name="cost"),
        "trees": family_tree.draw(study),
        "by_parameter": parameters.searched(study),
        "scatter": parameters.draw(study, warmup),
    }
