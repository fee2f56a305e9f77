"""Tries studies briefly in a temporary folder, and estimates what `boss run` would take.

The real reconciler runs each study twice. In the `rehearsal`, a few short attempts really run and
are timed. In the `simulation`, all attempts take those times on a virtual clock.
"""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from boss_client.check import rehearsal, simulation
from boss_client.check.attempts import AttemptError, Attempts
from boss_client.check.driver import CheckError
from boss_client.check.estimates import Estimate, Forecast, estimate, forecast
from boss_client.check.sources import Sources
from boss_client.check.timers import EpochTimer, StepTimer
from boss_client.errors import BadInputError
from boss_client.local import plan
from boss_client.manifests import Manifest
from boss_core.api.augsearch import AUG_SEARCH
from boss_core.store import StoreError
from boss_operator.ledger.database import UnusableLedgerError
from boss_operator.ledger.ledger import LedgerError
from boss_operator.runners.local.processes import ForkServers
from boss_operator.runners.local.runner import LocalRunner
from boss_trainer.jobs.pace import REHEARSAL_VARIABLE


def check(
    manifests: Sequence[Manifest], folder: Path, *, limit: float, notify: Callable[[str], None]
) -> Forecast:
    """Check the studies, letting no trial or export run for longer than `limit` seconds.

    `folder` is the run folder, which is only read.
    """
    start_up = time.process_time()  # the imports, which `boss run` has to make too
    plan.check_order(manifests)
    sources, estimates = Sources(folder.absolute()), dict[str, Estimate]()
    with _explaining("boss check"), ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="boss-check-")))
        (temporary := scratch / "tmp").mkdir()
        ours = {"TMPDIR": str(temporary)}
        slots = [{**slot, **ours} for slot in plan.slots_for(manifests)]
        specs = {plan.key_of(m): plan.local_spec(m, len(slots)) for m in manifests}
        fork_servers = stack.enter_context(closing(ForkServers()))
        for manifest in sorted(manifests, key=lambda manifest: manifest.kind is not AUG_SEARCH):
            key = plan.key_of(manifest)
            spec, notes = sources.without_missing(manifest, specs[key])
            command = plan.command_of(manifest)
            env = {**command.env, "PYTHONDONTWRITEBYTECODE": "1"}
            if spec.program.traits.times_its_steps:
                env[REHEARSAL_VARIABLE] = "1"
            runner = LocalRunner(replace(command, env=env), scratch / key, [*slots], fork_servers)
            with _explaining(f"{manifest.path}: {manifest.name}"):
                short = sources.driver(manifest, rehearsal.shortened(spec), scratch)
                tried = rehearsal.Rehearsal(
                    short,
                    Attempts(runner, short.folder),
                    StepTimer if spec.program.traits.times_its_steps else EpochTimer,
                    limit,
                    partial(_say, notify, manifest.name),
                )
                tried.notes += notes
                tried.run()
                sources.rehearsed[key] = short
                whole = sources.driver(manifest, simulation.at_random(spec), scratch / "simulated")
                estimates[key] = estimate(manifest, spec, tried, whole)
        return forecast(manifests, estimates, len(slots), start_up)


def _say(notify: Callable[[str], None], name: str, news: str) -> None:
    notify(f"{name}: {news}")


@contextmanager
def _explaining(where: str) -> Iterator[None]:
    try:
        yield
    except (
        AttemptError,
        CheckError,
        LedgerError,
        OSError,
        StoreError,
        UnusableLedgerError,
    ) as error:
        raise BadInputError(f"{where}: {error}") from error
