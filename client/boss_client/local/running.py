"""Runs studies on this machine: SQLite for Postgres, a folder for S3 and processes for Jobs."""

import math
import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import cast

from optuna.storages import BaseStorage

from boss_client import installation
from boss_client.errors import BadInputError
from boss_client.local import machine, moves
from boss_client.local.exporting import refuse_a_taken_export_uri
from boss_client.local.guard import InputGuard
from boss_client.manifests import Manifest, located
from boss_client.storage.published import StatusFile
from boss_client.storage.run_folder import study_key
from boss_client.storage.run_lock import RunLock
from boss_core.api import reasons
from boss_core.api.augsearch import AUG_SEARCH, AugSearchStatus
from boss_core.api.bossstudy import BOSS_STUDY
from boss_core.api.recipe.policy import POLICY_KEY, PolicySource
from boss_core.api.spec import StudySpec
from boss_core.api.status import Status
from boss_core.store import FolderStore, Store, StoreError
from boss_operator.ledger.database import FolderBusyError, UnusableLedgerError, open_sqlite
from boss_operator.ledger.ledger import LedgerError
from boss_operator.methods import LAYOUTS, method_for
from boss_operator.reconcile.reconciler import Reconciler
from boss_operator.reconcile.spec import inheritance, policies
from boss_operator.reconcile.study import Notice, Study
from boss_operator.runners.local.processes import Command, ForkServers, Slot
from boss_operator.runners.local.runner import LocalRunner
from boss_operator.samplers.background import SharedPool

_POLL_SECONDS = 0.02
_RESYNC_SECONDS = 1


class LocalStudy:
    def __init__(
        self,
        manifest: Manifest,
        folder: Path,
        storage: BaseStorage,
        free_slots: list[Slot],
        fork_servers: ForkServers,
        *,
        allow_changes: bool = False,
        is_awaited: bool = False,
    ) -> None:
        key = key_of(manifest)
        self.manifest = manifest
        self.runner = LocalRunner(command_of(manifest), folder / key, free_slots, fork_servers)
        self._woken = threading.Event()
        store, pool = FolderStore(folder / key), SharedPool(wake=self._woken.set)
        self.notices: list[Notice] = []
        self.reconciler = Reconciler(
            LAYOUTS[manifest.kind.name],
            method_for,
            key,
            storage=storage,
            store=store,
            runner=self.runner,
            background=pool,
            notify=self.notices.append,
        )
        self.status: Status | None = None
        self.has_lost_its_export = False
        self.search: LocalStudy | None = None  # of this run, whose policy the study takes
        self.earlier: LocalStudy | None = None  # of this run, which the study continues
        self._folder = folder
        spec = local_spec(manifest, len(free_slots))
        gpus = int("CUDA_VISIBLE_DEVICES" in free_slots[0])
        moved = {}
        if stored := self.reconciler.ledger.spec:
            home = manifest.path.parent.resolve()
            moved = moves.find_moves(stored.written, spec, home, (folder / key).resolve())
        if continued := continued_by(manifest):
            moves.follow_earlier_study(store, str(folder / continued))
        self._study = Study(
            spec=spec,
            gpus=gpus,
            find_policy=self._find_policy,
            find_earlier=self._find_earlier,
            moves=moved,
        )
        self._last_news: object = None
        self._resync_at = 0.0
        has_scores = any(work.score is not None for work in self.reconciler.ledger.trials)
        if has_scores and not (folder / key).exists():
            raise BadInputError(
                f"{folder / key} is gone, but its trials are in the ledger. Restore it, or start "
                "again under another name or with another --dir."
            )
        self.remarks: list[str] = []
        self.guard = InputGuard(
            manifest,
            folder,
            store,
            self.remarks.append,
            has_scores=has_scores,
            allow_changes=allow_changes,
        )
        self.runner.obstacle_to = self.guard.obstacle_to
        self._is_awaited = is_awaited
        if not is_awaited:
            self.guard.refuse_to_resume()
        refuse_a_taken_export_uri(spec, store, self.reconciler.ledger.export, moved)
        self.lock = RunLock(folder / key)
        self._status_file = StatusFile(store)

    @property
    def over(self) -> bool:
        """A blocked study is over too, unless a running trial may still unblock it."""
        if self.status is None or self.status.phase in ("Pending", "Running"):
            return False
        if self.search and self.awaits_search:
            return self.search.over
        return not self.status.trials.running

    @property
    def awaits_search(self) -> bool:
        return self.search is not None and self.reconciler.ledger.spec is None

    def step(self) -> None:
        self.lock.renew()
        attempts = self.runner.observe()
        news = attempts, self.search and self.search.status, self.earlier and self.earlier.over
        quiet = news == self._last_news and not self._woken.is_set()
        only_queues = {attempt.state for attempt in attempts.values()} == {"Waiting"}
        if quiet and (only_queues or time.monotonic() < self._resync_at):
            return
        self._woken.clear()
        self._last_news, self._resync_at = news, time.monotonic() + _RESYNC_SECONDS
        is_first_pass = self.status is None
        self.status = self.reconciler.reconcile(self._study, self.status)
        self._status_file.write(self.status)
        if is_first_pass:
            self.guard.after_first_pass(finished=self.status.finished, is_awaited=self._is_awaited)
        self.has_lost_its_export |= any(n.reason == reasons.EXPORT_LOST for n in self.notices)
        if self.over:
            self.runner.stop_all()

    def _find_earlier(self, name: str) -> tuple[str, Store]:
        if self.earlier:
            ending = self.earlier.status if self.earlier.over else None
            if ending and ending.phase == "Blocked":
                raise inheritance.CannotContinueError(f"BossStudy {name} is blocked.")
            inheritance.wait_for(name, ending)
        key = study_key(BOSS_STUDY, name)
        return key, FolderStore(self._folder / key)

    def _find_policy(self, source: PolicySource) -> policies.FoundPolicy:
        if self.search and (name := source.aug_search):
            return policies.from_search(name, cast(AugSearchStatus | None, self.search.status))
        return stored_policy(source, self.manifest, self._folder)


