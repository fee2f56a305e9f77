"""The last part of a budget: the export trains the winner on its validation data too."""

import math

from boss_operator.ledger.records import Exporting
from boss_operator.methods.budget import spending
from boss_operator.methods.shared.base import StudyState

_LENGTH = 1 / 8  # of the longest trial's


def with_refit(state: StudyState, export: Exporting) -> Exporting:
    """Return the export with the epochs of its refit, as far as the budget has them left."""
    if state.stopping or not (reserve := spending.reserve(state)):
        return export
    account, winner = spending.account(state), state.trials[export.trial]
    wanted = math.ceil(_LENGTH * max(work.epochs for work in state.trials))
    epochs = min(wanted, account.epochs_for(account.left + reserve))
    if not epochs or winner.assignment.is_baseline:
        return export
    assignment = state.spec.program.assign_refit(export.assignment, winner.assignment, epochs)
    return export.replace(assignment=assignment)
