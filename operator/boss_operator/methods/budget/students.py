"""Chooses the checkpoint that a budget's next trial starts from."""

from boss_core.contract import Checkpoint
from boss_operator.ledger.records import Trial
from boss_operator.methods.budget import curves, known_point, rungs
from boss_operator.methods.budget.search import Search
from boss_operator.methods.shared import parents

_CONTENDERS = 3


def choose(search: Search, rung: rungs.Rung, *, is_taught: bool) -> Checkpoint | None:
    """Return the student, or None to start from scratch.

    The first two rungs start from scratch, so that their trials are alike in all but parameters
    and may differ in shape. So does a later one, if more epochs would not help the best network.
    """
    spec, trials = search.spec, search.all_trials
    if rung.number < rungs.RUN_OFF or parents.is_plain(spec, trials):
        return None
    if parents.is_ignoring_students(search.trials):
        return None
    members = {member.trial: member for member in parents.eligible(spec, trials)}
    setbacks = [search.student_of(work) for work in search.relevant if work.went_wrong]
    candidates = [
        work
        for work in search.relevant
        if work.trial in members and sum(work is student for student in setbacks) < 2
    ]
    candidates.sort(key=lambda work: -curves.outlook(work, search.metric))
    if known_point.is_unbeaten(search):
        candidates = known_point.among(search, candidates)
    if not candidates:
        return None
    best = (rung.number == rungs.RUN_OFF and _contender(search, candidates)) or candidates[0]
    has_levelled_off = rung.number == rungs.LAST and search.enough_epochs
    if not is_taught and (has_levelled_off or curves.is_past_its_peak(best, search.metric)):
        return None
    return members[best.trial]


def _contender(search: Search, candidates: list[Trial]) -> Trial | None:
    """Return a network that is within noise of the best, and has not had its chance to go on."""
    fresh = [work for work in candidates if not search.student_of(work)][:_CONTENDERS]
    continued = {s.trial for work in search.relevant if (s := work.assignment.own_student)}
    for work in fresh:
        lead = curves.outlook(fresh[0], search.metric) - curves.outlook(work, search.metric)
        if work.trial not in continued and lead <= 2 * search.noise:
            return work
    return None
