"""The Python API: `run`, `submit` and `find`, and the `Study` that each returns."""

import math
import os
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from boss_client import installation, terminal
from boss_client.advice import Findings, read_findings
from boss_client.backends import Backend, ResourceBackend
from boss_client.backends.locator import Locator
from boss_client.cluster import connect
from boss_client.errors import BadInputError, BossError, writing
from boss_client.manifests import Manifest, manifest_from, read_manifests, refuse_shared_names
from boss_client.monitor import polling, trial_table
from boss_client.monitor.logs import read_logs
from boss_client.pull import pull_result
from boss_client.storage.published import read_trials
from boss_client.storage.run_folder import DEFAULT_FOLDER
from boss_core.api.kind import TrialRow
from boss_core.api.resources import resource_of

if TYPE_CHECKING:
    import pandas

AnyPath = str | os.PathLike[str]
AnyManifest = AnyPath | Mapping[str, Any]


class Study:
    """A BossStudy or an AugSearch. It holds nothing open, and reads afresh on every call."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def __repr__(self) -> str:
        return f"<Study {self.name} {self._backend.location}>"

    @property
    def name(self) -> str:
        return self._backend.name

    @property
    def status(self) -> dict[str, Any]:
        """The study's status, with the fields that its resource has."""
        return self._backend.status().to_dict()

    def wait(self, timeout: float | None = None) -> Self:
        """Return the study once it has succeeded or failed.

        Raise TimeoutError after `timeout` seconds, and BossError if it cannot go on until you act.
        """
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        for status in polling.poll_status(self._backend, terminal.say, until=deadline):
            if status.finished:
                break
            if self._backend.needs_user(status):
                raise BossError(terminal.plain(f"{self.name} is {status}"))
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError(terminal.plain(f"{self.name} is still {status}"))
            time.sleep(min(left, polling.interval(self._backend)))
        return self

    def trials(self) -> list[dict[str, Any]]:
        """Return the trials, as `boss trials -o json` prints them."""
        return [*map(trial_table.nested, self._rows())]

    def dataframe(self) -> "pandas.DataFrame":
        """Return the trials, with the columns of `boss trials -o csv`."""
        installation.require_extra("pandas", "Study.dataframe")
        import pandas

        columns, cells = trial_table.flat(self._rows())
        return pandas.DataFrame(cells, columns=columns)

    def importance(self) -> dict[str, float]:
        """Return each parameter's importance, the largest first, or nothing if it is too early."""
        return dict(self._findings().importance)

    def advice(self) -> list[dict[str, Any]]:
        """Return what to try next, as `boss status -o json` gives it."""
        return list(self._findings().to_dict()["advice"])

    def logs(self, trial: int) -> str:
        """Return the output of a trial so far, as `boss logs` prints it."""
        with self._backend.open(terminal.say) as study:
            chunks = read_logs(study, trial, follow=False, notify=terminal.say)
            return b"".join(terminal.plain_log(chunks)).decode()

    def pull(self, out: AnyPath, *, force: bool = False) -> Path:
        """Fetch the winner or the policy, as `boss pull` does, and return the folder."""
        folder = Path(out).expanduser()
        with self._backend.open(terminal.say) as study, writing(folder):
            pull_result(study, folder, force=force, notify=terminal.say)
        return folder

    def predict(self, *images: AnyPath, all_classes: bool = False) -> list[dict[str, Any]]:
        """Apply the winner to images or folders of them, and return the rows of `boss predict`."""
        from boss_client.predict import predict

        def refuse(message: str) -> None:
            raise BadInputError(message)

        with tempfile.TemporaryDirectory() as scratch:
            columns, rows = predict(
                self.pull(Path(scratch, self.name)),
                [Path(one).expanduser() for one in images],
                factory=None,
                args={},
                out=None,
                force=False,
                all_classes=all_classes,
                on_unusable=refuse,
            )
            return [dict(zip(columns, row, strict=True)) for row in rows]

    def _findings(self) -> Findings:
        if not self._backend.status().trials.ended:
            return Findings()
        with self._backend.open(terminal.say) as study:
            return read_findings(study)

    def _rows(self) -> Sequence[TrialRow]:
        if isinstance(self._backend, ResourceBackend):
            counts = self._backend.status().trials
            if not (counts.ended or counts.active):
                return []  # the store may have nothing of it yet
        with self._backend.open(terminal.say) as study:
            return read_trials(study.store)


def run(
    manifest: AnyManifest | Sequence[AnyManifest],
    *,
    dir: AnyPath = DEFAULT_FOLDER,
    allow_changes: bool = False,
) -> Study:
    """Run studies on this machine, as `boss run` does, and return the last when all have ended.

    Raise BossError if one is blocked or suspended. Called again, it resumes, unless the
    study's code or data has changed and `allow_changes` is not set.
    """
    from boss_client.local.display import Display  # Optuna is slow to import
    from boss_client.local.running import run_studies

    manifests, folder = _read(manifest), _absolute(dir)
    with Display(terminal.stderr) as display:
        ended = run_studies(manifests, folder, display.show, allow_changes=allow_changes)
    # A search comes first, as it says why the study that waits for it is stuck.
    studies = {
        each: find(f"{each.manifest.kind.name}/{each.manifest.name}", dir=folder).wait(0)
        for each in sorted(ended, key=lambda each: each.awaits_search)
    }
    return studies[ended[-1]]


def submit(
    manifest: AnyManifest | Sequence[AnyManifest],
    *,
    namespace: str | None = None,
    context: str | None = None,
    kubeconfig: AnyPath | None = None,
) -> Study:
    """Apply studies to a cluster, and return the last at once."""
    manifests, config = _read(manifest), _absolute(kubeconfig) if kubeconfig else None
    for each in manifests:
        if namespace and (own := each.resource.metadata.namespace) and own != namespace:
            raise BadInputError(f"metadata.namespace: {each.name} is for {own}, not {namespace}")
    for each in manifests:
        cluster = connect(namespace or each.resource.metadata.namespace, context, config)
        applied = cluster.apply(resource_of(each.kind), each.document)
    cluster = cluster.within(applied["metadata"]["namespace"])
    return Study(ResourceBackend(each.name, each.kind, cluster))


def find(
    name: str | None = None,
    *,
    dir: AnyPath | None = None,
    namespace: str | None = None,
    context: str | None = None,
    kubeconfig: AnyPath | None = None,
    uri: str | None = None,
) -> Study:
    """Find a study where the `boss` command would, and by default in ./boss-runs."""
    if not (dir or namespace or context or kubeconfig or uri):
        dir = DEFAULT_FOLDER
    locator = Locator(
        folder=_absolute(dir) if dir else None,
        namespace=namespace,
        context=context,
        kubeconfig=_absolute(kubeconfig) if kubeconfig else None,
        uri=os.fspath(uri) if uri else None,
    )
    return Study(locator.find(name))


def _read(given: AnyManifest | Sequence[AnyManifest]) -> list[Manifest]:
    manifests = []
    for each in [given] if isinstance(given, str | os.PathLike | Mapping) else given:
        if isinstance(each, Mapping):
            manifests.append(manifest_from(each))
        else:
            manifests += read_manifests([_absolute(each)])
    if not manifests:
        raise BadInputError("Give at least one manifest.")
    refuse_shared_names(manifests)
    return manifests


def _absolute(path: AnyPath) -> Path:
    """Return an absolute path: a notebook may change its folder, and no shell has expanded ~."""
    return Path(path).expanduser().absolute()
