"""Trials on two pods, which find each other through the cluster's DNS."""

import random

from tests.e2e import group_chaos
from tests.e2e.audit import nothing_is_left
from tests.e2e.inspection import kubectl_boss, ledger_rows, status_of


def test_the_built_in_trainer_and_a_torchrun_script_train_on_two_pods(system, tmp_path):
    built_in = [
        group_chaos.study(name, "built-in", total=1, nodes=nodes)
        for name, nodes in (("one-pod", 1), ("two-pods", 2))
    ]
    for study in built_in:
        study["spec"]["training"]["epochs"] = 8
    script = group_chaos.study("torchrun", "torchrun", total=2, warmup=1, parallel=1)
    script["spec"]["script"]["command"].append("--init-from={student}")
    script["spec"] |= {"distillation": {}, "training": {"epochs": 2}}
    system.apply(*built_in, script)
    names = ["one-pod", "two-pods", "torchrun"]
    system.kubectl("wait", "--for=condition=Finished", "bossstudy", *names, "--timeout=8m")

    one, two, warm = statuses = [status_of(system, f"bossstudy/{name}") for name in names]
    assert [status["phase"] for status in statuses] == ["Succeeded"] * 3
    assert two["best"]["score"] > 0.9
    assert abs(one["best"]["score"] - two["best"]["score"]) < 0.02
    assert warm["best"]["score"] == 4  # two epochs on top of its student's two, on both pods
    rows = ledger_rows(system, two) + ledger_rows(system, warm)
    assert [[a["nodes"] for a in row["work"]["attempts"]] for row in rows] == [[2]] * 3
    assert kubectl_boss(system, tmp_path)("logs", "torchrun", "--trial=1").count("Trial 1: ") == 2
    assert nothing_is_left(system, *names).holds
    system.kubectl("delete", "bossstudy", *names)


def test_either_pod_may_be_struck_at_any_moment(local_system):
    with group_chaos.slow_uploads(local_system):
        plans = group_chaos.plan(random.Random(0), trials=2)
        chaos = group_chaos.Round(local_system, "struck", "shell", plans)
        findings = chaos.run(parallel=2)
    assert [finding for finding in findings if not finding.holds] == []
    assert {hit.rank for hit in chaos.hits.values()} == {0, 1}
