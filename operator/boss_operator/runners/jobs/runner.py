"""Creates, lists and deletes the Jobs of one study: one for each attempt, or workers."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from boss_core.api import reasons
from boss_core.api.spec import StudySpec
from boss_core.store import Store, stays_inside
from boss_operator.kube_api import Api, Object, RefusedError
from boss_operator.ledger.records import Fault, Lease, Work
from boss_operator.runners import Observation, StartRefusedError
from boss_operator.runners.gpu_quota import GpuQuota, NoQuota
from boss_operator.runners.jobs import group, kueue, observation
from boss_operator.runners.jobs.group_observation import observe_group
from boss_operator.runners.jobs.group_throttle import GroupThrottle
from boss_operator.runners.jobs.job_builder import (
    ATTEMPT_ANNOTATION,
    OWNER_LABEL,
    REVISION_ANNOTATION,
    WORKER_ANNOTATION,
    Owner,
    build_jobs,
    build_worker,
    deadline_seconds,
)
from boss_operator.runners.jobs.logs import LogCollector
from boss_operator.runners.jobs.pod import rules
from boss_operator.runners.jobs.pod.builder import claim_references
from boss_operator.runners.jobs.pod.claims import Claims, read_claims
from boss_operator.runners.jobs.pod.resources import gpus_of_job
from boss_operator.runners.workers.mailbox import Mailbox
from boss_operator.runners.workers.pool import WorkerPool
from boss_operator.runners.workers.worker import WorkerJob
from boss_operator.settings import Settings

_Pods = dict[str, dict[int, Object]]  # by attempt or worker, and then by rank

_TIME_TO_BE_SCHEDULED = timedelta(seconds=30)
_PREEMPTED_UNSCHEDULED = Fault.infrastructure(
    reasons.PREEMPTED, "It was not scheduled, so it gave up its GPUs to another study."
)


class JobRunner:
    def __init__(
        self,
        api: Api,
        owner: Owner,
        settings: Settings,
        store: Store,
        quota: GpuQuota | None = None,
    ) -> None:
        self.revision = settings.model_dump_json(
            include={"store", "trainer"}, exclude={"trainer": {"image"}}
        )
        self._quota = quota or NoQuota()
        self.workers = WorkerPool(Mailbox(store), self._create_worker, api.delete_job, self._quota)
        self._api = api
        self._owner = owner
        self._settings = settings
        self._selector = f"{OWNER_LABEL}={owner.uid}"
        self._logs = LogCollector(api, store)
        self._throttle = GroupThrottle()
        self._connected: set[str] = set()  # the UIDs of the groups' Jobs that have their Services
        self._job_names: dict[str, str] = {}
        self._leases: dict[str, Lease] = {}

    def start(self, work: Work, spec: StudySpec) -> None:
        if work.attempt.nodes and (fault := self._throttle.acquire(datetime.now(UTC))):
            raise StartRefusedError(fault)
        if spec.uses_workers and work.assignment.needs_gpu and not work.attempt.nodes:
            self.workers.start(work, spec, deadline_seconds(work, spec, self._settings))
        else:
            claims = self._usable_claims(spec)
            self._create(spec, *build_jobs(work, spec, self._owner, self._settings, claims))

    def claims(self, spec: StudySpec) -> Claims:
        return read_claims(self._api, claim_references(spec, self._settings))

    def observe(self) -> dict[str, Observation]:
        # From the API server, not from a cache: a Job that seems to be missing counts as lost.
        all_jobs = self._api.list_jobs(self._selector)
        all_pods = self._api.list_pods(self._selector)
        now = datetime.now(UTC)
        self._leases = {
            pod["metadata"]["uid"]: lease
            for pod in all_pods
            if pod["metadata"].get("ownerReferences") and (lease := observation.lease_of(pod, now))
        }
        jobs, pods = _by(ATTEMPT_ANNOTATION, all_jobs), _by_rank(ATTEMPT_ANNOTATION, all_pods)
        self._job_names = {key: job["metadata"]["name"] for key, job in jobs.items()}
        seen = self._observe(jobs, pods, now)
        groups = {key: job for key, job in jobs.items() if group.is_group(job)}
        seen |= self._connect(groups)
        self._throttle.note({key: seen[key] for key in groups}, now)
        self._logs.follow(pods, seen)

        jobs, pods = _by(WORKER_ANNOTATION, all_jobs), _by_rank(WORKER_ANNOTATION, all_pods)
        jobs = {name: job for name, job in jobs.items() if name == job["metadata"]["name"]}
        workers = {
            name: WorkerJob(
                own,
                _annotation(jobs.get(name), REVISION_ANNOTATION),
                name in pods,
                gpus_of_job(jobs[name]) if name in jobs else 0,
            )
            for name, own in self._observe(jobs, pods, now).items()
        }
        return seen | self.workers.observe(workers)

    def stop(self, attempt_key: str) -> None:
        self.workers.stop(attempt_key)
        if name := self._job_names.pop(attempt_key, None):
            self._logs.copy_now(attempt_key)
            self._api.delete_job(name)

    def scale(
        self, spec: StudySpec, revision: str, active: Sequence[Work], *, expects_more: bool
    ) -> None:
        # A group cannot use idle workers, and needs their GPUs.
        expects_more &= not any(work.attempt.nodes for work in active)
        self.workers.scale(spec, revision, active, expects_more=expects_more)

    def leases(self) -> dict[str, Lease]:
        return self._leases

    def delete_all(self) -> bool:
        """Delete the Jobs, and return whether all were gone already, with their pods."""
        jobs, now = self._api.list_jobs(self._selector), datetime.now(UTC)
        for job in jobs:
            self._api.delete_job(job["metadata"]["name"])
        return not (jobs or any(_lingers(p, now) for p in self._api.list_pods(self._selector)))

    def _observe(
        self, jobs: dict[str, Object], pods: _Pods, now: datetime
    ) -> dict[str, Observation]:
        seen = {
            key: Observation("Stopping")
            for key, own in pods.items()
            if any(_lingers(pod, now) for pod in own.values())
        }
        for key, job in jobs.items():
            own = pods.get(key, {})
            if group.is_group(job):
                seen[key] = observe_group(job, own, self._warnings, now)
            else:
                seen[key] = observation.observe(job, own.get(0), self._warnings, now)
            if seen[key].fault == observation.NOT_ADMITTED:
                seen[key] = Observation("Waiting", kueue.why_suspended(self._api, job))
        unscheduled = [key for key in jobs if seen[key].state == "Waiting" and not seen[key].node]
        if unscheduled and self._blocks_others(jobs[unscheduled[0]], now):
            seen[unscheduled[0]] = Observation("Ended", _PREEMPTED_UNSCHEDULED)
        return seen

    def _connect(self, groups: dict[str, Object]) -> dict[str, Observation]:
        """Give new groups their Services, and end those that are refused one.

        A Service can only follow the Job that owns it, and the operator may die in between.
        """
        self._connected &= {job["metadata"]["uid"] for job in groups.values()}
        refused = {}
        for key, job in groups.items():
            if job["metadata"]["uid"] in self._connected:
                continue
            try:
                for part in group.network_of(job, with_policy=self._settings.network_policies):
                    self._api.ensure(part)
                self._connected.add(job["metadata"]["uid"])
            except RefusedError as error:
                message = f"The pods of a trial cannot be connected. {error}"
                refused[key] = Observation("Ended", Fault.configuration("NetworkRefused", message))
        return refused

    def _blocks_others(self, job: Object, now: datetime) -> bool:
        """Whether a Job with no node holds quota that another study is waiting for."""
        age = now - datetime.fromisoformat(job["metadata"]["creationTimestamp"])
        gpus = gpus_of_job(job)
        return bool(gpus) and age > _TIME_TO_BE_SCHEDULED and self._quota.should_release(gpus, age)

    def _create_worker(self, work: Work, spec: StudySpec) -> None:
        claims = self._usable_claims(spec)
        self._create(spec, build_worker(work, spec, self._owner, self._settings, claims))

    def _usable_claims(self, spec: StudySpec) -> Claims:
        if (claims := self.claims(spec)).fault:
            raise StartRefusedError(claims.fault)
        return claims

    def _create(self, spec: StudySpec, job: Object, *fallbacks: Object) -> None:
        template, pod = spec.pod_template or {}, job["spec"]["template"]
        namespace, labels = self._api.namespace, self._api.namespace_labels
        if fault := rules.refusal(template, pod, namespace, self._settings.release, labels):
            raise StartRefusedError(fault)
        gpus = gpus_of_job(job)
        # A baseline has one pod, but is of no use if the trials after it cannot run.
        of_a_trial = gpus // job["spec"].get("parallelism", 1) * spec.nodes
        if gpus and (fault := self._quota.refusal(of_a_trial) or self._quota.acquire(gpus)):
            raise StartRefusedError(fault)
        try:
            self._api.create_job(job)
        except RefusedError as error:
            # For half a minute after it starts, an API server may not know the owner's kind.
            if "cannot find RESTMapping" in str(error):
                raise StartRefusedError(
                    Fault.infrastructure("ApiServerStarting", str(error))
                ) from error
            if fallbacks:
                return self._create(spec, *fallbacks)
            advice = "Raise the quota, or edit spec.resources or spec.podTemplate."
            raise StartRefusedError(
                Fault.configuration(reasons.JOB_REFUSED, f"{advice} {error}")
            ) from error

    def _warnings(self, subject: Object) -> list[Object]:
        return self._api.list_warnings(subject["metadata"]["uid"])


def _lingers(pod: Object, now: datetime) -> bool:
    is_owned = pod["metadata"].get("ownerReferences")  # nothing would ever delete an orphan
    return bool(is_owned and pod["spec"].get("nodeName")) and observation.lingers(pod, now)


def _annotation(found: Object | None, name: str) -> str | None:
    return found["metadata"].get("annotations", {}).get(name) if found else None


def _by_rank(annotation: str, pods: list[Object]) -> _Pods:
    found: _Pods = {}
    for rank in sorted({*map(group.rank_of, pods)}):
        for key, pod in _by(annotation, [p for p in pods if group.rank_of(p) == rank]).items():
            found.setdefault(key, {})[rank] = pod
    return found


def _by(annotation: str, objects: list[Object]) -> dict[str, Object]:
    """Index objects by an annotation, oldest first. Of two with one value, keep the newer."""
    return {
        key: found
        for found in sorted(objects, key=lambda found: found["metadata"]["creationTimestamp"])
        if (key := _annotation(found, annotation))
        # Users can make such objects too, and the operator writes a log under the key.
        if stays_inside(key)
    }