def run_studies(
    manifests: Sequence[Manifest],
    folder: Path,
    on_step: Callable[[LocalStudy], None],
    *,
    allow_changes: bool = False,
) -> list[LocalStudy]:
    refuse_the_wrong_order(manifests)
    folder = folder.absolute()
    free_slots = machine.slots(most_at_once(manifests))
    with _explaining_errors(folder), ExitStack() as stack:
        folder.mkdir(parents=True, exist_ok=True)
        storage = stack.enter_context(open_sqlite(folder))
        fork_servers = stack.enter_context(closing(ForkServers()))
        studies = []
        awaited = {*map(awaited_by, manifests), *map(continued_by, manifests)}
        for manifest in manifests:
            studies.append(
                LocalStudy(
                    manifest,
                    folder,
                    storage,
                    free_slots,
                    fork_servers,
                    allow_changes=allow_changes,
                    is_awaited=key_of(manifest) in awaited,
                )
            )
            stack.callback(studies[-1].lock.close)
            stack.callback(studies[-1].guard.close)
        by_key = {key_of(study.manifest): study for study in studies}
        for study in studies:
            stack.callback(study.runner.stop_all)
            study.search = by_key.get(awaited_by(study.manifest) or "")
            study.earlier = by_key.get(continued_by(study.manifest) or "")
        for study in studies:  # called first, as it is added last
            stack.callback(study.runner.interrupt_all)
        searches_first = sorted(studies, key=lambda study: study.search is not None)
        while active := [study for study in searches_first if not study.over]:
            for study in active:
                study.step()
                on_step(study)
            time.sleep(_POLL_SECONDS)
        return studies


@contextmanager
def _explaining_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except FolderBusyError as error:
        raise BadInputError(f"--dir: {error}") from error
    except UnusableLedgerError as error:
        raise BadInputError(str(error)) from error
    except LedgerError as error:
        raise BadInputError(f"{error} during this run. Run again to go on from it.") from error
    except (OSError, StoreError) as error:
        raise BadInputError(
            f"Could not run in {folder}: {error}. Mend that, and run again. No trial is lost."
        ) from error


