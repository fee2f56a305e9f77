import numpy as np
import pytest

from boss_core.programs.recipe.dataset import Dataset
from boss_trainer.data.audit.regrouping import keep_duplicates_together


@pytest.mark.parametrize("seed", range(20))
def test_neither_copies_nor_the_users_groups_are_parted(seed):
    random = np.random.default_rng(seed)
    clusters, groups = random.integers(2000, size=300), np.arange(300) // 3
    sides = random.choice(3, 100, p=[0.6, 0.2, 0.2])[groups]
    drawn = {name: np.flatnonzero(sides == side) for side, name in enumerate("abc")}
    dataset = Dataset(uri="images", split_seed=seed)
    regrouped = keep_duplicates_together(
        drawn, clusters, dataset, labels=groups % 2, groups=groups
    )
    assert sorted(np.concatenate([*regrouped.values()])) == [*range(300)]
    for units in (clusters, groups):
        assert sum(len(set(units[members])) for members in regrouped.values()) == len(set(units))
    for name, members in regrouped.items():
        assert len(members) == pytest.approx(len(drawn[name]), rel=0.3)
