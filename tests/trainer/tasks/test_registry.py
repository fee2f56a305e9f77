import subprocess
import sys

import pytest

from boss_core.tasks import TASKS
from boss_trainer.models import CLASSIFIERS
from boss_trainer.tasks.custom import CustomDefinition
from boss_trainer.tasks.registry import definition_of


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_a_declared_task_has_a_definition_with_its_networks(task):
    definition = definition_of(task.name)
    assert not isinstance(definition, CustomDefinition)
    assert set(definition.networks()) == set(task.models or CLASSIFIERS)


def test_the_report_reaches_every_task_without_the_trainers_libraries():
    code = "import sys, boss_trainer.tasks.registry; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"torch", "PIL", "scipy", "xxhash"}.isdisjoint(imported)
