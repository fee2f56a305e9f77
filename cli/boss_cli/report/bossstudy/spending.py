"""Where the epochs of a budget went."""

from typing import NamedTuple

from boss_cli.report.study import Study
from boss_core.api.kind import TrialRow


class Spending(NamedTuple):
    descent: list[TrialRow]
    """The winner, after the trials whose weights it carries on."""
    descent_epochs: int
    teachers: float
    """What the teachers of those trials cost, in epochs."""
    others: float
    export: int

    @property
    def total(self) -> float:
        return self.descent_epochs + self.teachers + self.others + self.export


def of(study: Study) -> Spending:
    descent = [study.by_number[trial] for trial in sorted(study.student_line)]
    epochs, export = sum(row.epochs or 0 for row in descent), study.overview.export
    return Spending(
        descent,
        epochs,
        teachers=sum(row.cost for row in descent) - epochs,
        others=sum(study.spent(r) for r in study.trials if r.trial not in study.student_line),
        export=(export and export.epochs) or 0,
    )