def stored_policy(source: PolicySource, manifest: Manifest, folder: Path) -> policies.FoundPolicy:
    """That of a file, or of a search that has finished in the run folder."""
    if source.uri:
        return policies.from_uri(located(source.uri, manifest.path))
    name = source.aug_search
    assert name
    earlier = folder / study_key(AUG_SEARCH, name) / POLICY_KEY
    if not earlier.exists():
        raise policies.NoPolicyError(
            f"No AugSearch named {name} is among the manifests, or has finished in "
            f"{folder}. Add its manifest to the command."
        )
    return policies.from_uri(str(earlier))


def key_of(manifest: Manifest) -> str:
    return study_key(manifest.kind, manifest.name)


def awaited_by(manifest: Manifest) -> str | None:
    """The key of the search whose policy the study takes, if any."""
    source = manifest.resource.spec.training.augmentation.policy
    return study_key(AUG_SEARCH, source.aug_search) if source and source.aug_search else None


def continued_by(manifest: Manifest) -> str | None:
    name = manifest.resource.spec.continues
    return study_key(BOSS_STUDY, name) if name else None


def refuse_the_wrong_order(manifests: Sequence[Manifest]) -> None:
    """So no studies can wait for each other."""
    for place, manifest in enumerate(manifests):
        if continued_by(manifest) in [*map(key_of, manifests[place:])]:
            name = manifest.resource.spec.continues
            raise BadInputError(f"spec.continueFrom: {name} must come before {manifest.name}")


def most_at_once(manifests: Sequence[Manifest]) -> int:
    """A study and those that wait for it never train together."""
    first: Counter[str] = Counter()
    later: Counter[str] = Counter()
    for manifest in manifests:
        awaited = awaited_by(manifest) or continued_by(manifest)
        parallel = manifest.resource.spec.trials.parallel
        (later if awaited else first)[awaited or key_of(manifest)] += parallel
    return (first | later).total()


def command_of(manifest: Manifest) -> Command:
    """The user's code is looked for beside the manifest, and runs with this environment."""
    spec, home = manifest.resource.spec, manifest.path.resolve().parent
    if spec.own_script:
        # `python` is that of the user's active environment or, if there is none, our own.
        is_active = os.getenv("VIRTUAL_ENV") or os.getenv("CONDA_PREFIX")
        paths = [os.getenv("PATH", os.defpath), str(Path(sys.executable).parent)]
        path = os.pathsep.join(paths if is_active else reversed(paths))
        return Command(["boss_trial.worker"], home, {"PATH": path})
    if not spec.has_own_code:
        return Command(["boss_trainer.worker"])
    firsts = {"PATH": Path(sys.executable).parent, "PYTHONPATH": home}
    env = {
        name: os.pathsep.join(filter(None, [str(first), os.getenv(name)]))
        for name, first in firsts.items()
    }
    if spec.trainer.command:
        return Command(["boss_trial.worker", *spec.trainer.command], home, env)
    return Command(["boss_trainer.worker"], home, env)


def local_spec(manifest: Manifest, slots: int) -> StudySpec:
    spec = manifest.located_spec
    for field, extra in spec.operator_extras.items():
        installation.require_extra(extra, f"{field}: {extra}")
    if not spec.runs_own_program:
        installation.require_trainer(f"{manifest.name} uses the built-in trainer. That")
    if spec.to_dict()["sampler"]["name"] == "gp":
        installation.require_gp_sampler()
    # A trial that waited for a slot would start with parents drawn from an older pool.
    parallel = min(spec.trials.parallel, slots * spec.trials_per_gpu)
    workers = spec.workers and spec.workers.replace(trials_per_gpu=math.ceil(parallel / slots))
    return spec.replace(trials=spec.trials.replace(parallel=parallel), workers=workers)
