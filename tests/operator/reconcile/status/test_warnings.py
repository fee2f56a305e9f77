"""The warnings of a study's Jobs become one list in its status."""

import pytest

from boss_core.api.status import MAX_WARNINGS

COPIES = {"reason": "Copies", "message": "3 are copies.", "count": 3, "examples": ["a = b"]}
GUESSING = {"reason": "Guessing", "message": "No better."}


def listed(status):
    return [warning.to_dict() for warning in status.warnings or []]


@pytest.mark.parametrize("maker", ["make_rig", "make_search"])
def test_those_of_the_preparation_show_before_any_trial_ends_and_in_the_report(request, maker):
    rig = request.getfixturevalue(maker)(dataset={"name": "cifar10"})
    rig.reconcile()
    assert listed(rig.finish("data", warnings=[COPIES])) == [COPIES]
    rig.restart()
    assert listed(rig.run_to_the_end()) == [COPIES]
    assert b"3 are copies." in rig.store.read("study.json", limit=2**20)


def test_those_of_other_data_go(make_rig):
    rig = make_rig(dataset={"uri": "s3://scans/chest"})
    rig.finish("data", warnings=[COPIES])
    rig.spec["dataset"] = {"uri": "s3://scans/fixed"}
    assert listed(rig.reconcile()) == []


def test_a_reason_is_listed_once_and_the_exports_go_when_the_study_is_extended(make_rig):
    rig = make_rig(total=2)
    status = rig.run_to_the_end(
        lambda work: {"warnings": [COPIES, GUESSING] if work.stage == "Export" else [COPIES]}
    )
    assert listed(status) == [COPIES, GUESSING]
    rig.spec["trials"]["total"] = 3
    assert listed(rig.reconcile()) == [COPIES]


def test_the_list_is_bounded(make_rig):
    many = [{"reason": f"R{number}", "message": "m"} for number in range(MAX_WARNINGS)]
    rig = make_rig()
    rig.finish("trial-0", warnings=many)
    assert listed(rig.finish("trial-1", warnings=[COPIES])) == many
