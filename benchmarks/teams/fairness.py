"""Two namespaces and three studies contend for two GPUs, in real containers.

One team has a study on workers and one with a Job for each trial. The other comes late, with one
study.
"""

import itertools
import time
from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple

from benchmarks.teams import site
from boss_operator.runners.jobs.job_builder import STUDY_LABEL
from tests.e2e.faults import poll
from tests.e2e.inspection import status_of
from tests.e2e.local import LocalCluster
from tests.e2e.recorder import Recorder, recording

SLOTS = 2
SECONDS = 480
FAIR = 0.4, 0.6


class Span(NamedTuple):
    namespace: str
    study: str
    start: float
    end: float


def sleeper(name: str, seconds: int, **spec: object) -> dict:
    return site.sleeper(name, seconds, trials={"total": 1000, "parallel": SLOTS}, **spec)


def spans_of(recorder: Recorder) -> list[Span]:
    """Find when each pod with a GPU got its node, and when its container exited."""
    spans = {}
    for pod in recorder.versions("pods"):
        metadata, status = pod["metadata"], pod["status"]
        placed = [c for c in status.get("conditions", []) if c["type"] == "PodScheduled"]
        limits = pod["spec"]["containers"][0].get("resources", {}).get("limits", {})
        if "nvidia.com/gpu" in limits and placed and placed[0]["status"] == "True":
            states = (c["state"] for c in status.get("containerStatuses", []))
            end = next(states, {}).get("terminated", {}).get("finishedAt")
            gone = metadata.get("deletionTimestamp") or datetime.now(UTC).isoformat()
            times = placed[0]["lastTransitionTime"], end or gone
            start, end = (datetime.fromisoformat(text).timestamp() for text in times)
            name = metadata["labels"][STUDY_LABEL]
            spans[metadata["uid"]] = Span(metadata["namespace"], name, start, max(start, end))
    return list(spans.values())


def most_at_once(spans: list[Span]) -> int:
    changes = sorted([*((s.start, 1) for s in spans), *((s.end, -1) for s in spans)])
    return max(itertools.accumulate(change for _, change in changes))


def contend(a: LocalCluster, b: LocalCluster) -> tuple[float, float]:
    """Returns the period in which both teams had studies waiting."""
    a.apply(sleeper("early", 20, workers={}))
    poll(lambda: status_of(a, "bossstudy/early").get("trials", {}).get("running") == SLOTS, "it")
    a.apply(sleeper("second", 30))
    b.apply(sleeper("late", 10))
    started = time.time()
    time.sleep(SECONDS)
    for team, name in ((a, "second"), (b, "late")):
        print(f"{name}: {status_of(team, f'bossstudy/{name}')['conditions'][0]['message']}")
    return started, started + SECONDS


def contest() -> site.Checks:
    with site.empty_site() as teams, recording(teams.release) as recorder:
        a, b = teams.a, teams.b
        limits = {"total": SLOTS}
        teams.upgrade({"watchNamespaces": [a.namespace, b.namespace], "gpuLimits": limits})
        started, ended = contend(a, b)
        spans = spans_of(recorder)

    by_study, by_team = Counter[str](), Counter[str]()
    for span in spans:
        inside = max(0, round(min(span.end, ended) - max(span.start, started)))
        by_study[span.study] += inside
        by_team[span.namespace] += inside
    print(*(f"{name} held a GPU for {held} s." for name, held in by_study.items()), sep="\n")
    print(f"The two slots were in use for {by_team.total() / SLOTS / SECONDS:.0%} of the time.")
    share, most = by_team[b.namespace] / by_team.total(), most_at_once(spans)
    yield f"The teams had {1 - share:.0%} and {share:.0%} of the time", FAIR[0] <= share <= FAIR[1]
    yield f"At most {most} GPUs were held, of {SLOTS} allowed", most <= SLOTS
