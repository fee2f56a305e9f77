import pytest

from boss_core.redaction import Secrets
from boss_operator.kube.chart.store_keys import Keys, marked_keys, operators_keys

SHARED, ISOLATED = Keys("a", "b", isolated=False), Keys("c", "d", isolated=True)
OF_A_TEAM = ISOLATED.of_namespace("team")


@pytest.mark.parametrize("current", [SHARED, ISOLATED])
def test_keys_stay_unless_the_value_asks_for_a_change(current):
    assert operators_keys(current, isolate=current.isolated) == current
    changed = operators_keys(current, isolate=not current.isolated)
    assert changed.isolated != current.isolated
    assert changed.secret != current.secret


def test_the_operator_hides_a_namespaces_keys_in_what_a_trainer_prints():
    env = marked_keys(ISOLATED.to_secret(), ["other", "team"])
    printed = f"{OF_A_TEAM.key_id} {OF_A_TEAM.secret}"
    assert Secrets.of(env=env).redact(printed) == "[redacted] [redacted]"
