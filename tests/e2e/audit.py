"""What must be true after a chaos run."""

import re
from collections import Counter
from typing import NamedTuple

from boss_operator.runners.jobs.job_builder import STUDY_LABEL
from tests.e2e import inspection
from tests.e2e.chaos import RESOURCES, SEARCH, STUDY
from tests.e2e.faults import attempt_of, outputs_in, poll
from tests.e2e.recorder import KINDS
from tests.e2e.replay import replay


class Finding(NamedTuple):
    claim: str
    holds: bool
    evidence: str


class Audit:
    def __init__(self, system, recorder, chaos):
        self._system = system
        self._recorder = recorder
        self._budgets = chaos.budgets
        self._on_workers = chaos.on_workers
        self._status = {n: inspection.status_of(system, path) for n, path in RESOURCES.items()}
        self._rows = {n: inspection.ledger_rows(system, s) for n, s in self._status.items()}
        self._attempts = {
            (name, attempt["key"]): attempt
            for name, rows in self._rows.items()
            for row in rows
            for attempt in row["work"]["attempts"]
        }
        ours = (j for j in recorder.versions("jobs") if _study_of(j) in RESOURCES)
        self._jobs = {job["metadata"]["uid"]: job for job in ours}

    def findings(self, replays):
        """`replays` is how many resumed trials are run again without a break, at most."""
        return [
            *(self._spent_its_budget(name) for name in RESOURCES),
            *(self._has_each_trial_once(name) for name in RESOURCES),
            self._blames_the_infrastructure(),
            self._ran_each_attempt_once(),
            self._started_no_attempt_twice(),
            nothing_is_left(self._system, *RESOURCES),
            self._published(STUDY, "export"),
            self._published(SEARCH, "policy"),
            self._kept_its_secrets(),
            self._resumed(),
            self._resumed_exactly(replays),
        ]

    def _spent_its_budget(self, name):
        status, budget = self._status[name], self._budgets[name]
        counts = {state: count for state, count in status["trials"].items() if count}
        holds = status["phase"] == "Succeeded" and counts == {"succeeded": budget}
        evidence = f"{status['phase']}, {tally(counts)} of {budget}"
        return Finding(f"{name} succeeded, as did its whole budget", holds, evidence)

    def _has_each_trial_once(self, name):
        rows = self._rows[name]
        found = sorted((row["work"]["assignment"]["trial"], row["state"]) for row in rows)
        holds = found == [(trial, "COMPLETE") for trial in range(self._budgets[name])]
        states = tally(Counter(state for _, state in found))
        return Finding(f"{name} has each trial once in Postgres", holds, states)

    def _blames_the_infrastructure(self):
        faults = [attempt["fault"] for attempt in self._attempts.values() if "fault" in attempt]
        wrong = [fault for fault in faults if fault["cause"] != "Infrastructure"]
        evidence = str(wrong) if wrong else tally(Counter(fault["reason"] for fault in faults))
        return Finding("no fault was put down to a trial or its settings", not wrong, evidence)

    def _ran_each_attempt_once(self):
        jobs = Counter(attempt_of(job) for job in self._jobs.values())
        trials = Counter({key: n for key, n in jobs.items() if key[1].startswith("trial")})
        recorded = Counter(key for key in self._attempts if key[0] != self._on_workers)
        odd = [*(trials - recorded), *(recorded - trials)]
        evidence = f"{trials.total()} Jobs, {recorded.total()} attempts {odd or ''}"
        return Finding("each attempt without workers had one Job", not odd, evidence)

    def _started_no_attempt_twice(self):
        starts = Counter(key for key, _ in self._outputs() if key[0] == self._on_workers)
        ours = {key: it for key, it in self._attempts.items() if key[0] == self._on_workers}
        odd = [key for key, count in starts.items() if count > 1]
        odd += [key for key, attempt in ours.items() if "fault" not in attempt and not starts[key]]
        odd += [key for key in starts if key[1].startswith("trial") and key not in ours]
        evidence = f"{starts.total()} starts, {len(ours)} attempts {odd or ''}"
        return Finding("workers started no attempt twice", bool(starts) and not odd, evidence)

    def _outputs(self):
        pods = (pod for pod in self._recorder.versions("pods") if _study_of(pod) in RESOURCES)
        by_name = {pod["metadata"]["name"]: pod for pod in pods}
        return [
            ((_study_of(by_name[name]), key), output)
            for (name, _), log in self._recorder.logs("trainer").items()
            if name in by_name
            for key, output in outputs_in(by_name[name], log)
        ]

    def _published(self, name, field):
        file = self._status[name].get(field)
        digest = file and inspection.digest_in_s3(self._system, file["uri"])
        holds = bool(file) and digest == file["digest"]
        return Finding(f"the {field} in S3 has the digest in the status", holds, f"{digest!s:.19}")

    def _kept_its_secrets(self):
        code = """
            import json, os, sqlalchemy
            password = sqlalchemy.make_url(os.environ["BOSS_DATABASE_URL"]).password
            print(json.dumps([password, os.environ["AWS_SECRET_ACCESS_KEY"]]))
        """
        secrets = inspection.in_operator(self._system, code)
        places = {kind: list(map(str, self._recorder.versions(kind))) for kind in KINDS}
        for container in ("operator", "trainer"):
            places[f"{container} logs"] = list(self._recorder.logs(container).values())
        leaks = [
            place
            for place, texts in places.items()
            if any(secret in text for secret in secrets for text in texts)
        ]
        lives = {restarts for _, restarts in self._recorder.logs("operator")}
        last = inspection.operator_container(self._system)["restartCount"]
        saw_all = all(places.values()) and lives >= set(range(min(lives), last + 1))
        read = tally({place: len(texts) for place, texts in places.items()})
        evidence = f"found in {leaks}" if leaks else f"read {read}"
        return Finding("no secret was shown", saw_all and not leaks, evidence)

    def _resumed(self):
        given = [key for key, attempt in self._attempts.items() if "resumes" in attempt]
        used = self._resumed_epochs()
        evidence = f"{len(given)} were given a snapshot, {len(used)} lived to train from it"
        return Finding("attempts resumed from snapshots", bool(used), evidence)

    def _resumed_epochs(self):
        """Read resumed epochs from the logs, as starting over would give the same weights."""
        return {
            attempt: int(match[1])
            for attempt, output in self._outputs()
            if (match := re.search(r"Resuming after epoch (\d+)", output))
        }

    def _resumed_exactly(self, replays):
        resumed = self._resumed_epochs()
        works = [row["work"] for row in self._rows[STUDY]]
        works = [work for work in works if (STUDY, work["attempts"][-1]["key"]) in resumed]
        works = [work for work in works if "weights" in work.get("outcome", {})][:replays]
        model = next(job for job in self._jobs.values() if _study_of(job) == STUDY)
        keys = [work["attempts"][-1]["key"] for work in works]
        results = replay(self._system, self._status[STUDY]["uri"], keys, model)
        digests = [result["weights"] for result in results]
        holds = bool(works) and digests == [work["outcome"]["weights"] for work in works]
        evidence = ", ".join(
            f"trial {work['assignment']['trial']} ({work['stage']}, "
            f"{len(work['attempts'])} attempts)"
            for work in works
        )
        return Finding("resumed trials have the weights of unbroken ones", holds, evidence)


def nothing_is_left(system, *studies):
    def left():
        found = inspection.children(system, "jobs,pods,services,networkpolicies", *studies)
        return [thing["metadata"]["name"] for thing in found]

    claim = "no Job, pod, Service or NetworkPolicy is left"
    try:
        poll(lambda: not left(), "the garbage collector", timeout=60)
    except TimeoutError:
        return Finding(claim, False, ", ".join(left()))
    return Finding(claim, True, "")


def _study_of(thing):
    return thing["metadata"].get("labels", {}).get(STUDY_LABEL)


def tally(counts):
    return ", ".join(f"{count} {name}" for name, count in counts.items())
