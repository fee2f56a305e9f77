"""Runs studies on this machine: SQLite for Postgres, a folder for S3 and processes for Jobs."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import cast

from optuna.storages import BaseStorage

from boss_client.errors import BadInputError
from boss_client.local import moves, plan
from boss_client.local.export_uri import check_export_uri
from boss_client.local.inputs.guard import InputGuard
from boss_client.manifests import Manifest
from boss_client.storage.published import StatusFile
from boss_client.storage.run_folder import study_key
from boss_client.storage.run_lock import RunLock
from boss_core.api import reasons
from boss_core.api.augsearch import AugSearchStatus
from boss_core.api.bossstudy import BOSS_STUDY
from boss_core.api.policy import PolicySource
from boss_core.api.status import Status
from boss_core.store import FolderStore, Store, StoreError
from boss_operator.ledger.database import FolderBusyError, UnusableLedgerError, open_sqlite
from boss_operator.ledger.ledger import LedgerError
from boss_operator.methods import LAYOUTS, method_for
from boss_operator.reconcile.reconciler import Reconciler
from boss_operator.reconcile.spec import inheritance, policies
from boss_operator.reconcile.study import Notice, Study
from boss_operator.runners import Observation
from boss_operator.runners.local.processes import ForkServers, Slot
from boss_operator.runners.local.runner import LocalRunner
from boss_operator.samplers.background import SharedPool

_POLL_SECONDS = 0.02
_RESYNC_SECONDS = 1


class LocalStudy:
    """One study of a run: its reconciler and its runner, which `step` drives."""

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
        key = plan.key_of(manifest)
        self.manifest = manifest
        self.runner = LocalRunner(
            plan.command_of(manifest), folder / key, free_slots, fork_servers
        )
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
            wake=self._woken.set,
            notify=self.notices.append,
        )
        self.status: Status | None = None
        self.export_lost = False
        self.search: LocalStudy | None = None  # of this run, whose policy the study takes
        self.earlier: LocalStudy | None = None  # of this run, which the study continues
        self._folder = folder
        spec = plan.local_spec(manifest, len(free_slots))
        gpus = int("CUDA_VISIBLE_DEVICES" in free_slots[0])
        moved = {}
        if stored := self.reconciler.ledger.spec:
            home = manifest.path.parent.resolve()
            moved = moves.find_moves(stored.written, spec, home, (folder / key).resolve())
        if continued := plan.continued_by(manifest):
            moves.follow_earlier_study(store, str(folder / continued))
        self._study = Study(
            spec=spec,
            gpus=gpus,
            find_policy=self._find_policy,
            find_earlier=self._find_earlier,
            moves=moved,
        )
        self._last_observed: object = None
        self._resync_at = 0.0
        has_scores = any(work.score is not None for work in self.reconciler.ledger.trials)
        if has_scores and not (folder / key).exists():
            raise BadInputError(
                f"{folder / key} is gone, but its trials are in the ledger. Restore it, or start "
                "again under another name or with another --dir."
            )
        self.messages: list[str] = []
        self.guard = InputGuard(
            manifest,
            folder,
            store,
            self.messages.append,
            has_scores=has_scores,
            allow_changes=allow_changes,
        )
        self.runner.obstacle_to = self.guard.obstacle_to
        self._is_awaited = is_awaited
        if not is_awaited:
            self.guard.refuse_to_resume()
        check_export_uri(spec, store, self.reconciler.ledger.export, moved)
        self.lock = RunLock(folder / key)
        self._status_file = StatusFile(store)

    @property
    def is_done(self) -> bool:
        """Whether this run is done with it. A running trial may yet unblock a blocked study."""
        if self.status is None or self.status.in_progress:
            return False
        if self.search and self.awaits_search:
            return self.search.is_done
        return not self.status.trials.running

    @property
    def awaits_search(self) -> bool:
        return self.search is not None and self.reconciler.ledger.spec is None

    def step(self) -> None:
        """Reconcile the study if anything has changed, or if a resync is due."""
        self.lock.renew()
        attempts = self.runner.observe()
        observed = (
            attempts,
            self.search and self.search.status,
            self.earlier and self.earlier.is_done,
        )
        quiet = observed == self._last_observed and not self._woken.is_set()
        only_queues = attempts and all(a == Observation("Waiting") for a in attempts.values())
        if quiet and (only_queues or time.monotonic() < self._resync_at):
            return
        self._woken.clear()
        self._last_observed, self._resync_at = observed, time.monotonic() + _RESYNC_SECONDS
        is_first_pass = self.status is None
        self.status = self.reconciler.reconcile(self._study, self.status)
        self._status_file.write(self.status)
        if is_first_pass:
            self.guard.after_first_pass(finished=self.status.finished, is_awaited=self._is_awaited)
        self.export_lost |= any(n.reason == reasons.EXPORT_LOST for n in self.notices)
        if self.is_done:
            self.runner.stop_all()

    def _find_earlier(self, name: str) -> tuple[str, Store]:
        if self.earlier:
            ending = self.earlier.status if self.earlier.is_done else None
            if ending and ending.phase == "Blocked":
                raise inheritance.CannotContinueError(f"BossStudy {name} is blocked.")
            inheritance.wait_for(name, ending)
        key = study_key(BOSS_STUDY, name)
        return key, FolderStore(self._folder / key)

    def _find_policy(self, source: PolicySource) -> policies.FoundPolicy:
        if self.search and (name := source.aug_search):
            return policies.from_search(name, cast(AugSearchStatus | None, self.search.status))
        return plan.stored_policy(source, self.manifest, self._folder)


def run_studies(
    manifests: Sequence[Manifest],
    folder: Path,
    on_step: Callable[[LocalStudy], None],
    *,
    allow_changes: bool = False,
) -> list[LocalStudy]:
    """Run studies until each has ended or is blocked, and call `on_step` after every step."""
    plan.check_order(manifests)
    folder = folder.absolute()
    free_slots = plan.slots_for(manifests)
    with _explaining_errors(folder), ExitStack() as stack:
        folder.mkdir(parents=True, exist_ok=True)
        storage = stack.enter_context(open_sqlite(folder))
        fork_servers = stack.enter_context(closing(ForkServers()))
        studies = []
        awaited = {*map(plan.awaited_by, manifests), *map(plan.continued_by, manifests)}
        for manifest in manifests:
            studies.append(
                LocalStudy(
                    manifest,
                    folder,
                    storage,
                    free_slots,
                    fork_servers,
                    allow_changes=allow_changes,
                    is_awaited=plan.key_of(manifest) in awaited,
                )
            )
            stack.callback(studies[-1].lock.close)
            stack.callback(studies[-1].guard.close)
        by_key = {plan.key_of(study.manifest): study for study in studies}
        for study in studies:
            stack.callback(study.runner.stop_all)
            study.search = by_key.get(plan.awaited_by(study.manifest) or "")
            study.earlier = by_key.get(plan.continued_by(study.manifest) or "")
        for study in studies:  # called first, as it is added last
            stack.callback(study.runner.interrupt_all)
        searches_first = sorted(studies, key=lambda study: study.search is not None)
        while active := [study for study in searches_first if not study.is_done]:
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
        raise BadInputError(f"{error} during this run. Run again to resume from it.") from error
    except (OSError, StoreError) as error:
        raise BadInputError(
            f"Could not run in {folder}: {error}. Fix that, and run again. No trial is lost."
        ) from error
