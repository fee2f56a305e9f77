"""Copies what a new study needs from earlier ones, so that they can be deleted."""

from collections.abc import Iterator

from optuna.storages import BaseStorage

from boss_core.api import reasons
from boss_core.api.spec import StudySpec
from boss_core.api.status import Status
from boss_core.contract import INHERITED_FOLDER, MODEL_CARD_FILE, Checkpoint, DataSummary
from boss_core.contract.earlier_study import EARLIER_STUDY_KEY, Predecessor
from boss_core.migrations import read_if_valid
from boss_core.programs import SplitConflictError
from boss_core.store import Store
from boss_operator.ledger.ledger import Ledger
from boss_operator.reconcile.artifacts import checkpoints, preparation, transfers
from boss_operator.reconcile.attempts.failures import CannotStartError
from boss_operator.reconcile.method import AnyMethod
from boss_operator.reconcile.spec import policies
from boss_operator.reconcile.study import Study
from boss_operator.samplers.background import PendingError


class CannotContinueError(CannotStartError):
    reason = reasons.CANNOT_CONTINUE


def wait_for(name: str, status: Status | None) -> None:
    """Raise until the earlier study's pool is final."""
    if status is None or not (status.finished or status.phase == "Suspended"):
        raise CannotContinueError(
            f"Waiting for BossStudy {name} to finish, or to be suspended.",
            reasons.WAITING_FOR_STUDY,
        )


def inherit(
    method: AnyMethod, spec: StudySpec, study: Study, storage: BaseStorage, store: Store
) -> StudySpec:
    """Return the spec with what it starts from. It is safe to repeat after a crash."""
    continued = None
    if name := spec.continues:
        spec, continued = _continuing(name, method, spec, study, storage, store)
    source, search = study.spec.program.policy, None
    if source and source.is_external:
        search = policies.search_behind(study.find_policy(source))
    try:
        spec.program.settle_splits(store, continued, search)
    except SplitConflictError as error:
        raise CannotStartError(str(error), error.reason) from error
    return spec


def _continuing(
    name: str, method: AnyMethod, spec: StudySpec, study: Study, storage: BaseStorage, store: Store
) -> tuple[StudySpec, Predecessor]:
    assert study.find_earlier
    key, theirs = study.find_earlier(name)
    ledger = Ledger(storage, key, method.layout)
    if ledger.spec is None:
        raise CannotContinueError(f"There is no BossStudy named {name} beside this one.")
    earlier = ledger.spec.resolved
    chosen = spec.program.choosing(earlier.program.choice) if spec.program.is_open else {}
    if earlier.program.network != spec.replace(**chosen).program.network:
        raise CannotContinueError(
            f"{name} has {earlier.program.network}, and this study has {spec.program.network}. "
            "They must be the same."
        )
    if all(work.score is None for work in ledger.trials):
        raise CannotContinueError(f"No trial of {name} has a score.")
    try:
        pool = [*_copies(method.checkpoints(earlier, ledger.trials), ledger, theirs, store)]
    except PendingError:
        message = f"Copying the checkpoints of BossStudy {name}."
        raise CannotContinueError(message, reasons.WAITING_FOR_STUDY) from None
    if not pool and any(work.outcome and work.outcome.weights for work in ledger.trials):
        raise CannotContinueError(f"The checkpoints in {theirs.uri} are missing or corrupt.")
    data = preparation.prepared(earlier, ledger.preparation)
    card = f"{ledger.export.attempt.key}/{MODEL_CARD_FILE}" if ledger.export else None
    listing = data.key if data else card  # data.json and model.json both name the classes
    summary = read_if_valid(theirs, listing, DataSummary) if listing else None
    classes = summary and summary.classes
    continued = Predecessor(name, theirs, earlier.to_dict(), data)
    store.write(EARLIER_STUDY_KEY, continued.copied_to(store).replace(classes=classes).to_bytes())
    return method.continuing(spec, earlier, ledger.trials, pool), continued


def _copies(
    pool: list[Checkpoint], ledger: Ledger, theirs: Store, store: Store
) -> Iterator[Checkpoint]:
    for member in {member.trial: member for member in pool}.values():
        if theirs.has(member.key):
            parameters = ledger.trials[member.trial].assignment.parameters
            copy = member.replace(key=f"{INHERITED_FOLDER}/{member.key}", parameters=parameters)
            transfers.copy(theirs, member.key, store, copy.key)
            if checkpoints.is_intact(store, copy):
                yield copy
