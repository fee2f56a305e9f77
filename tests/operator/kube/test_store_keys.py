import pytest

from boss_core.redaction import Secrets
from boss_operator.kube.chart.store_keys import Keys, marked_keys, operators_keys

SHARED, ISOLATED = Keys("a", "b", isolated=False), Keys("c", "d", isolated=True)
OF_A_TEAM = ISOLATED.of_namespace("team")


@pytest.mark.parametrize(
    ("current", "trials", "isolate", "expected"),
    [
        (None, SHARED, False, SHARED),
        (SHARED, None, False, SHARED),
        (SHARED, SHARED, False, SHARED),
        (ISOLATED, OF_A_TEAM, True, ISOLATED),
        (ISOLATED, SHARED, True, ISOLATED),  # the Job was cut short
    ],
)
def test_keys_stay_unless_the_value_asks_for_a_change(current, trials, isolate, expected):
    assert operators_keys(current, trials, isolate=isolate) == expected


@pytest.mark.parametrize(
    ("current", "trials", "isolate", "isolated"),
    [
        (None, None, True, True),
        (None, None, False, False),
        (None, SHARED, True, True),
        (None, OF_A_TEAM, True, True),  # the admin Secret was deleted
        (ISOLATED, OF_A_TEAM, False, False),
    ],
)
def test_new_keys_are_isolated_unless_the_value_is_false(current, trials, isolate, isolated):
    keys = operators_keys(current, trials, isolate=isolate)
    assert keys.isolated == isolated
    assert keys.secret not in {old.secret for old in (SHARED, ISOLATED, OF_A_TEAM)}


def test_the_operator_hides_a_namespaces_keys_in_what_a_trainer_prints():
    env = marked_keys(ISOLATED.to_secret(), ["other", "team"])
    printed = f"{OF_A_TEAM.key_id} {OF_A_TEAM.secret}"
    assert Secrets.of(env=env).redact(printed) == "[redacted] [redacted]"
