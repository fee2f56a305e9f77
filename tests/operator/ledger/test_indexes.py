import random

import pytest

from boss_operator.ledger.indexes import Index, grouped, ranked, scored, total, where
from boss_operator.methods.shared.assignments import new_trial
from tests.builders import ended, frozen_spec, started


def answers(trials):
    by_score = ranked(scored(trials), lambda work: work.score)
    groups = grouped(by_score, lambda work, count: work.trial % count, 3)
    return (
        [*by_score],
        [*where(by_score, lambda work, least: work.score >= least, 0.2)],
        [(key, [*group]) for key, group in groups.items()],
        total(trials, lambda work: work.score or 0),
    )


def test_an_index_answers_as_a_plain_list_does_in_whatever_order_trials_were_saved():
    spec, draw, index = frozen_spec(), random.Random(0), Index()
    for _ in range(300):
        work = started(new_trial(spec, draw.randint(0, min(len(index), 15)), "Warmup", {}))
        index.put(draw.choice([work, ended(work, draw.choice([None, 0.1, 0.2, 0.7]))]))
        assert answers(index) == answers([*index])
    assert [work.trial for work in index] == [*range(16)]
    with_scores = (work for work in index if work.score)
    assert answers(index)[0] == sorted(with_scores, key=lambda work: work.score)


def test_a_closure_is_refused_as_its_answer_would_go_stale():
    stage = "Warmup"
    with pytest.raises(AssertionError, match="as arguments"):
        where([], lambda work: work.stage == stage)
