"""Keeps a local study from mixing two versions of its inputs, or passing an old result as new."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from boss_client.errors import BadInputError
from boss_client.local.inputs.tracker import Change, Inputs
from boss_client.manifests import Manifest
from boss_core.api import reasons
from boss_core.store import FolderStore, StoreError
from boss_operator.ledger.records import Exporting, Fault, Preparation, Work


class InputGuard:
    """Decides whether a study may resume, given how its inputs have changed."""

    def __init__(
        self,
        manifest: Manifest,
        folder: Path,
        store: FolderStore,
        notify: Callable[[str], None],
        *,
        has_scores: bool,
        allow_changes: bool,
    ) -> None:
        self._name, self._folder, self._notify = manifest.name, folder, notify
        self._inputs = inputs = Inputs(manifest.located_spec, manifest.path, store)
        self._export_reads_inputs = not manifest.resource.spec.program.runs_in_a_copy
        self._may_start_over = not has_scores
        self._has_launched = self._has_prepared_again = False
        self._changes = inputs.changes()
        if self._changes and allow_changes:
            notify(f"continuing, although its inputs differ ({inputs.describe(self._changes)})")
            inputs.record()
            self._changes = []
        elif has_scores and not inputs.is_recorded:
            notify("there is no record of its code and data, so changes count only from now on")
            inputs.record()
        live = [change for change in self._changes if not inputs.is_prepared(change.input)]
        self._conflicts = live if has_scores else []

    def refuse_to_resume(self) -> None:
        if self._conflicts:
            raise BadInputError(self._advice(self._changes))

    def after_first_pass(self, *, finished: bool, is_awaited: bool) -> None:
        """Refuse to give an old result for new inputs, unless another study builds on it."""
        copied = [change for change in self._changes if self._inputs.is_prepared(change.input)]
        if self._changes and finished:
            if not is_awaited:
                raise BadInputError(self._advice(self._changes))
            described = self._inputs.describe(self._changes)
            self._notify(f"this is its old result: its inputs have changed since ({described})")
        elif copied and not self._has_prepared_again:
            self._notify(
                f"the data has changed ({self._inputs.describe(copied)}). The study "
                "continues with "
                "the copy that it started with. For the new data, use another name or --dir."
            )

    def obstacle_to(self, work: Work) -> Fault | None:
        """Return why an attempt may not start, if the inputs have changed."""
        if isinstance(work, Exporting) and not self._export_reads_inputs:
            return None
        if self._may_start_over:
            self._has_prepared_again = isinstance(work, Preparation)
            self._inputs.record(keep_prepared=not self._has_prepared_again)
            self._may_start_over = False
        elif not self._conflicts:
            if not self._has_launched:
                self._inputs.save()
            self._check()
        self._has_launched = True
        if not self._conflicts:
            return None
        return Fault.configuration(reasons.SPEC_CHANGED, self._advice(self._conflicts))

    def close(self) -> None:
        with suppress(StoreError):
            if self._has_launched:
                self._check(thorough=True)
            if self._inputs.is_recorded:
                self._inputs.save(is_running=False)

    def _check(self, *, thorough: bool = False) -> None:
        self._conflicts, written = self._inputs.changes_during_run(thorough=thorough)
        if written:
            self._notify(
                "assuming that its trials wrote the changed files "
                f"({self._inputs.describe(written)}). If "
                "the change was yours, the trials cannot be compared: use another name or --dir."
            )

    def _advice(self, changes: list[Change]) -> str:
        name = self._name
        return (
            f"The code or the data of {name} has changed since its trials ran "
            f"({self._inputs.describe(changes)}). To start over, give the study another name or "
            f"another --dir. `boss status {name} --dir {self._folder}` shows the old result. "
            "If the change cannot affect the scores, add --allow-changes."
        )
