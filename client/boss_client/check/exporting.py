"""Tries the export, which a study otherwise meets only after its last trial."""

from typing import NamedTuple

from boss_client.check.beginning import Begun
from boss_client.check.probing import Probed
from boss_client.check.stage import Stage, size_of
from boss_core.api.bossstudy import BossStudySpec


class Exported(NamedTuple):
    seconds: float = 0
    stored_bytes: int = 0


def probe(stage: Stage, begun: Begun, probed: Probed) -> Exported:
    spec, pool = begun.spec, stage.method.pool
    if not (pool and probed.sample and isinstance(spec, BossStudySpec)):
        return Exported()
    trials = [probed.sample]
    ended = stage.method.cut_short(spec.replace(export=spec.export.replace(uri=None)), trials)
    if not (due := pool.export(ended, trials)):
        return Exported()
    if probed.export_seconds < stage.limit:
        stage.say("exporting a model")
        [ran] = stage.run(spec, [begun.on_the_data(due)], stage.limit)
        if ran.work.succeeded:
            return Exported(ran.seconds, size_of(ran.folder))
    stage.notes.append(f"Not tried: the export, which takes more than {stage.limit:g} s.")
    return Exported(max(stage.limit, probed.export_seconds), probed.checkpoint_bytes)
