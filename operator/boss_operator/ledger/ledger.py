"""Reads and writes one study's part of the ledger.

Each stage or run is the Optuna study `<namespace>/<study id>/<its name>`. Every change is one
transaction, so the process may be killed anywhere.
"""

import contextlib
from collections.abc import Iterator, Set

import optuna
from optuna.exceptions import DuplicatedStudyError
from optuna.storages import BaseStorage, RDBStorage
from optuna.trial import FrozenTrial, TrialState
from pydantic import ValidationError

from boss_core import migrations
from boss_core.api.spec import StudySpec
from boss_core.documents import problems
from boss_operator.ledger.indexes import Index, unfinished
from boss_operator.ledger.layout import AnyLayout, Layout, direction, optuna_state
from boss_operator.ledger.records import (
    Bill,
    Exporting,
    FrozenSpec,
    Holder,
    Preparation,
    StudyRecord,
    Trial,
    Work,
)

_ATTRIBUTE = "boss"


class LedgerError(Exception):
    """The ledger has been changed by something other than this operator."""


class DamagedLedgerError(LedgerError):
    """What the ledger holds cannot be read."""


def optuna_names(storage: BaseStorage) -> list[str]:
    if not isinstance(storage, RDBStorage):
        return optuna.get_all_study_names(storage)
    with storage.engine.connect() as connection:  # Optuna would also load every study's record
        return list(connection.exec_driver_sql("SELECT study_name FROM studies").scalars())


def holder_of(storage: BaseStorage, key: str, layout: AnyLayout) -> Holder | None:
    record = load_record(storage, key, layout)
    return record.holder if record else None


def delete(storage: BaseStorage, key: str, layout: AnyLayout) -> None:
    if record := load_record(storage, key, layout):
        # The first holds the record, so it goes last.
        for study in reversed(layout.studies(record.spec.resolved)):
            with contextlib.suppress(KeyError):
                storage.delete_study(storage.get_study_id_from_name(f"{key}/{study}"))


def load_record(
    storage: BaseStorage, key: str, layout: AnyLayout
) -> StudyRecord[StudySpec] | None:
    try:
        home = storage.get_study_id_from_name(f"{key}/{layout.home}")
        stored = storage.get_study_user_attrs(home)[_ATTRIBUTE]
    except KeyError:
        return None
    return migrations.load(StudyRecord[layout.kind.spec], stored)  # type: ignore[name-defined]


