"""How manifests run on this machine: in which order, with which command, and how many at once."""

import math
import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from boss_client import installation
from boss_client.errors import BadInputError
from boss_client.local import machine
from boss_client.local.search_path import script_path
from boss_client.manifests import Manifest, located
from boss_client.storage.run_folder import study_key
from boss_core.api.augsearch import AUG_SEARCH
from boss_core.api.bossstudy import BOSS_STUDY
from boss_core.api.policy import POLICY_KEY, PolicySource
from boss_core.api.spec import StudySpec
from boss_operator.reconcile.spec import policies
from boss_operator.runners.local.processes import Command, Slot


def key_of(manifest: Manifest) -> str:
    return study_key(manifest.kind, manifest.name)


def awaited_by(manifest: Manifest) -> str | None:
    """Return the key of the search whose policy the study takes, if any."""
    source = manifest.resource.spec.program.policy
    return study_key(AUG_SEARCH, source.aug_search) if source and source.aug_search else None


def continued_by(manifest: Manifest) -> str | None:
    """Return the key of the study that this one continues, if any."""
    name = manifest.resource.spec.continues
    return study_key(BOSS_STUDY, name) if name else None


def check_order(manifests: Sequence[Manifest]) -> None:
    """Refuse a study that continues a later one, so that no two can wait for each other."""
    for index, manifest in enumerate(manifests):
        if continued_by(manifest) in [key_of(later) for later in manifests[index:]]:
            name = manifest.resource.spec.continues
            raise BadInputError(f"spec.continueFrom: {name} must come before {manifest.name}")


def slots_for(manifests: Sequence[Manifest]) -> list[Slot]:
    """Return the slots that the studies can fill. None trains beside one that awaits it."""
    first: Counter[str] = Counter()
    later: Counter[str] = Counter()
    for manifest in manifests:
        awaited = awaited_by(manifest) or continued_by(manifest)
        spec = manifest.resource.spec
        (later if awaited else first)[awaited or key_of(manifest)] += (
            spec.trials.parallel * spec.nodes
        )
    widest = max(manifests, key=lambda manifest: manifest.resource.spec.nodes)
    nodes = widest.resource.spec.nodes
    slots = machine.slots((first | later).total(), fewest=nodes)
    if len(slots) < nodes:
        raise BadInputError(
            f"{widest.path}: spec.trials.nodes: each of the {nodes} nodes needs a GPU of its own, "
            f"and this machine has {len(slots)}. Lower it, or try the study on the CPU with "
            'CUDA_VISIBLE_DEVICES="".'
        )
    return slots


def stored_policy(source: PolicySource, manifest: Manifest, folder: Path) -> policies.FoundPolicy:
    """Return the policy of a file, or of a search that has finished in the run folder."""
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


def command_of(manifest: Manifest) -> Command:
    """Return how the study's attempts start. The user's code is looked for beside the manifest."""
    program, home = manifest.resource.spec.program, manifest.path.resolve().parent
    if not program.has_user_code:
        return Command(program.worker)
    if program.runs_in_a_copy:
        return Command(program.worker, home, {"PATH": script_path()})
    paths = {
        "PATH": [str(Path(sys.executable).parent), os.getenv("PATH", os.defpath)],
        "PYTHONPATH": [str(home), os.getenv("PYTHONPATH", "")],
    }
    env = {name: os.pathsep.join(filter(None, parts)) for name, parts in paths.items()}
    return Command(program.worker, home, env)


def local_spec(manifest: Manifest, slots: int) -> StudySpec:
    """Return the spec to run on that many slots. Raise if it needs what is not installed."""
    spec = manifest.located_spec
    sampler = spec.to_dict()["sampler"]["name"]
    if sampler == "smac":
        installation.require_extra("smac", "spec.sampler.name: smac")
    if spec.program.needs_torch:
        installation.require_trainer(f"{manifest.name} uses the built-in trainer. That")
    if sampler == "gp":
        installation.require_gp_sampler()
    # A trial that waited for a slot would start with parents from an older pool.
    parallel = min(spec.trials.parallel, slots // spec.nodes * spec.trials_per_gpu)
    workers = spec.workers and spec.workers.replace(trials_per_gpu=math.ceil(parallel / slots))
    return spec.replace(trials=spec.trials.replace(parallel=parallel), workers=workers)
