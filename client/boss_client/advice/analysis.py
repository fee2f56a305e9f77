"""Decides what the trials are evidence for. benchmarks/advice.py measures these thresholds."""

import statistics
from collections.abc import Mapping, Sequence

from boss_client.advice.continuation import as_typed, manifest_lines
from boss_client.advice.effects import Effects
from boss_client.advice.findings import Advice, Findings
from boss_client.advice.importance import importance
from boss_client.advice.peers import Peers, groups_of_peers
from boss_client.advice.widening import End, widened
from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.kind import BASELINE_STAGE, TrialRow
from boss_operator.samplers.space import Axis, axes_of

_FEWEST_COMPARISONS = 7  # and one more for each parameter
_EVIDENCE = 3  # the log of a Bayes factor
_BEST_TRIALS = 3
_EDGE = 0.25  # of a range
# In standard errors: an edge must be clearly better than some value, and still be rising.
_CLEAR_LEAD, _RISE = 2, 0.5


def analyse(name: str, spec: BossStudySpec, rows: Sequence[TrialRow]) -> Findings:
    searched = {n: a for n, a in axes_of(spec.parameters).items() if not a.sampled.single()}
    if not searched:
        return Findings()
    rows = [row for row in rows if _lies_in(searched, row)]
    groups = groups_of_peers(rows)
    axes = {n: axis for n, axis in searched.items() if any(_varies(n, peers) for peers in groups)}
    compared = sum(map(len, groups))
    if not axes or compared - len(groups) < _FEWEST_COMPARISONS + len(axes):
        message = (
            "Too few trials to tell which parameters matter: "
            f"{compared or 'none'} had the same start and length as another."
        )
        return Findings(advice=[Advice(message)])
    effects = Effects(axes, groups, spec.metric)
    evidence = {n: effects.evidence(n) for n in axes}
    if max(evidence.values()) < _EVIDENCE:
        message = (
            f"No parameter stands out from chance in {compared:,} comparable trials. "
            "Either none matters, or they are too few to tell."
        )
        return Findings(advice=[Advice(message)])

    shares = importance({n: axis for n, axis in axes.items() if evidence[n] > 0}, effects)
    scored = (row for row in rows if row.score is not None and row.stage != BASELINE_STAGE)
    best = sorted(scored, key=lambda row: -spec.metric.merit(row.score or 0))[:_BEST_TRIALS]
    advice, ranges = [], {}
    for parameter in (n for n in shares if n not in spec.program.traits.split_parameters):
        given, end = spec.parameters[parameter], _best_end(parameter, effects, best)
        if end and (wider := widened(parameter, given, end)):
            pick, side = (min, "lower") if end == "min" else (max, "upper")
            old, new = (as_typed(pick(each.numbers())) for each in (given, wider))
            message = (
                f"The best trials have {parameter} at the {side} edge of its range. "
                f"Widen it from {old} to {new}."
            )
            advice.append(Advice(message, parameter, end))
            ranges[parameter] = wider
    shares |= {n: 0.0 for n in axes if n not in shares}
    return Findings(shares, advice, [*manifest_lines(name, spec, ranges)] if ranges else [])


def _lies_in(axes: Mapping[str, Axis], row: TrialRow) -> bool:
    """Whether the row fits the spec. A damaged one may not, nor one that had a secret hidden."""
    return all(axes[n].parameter.has(x) for n, x in row.parameters.items() if n in axes)


def _varies(name: str, peers: Peers) -> bool:
    return len({row.parameters.get(name) for row in peers} - {None}) > 1


def _best_end(name: str, effects: Effects, best: Sequence[TrialRow]) -> End | None:
    """Return the end of the range that the best trials lie at, if the score rises towards it."""
    axis = effects.axes[name]
    units = [axis.to_unit(row.parameters[name]) for row in best if name in row.parameters]
    if axis.parameter.categories or 2 * len(units) <= len(best):
        return None
    end = round(usual := statistics.median(units))
    edge = axis.from_unit(end)
    inside = (axis.from_unit(abs(end - depth)) for depth in (_EDGE, 0.5, 0.75, 1))
    leads = [effects.lead(name, edge, other) for other in inside if other != edge]
    is_near = abs(usual - axis.to_unit(edge)) < _EDGE
    if is_near and leads[0] > _RISE and min(leads) > 0 and max(leads) > _CLEAR_LEAD:
        return "max" if end else "min"
    return None