class Ledger:
    """One study's part of the ledger, with a copy in memory.

    The copy is true because there is one writer (see `database`). After an error, nobody knows
    whether a write arrived: drop this object and load another.
    """

    def __init__(self, storage: BaseStorage, key: str, layout: AnyLayout) -> None:
        self._storage = storage
        self._key = key
        self._layout: Layout[StudySpec, Trial] = layout
        try:
            self.record = load_record(storage, key, layout)
            rows = sorted(self._load_rows(), key=lambda found: found[0].trial)
        except ValidationError as error:
            raise DamagedLedgerError(f"in {key}, {problems(error)[0]}") from error
        except (ValueError, LookupError, TypeError, AssertionError) as error:  # Optuna's own
            raise DamagedLedgerError(f"in {key}, a row cannot be read ({error})") from error
        self.trials = Index[Trial]()
        self._rows: dict[int, tuple[str, int]] = {}  # the Optuna study, and the number in it
        self._latest: tuple[Trial, object] | None = None  # the last one written, as stored
        lost = set(self.record.lost if self.record else [])
        for work, study, row in rows:
            if work.trial != len(self.trials):
                raise DamagedLedgerError(f"The ledger of {key} has lost trial {len(self.trials)}")
            self._rows[work.trial] = study, row.number
            self._remember(
                work.replace(checkpoint_lost=work.trial in lost), row.user_attrs[_ATTRIBUTE]
            )
            if work.outcome and row.state == TrialState.RUNNING:
                self._tell(work)

    @property
    def spec(self) -> FrozenSpec[StudySpec] | None:
        return self.record.spec if self.record else None

    @property
    def preparation(self) -> Preparation | None:
        return self.record.preparation if self.record else None

    @property
    def export(self) -> Exporting | None:
        return self.record.export if self.record else None

    @property
    def works(self) -> list[Work]:
        return [*self.trials, *self.other_works()]

    @property
    def missing(self) -> set[str]:
        return set(self.record.missing or []) if self.record else set()

    def other_works(self) -> list[Work]:
        return [work for work in (self.preparation, self.export) if work]

    def unfinished(self) -> list[Work]:
        trials = unfinished(self.trials)
        return [*trials, *(work for work in self.other_works() if not work.outcome)]

    def active(self) -> list[Work]:
        return [work for work in self.unfinished() if work.is_active]

    def verify(self) -> None:
        """Raise `LedgerError` if the database has been restored since this copy was loaded."""
        if not self._is_current():
            raise LedgerError(f"The ledger of {self._key} has been changed or restored")

    def _is_current(self) -> bool:
        if self._latest is None:
            stored = load_record(self._storage, self._key, self._layout)
            return (stored is None) == (self.record is None)
        work, written = self._latest
        try:
            found: object = self._storage.get_trial_user_attrs(self._row_id(work))[_ATTRIBUTE]
        except KeyError:
            return False
        return found == written

    def save_record(self, record: StudyRecord[StudySpec]) -> None:
        home = self._study_id(self._layout.home)
        self._storage.set_study_user_attr(home, _ATTRIBUTE, record.to_dict())
        self.record = record

    def save_spec(self, spec: FrozenSpec[StudySpec], holder: Holder | None) -> None:
        if self.record is None:
            self._create_study(self._layout.home, spec.resolved)
            self.save_record(StudyRecord(spec=spec, holder=holder))
        elif (spec, holder) != (self.record.spec, self.record.holder):
            self._amend(spec=spec, holder=holder)

    def save_published(self, key: str, digest: str) -> None:
        assert self.record, "the spec is saved first"
        if self.record.published.get(key) != digest:
            self._amend(published=self.record.published | {key: digest})

    def save_bill(self, bill: Bill) -> None:
        self._amend(bill=bill)

    def save_lost(self, lost: Set[int]) -> None:
        if changed := [
            work for work in self.trials if work.checkpoint_lost != (work.trial in lost)
        ]:
            self._amend(lost=sorted(lost))
        for work in changed:
            self.trials.put(work.replace(checkpoint_lost=work.trial in lost))

    def save_missing(self, keys: Set[str]) -> None:
        if keys != self.missing:
            self._amend(missing=sorted(keys) or None)

    def save(self, work: Work) -> None:
        match work:
            case Trial():
                self._save_trial(work)
            case Preparation():
                self._amend(preparation=work)
            case Exporting():
                self._amend(export=work)

    def _save_trial(self, work: Trial) -> None:
        assert self.record, "the spec is saved first"
        spec = self.record.spec.resolved
        if work.trial == len(self.trials):
            self._add_trial(work, spec)
        else:
            row_id = self._row_id(work)
            if work.assignment != self.trials[work.trial].assignment:  # it has other parents
                for name, value in self._layout.row(spec, work).attributes.items():
                    self._storage.set_trial_user_attr(row_id, name, value)
            self._storage.set_trial_user_attr(row_id, _ATTRIBUTE, work.to_dict())
            if work.outcome:
                self._tell(work)  # last, as Optuna takes no more attributes afterwards
        self._remember(work, work.to_dict())

    def _remember(self, work: Trial, stored: object) -> None:
        self.trials.put(work)
        self._latest = work, stored

    def _add_trial(self, work: Trial, spec: StudySpec) -> None:
        shown = self._layout.row(spec, work)
        if all(study != shown.study for study, _ in reversed(self._rows.values())):
            self._create_study(shown.study, spec)
        row = optuna.trial.create_trial(
            state=TrialState.RUNNING,
            params=shown.params,
            distributions=shown.distributions,
            user_attrs={_ATTRIBUTE: work.to_dict(), "trial": work.trial, **shown.attributes},
        )
        row_id = self._storage.create_new_trial(self._study_id(shown.study), row)
        self._rows[work.trial] = shown.study, self._storage.get_trial_number_from_id(row_id)

    def _tell(self, work: Trial) -> None:
        state = optuna_state(work)
        values = None if work.score is None or state == TrialState.FAIL else [work.score]
        self._storage.set_trial_state_values(self._row_id(work), state, values)

    def _amend(self, **changes: object) -> None:
        assert self.record, "the spec is saved first"
        self.save_record(self.record.replace(**changes))

    def _load_rows(self) -> Iterator[tuple[Trial, str, FrozenTrial]]:
        for study in self._layout.studies(self.spec.resolved) if self.spec else []:
            try:
                study_id = self._study_id(study)
            except KeyError:
                continue
            for row in self._storage.get_all_trials(study_id, deepcopy=False):
                if _ATTRIBUTE in row.user_attrs:
                    stored = row.user_attrs[_ATTRIBUTE]
                    yield migrations.load(self._layout.trial_type, stored), study, row

    def _create_study(self, study: str, spec: StudySpec) -> None:
        with contextlib.suppress(DuplicatedStudyError):
            self._storage.create_new_study([direction(spec.metric)], f"{self._key}/{study}")

    # Database ids are looked up for each write: after a restore they may be another study's.

    def _study_id(self, study: str) -> int:
        return self._storage.get_study_id_from_name(f"{self._key}/{study}")

    def _row_id(self, work: Work) -> int:
        study, number = self._rows[work.trial]
        return self._storage.get_trial_id_from_study_id_trial_number(self._study_id(study), number)
