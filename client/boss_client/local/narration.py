"""The text that `boss run` prints for each kind's trials and results."""

from collections.abc import Iterator

from boss_core.api.augsearch import AugSearchStatus, AugTrialRow
from boss_core.api.bossstudy import BossStudyStatus
from boss_core.api.kind import BASELINE_STAGE, TrialRow
from boss_core.api.policy import describe
from boss_core.api.status import Status
from boss_core.formatting import as_text, format_score, without_noise


def origin(row: TrialRow) -> str:
    """Return where the trial comes from, in a few words."""
    return _search_origin(row) if isinstance(row, AugTrialRow) else _study_origin(row)


def closing_lines(status: Status) -> Iterator[str]:
    """Yield what a study that has succeeded has achieved."""
    if isinstance(status, AugSearchStatus):
        return _search_lines(status)
    assert isinstance(status, BossStudyStatus)
    return _study_lines(status)


def _study_origin(row: TrialRow) -> str:
    if row.stage == BASELINE_STAGE:
        return "baseline"
    if row.continues is not None:
        return f"from trial {row.continues} of the earlier study"
    roles = {"student": row.student, "teacher": "+".join(map(str, row.teachers)) or None}
    named = (f"{role} {trial}" for role, trial in roles.items() if trial is not None)
    return ", ".join(named) or ("warm-up" if row.stage == "Warmup" else "from scratch")


def _study_lines(status: BossStudyStatus) -> Iterator[str]:
    best, export = status.best, status.export
    assert best
    if status.reason not in ("Exported", "Searched"):
        yield f"{status.reason}. {status.message}"
    scores = {"validation": best.score, "test": best.test_score}
    if status.selected_on == "Test":
        scores = {"test (which also selected it)": best.score}
    listed = ", ".join(f"{format_score(s)} on {on}" for on, s in scores.items() if s is not None)
    if status.budget:
        yield status.budget.described()
    yield f"Succeeded. Trial {best.trial} won: {listed}"
    if export:
        yield f"the model is {export.uri}"
    else:
        yield "its parameters are " + ", ".join(
            f"{n}={as_text(without_noise(v) if isinstance(v, float) else v)}"
            for n, v in best.parameters.items()
        )


def _search_origin(row: AugTrialRow) -> str:
    if row.run is None:
        return f"comparison, {row.policy}"
    return f"run {row.run}" + ("" if row.confirms is None else f", confirms {row.confirms}")


def _search_lines(status: AugSearchStatus) -> Iterator[str]:
    assert status.policy
    yield f"Succeeded. {status.message}"
    yield from (f"  {describe(sub_policy)}" for sub_policy in status.policy.sub_policies)
    if compared := status.comparison:
        contenders = {
            "this policy": compared.searched,
            "no policy": compared.no_policy,
            "TrivialAugment": compared.trivial_augment,
        }
        for name, score in contenders.items():
            if score:
                mean = format_score(score.mean)
                if score.standard_error is not None:
                    mean += f" ± {format_score(score.standard_error, like=score.mean)}"
                yield f"{mean} on {compared.scored_on.lower()} with {name}"
    yield f"the policy is {status.policy.uri}"
