"""Rehearses studies in a temporary folder, and estimates what `boss run` would take for them."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from boss_client.check import beginning, estimating, exporting, programs, trainers
from boss_client.check.estimate import Estimate, Forecast
from boss_client.check.sources import Sources
from boss_client.check.stage import RehearsalError, Stage
from boss_client.errors import BadInputError
from boss_client.local import machine, running
from boss_client.manifests import Manifest
from boss_core.api.augsearch import AUG_SEARCH
from boss_core.api.spec import StudySpec
from boss_core.store import StoreError
from boss_operator.ledger.database import UnusableLedgerError
from boss_operator.ledger.ledger import LedgerError
from boss_operator.methods import METHODS
from boss_operator.reconcile.attempts.failures import CannotBeginError
from boss_operator.reconcile.spec.freezing import InvalidSpecError
from boss_operator.runners.local.processes import ForkServers
from boss_operator.runners.local.runner import LocalRunner
from boss_trainer.jobs.pace import REHEARSAL_VARIABLE


def check(
    manifests: Sequence[Manifest], folder: Path, *, limit: float, notify: Callable[[str], None]
) -> Forecast:
    """`folder` is only read. No trial or export runs for longer than `limit` seconds."""
    start_up = time.process_time()  # the imports, which `boss run` has to make too
    running.refuse_the_wrong_order(manifests)
    estimates: dict[str, Estimate] = {}
    with _explaining("boss check"), ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="boss-check-")))
        (temporary := scratch / "tmp").mkdir()
        ours = {"TMPDIR": str(temporary)}
        slots = [{**slot, **ours} for slot in machine.slots(running.most_at_once(manifests))]
        specs = {running.key_of(m): running.local_spec(m, len(slots)) for m in manifests}
        sources = stack.enter_context(closing(Sources(folder.absolute(), scratch)))
        servers = {
            is_script: stack.enter_context(closing(ForkServers(command))) if command else None
            for is_script, command in enumerate([running.FORK_SERVER, running.LAUNCHER_SERVER])
        }
        searches_first = sorted(manifests, key=lambda manifest: manifest.kind is not AUG_SEARCH)
        for manifest in searches_first:
            key = running.key_of(manifest)
            program = running.program_of(manifest, servers[bool(specs[key].own_script)])
            env = {**program.env, "PYTHONDONTWRITEBYTECODE": "1"}
            if not specs[key].runs_own_program:  # which may wrap the built-in trainer
                env[REHEARSAL_VARIABLE] = "1"
            runner = LocalRunner(replace(program, env=env), scratch / key, [*slots])
            say = partial(_say, notify, manifest.name)
            stage = Stage(METHODS[manifest.kind.name], runner, scratch / key, limit, say)
            with _explaining(f"{manifest.path}: {manifest.name}"):
                estimates[key] = _rehearse(manifest, specs[key], stage, sources)
        return estimating.forecast(manifests, estimates, len(slots), start_up)


def _rehearse(manifest: Manifest, written: StudySpec, stage: Stage, sources: Sources) -> Estimate:
    begun = beginning.begin(manifest, written, stage, sources)
    probed = (programs if written.runs_own_program else trainers).probe(stage, begun)
    export = exporting.probe(stage, begun, probed)
    sources.remember(manifest, begun, probed.sample)
    return estimating.estimate(manifest, stage, begun, probed, export)


def _say(notify: Callable[[str], None], name: str, news: str) -> None:
    notify(f"{name}: {news}")


@contextmanager
def _explaining(where: str) -> Iterator[None]:
    try:
        yield
    except (
        CannotBeginError,
        InvalidSpecError,
        LedgerError,
        OSError,
        RehearsalError,
        StoreError,
        UnusableLedgerError,
    ) as error:
        raise BadInputError(f"{where}: {error}") from error
