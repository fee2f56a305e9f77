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
from boss_core.api.metric import Metric
from boss_core.api.parameters import Value
from boss_operator.samplers.space import Axis, axes_of

_FEWEST_COMPARISONS = 7  # and one more for each parameter
_EVIDENCE, _EVIDENCE_TO_WIDEN = 3, 2  # each is the log of a Bayes factor
_BEST_TRIALS = 3
_EDGE = 0.25  # of a range
# In standard errors: an edge must be clearly better than some value, and still be rising.
_CLEAR_LEAD, _RISE, _NEARBY_RISE = 2, 0.5, 1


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
        if (
            end
            and evidence[parameter] > _EVIDENCE_TO_WIDEN
            and _rises_nearby(parameter, end, axes, groups, spec.metric)
            and (wider := widened(parameter, given, end))
        ):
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
    edge, *inside = _edge_and_inside(axis, end)
    leads = [effects.lead(name, edge, other) for other in inside]
    is_near = abs(usual - axis.to_unit(edge)) < _EDGE
    if is_near and leads[0] > _RISE and min(leads) > 0 and max(leads) > _CLEAR_LEAD:
        return "max" if end else "min"
    return None


def _rises_nearby(
    name: str, end: End, axes: Mapping[str, Axis], groups: Sequence[Peers], metric: Metric
) -> bool:
    """Whether the scores in that half of the range rise towards its end, by themselves.

    A smooth curve through all the trials makes a slope of a plateau that lies beside a cliff.
    """
    axis, unit = axes[name], int(end == "max")

    def is_near(row: TrialRow) -> bool:
        if row.score is None or name not in row.parameters:
            return False
        return abs(axis.to_unit(row.parameters[name]) - unit) <= 0.5

    near = [own for peers in groups if len(own := [*filter(is_near, peers)]) > 1]
    edge, inner = _edge_and_inside(axis, unit)[:2]
    return bool(near) and Effects(axes, near, metric).lead(name, edge, inner) > _NEARBY_RISE


def _edge_and_inside(axis: Axis, end: int) -> list[Value]:
    """Return the value at one end of the range, and then others that lie ever further from it."""
    depths = 0, _EDGE, 0.5, 0.75, 1
    return [*dict.fromkeys(axis.from_unit(abs(end - depth)) for depth in depths)]
