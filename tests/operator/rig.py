"""A reconciler with a real ledger and store, whose attempts end when and how a test says."""

from datetime import timedelta

import optuna

from boss_core.contract import Progress
from boss_core.store import FolderStore, open_store
from boss_operator.methods import LAYOUTS, method_for
from boss_operator.reconcile.reconciler import Reconciler
from boss_operator.reconcile.study import Clock, Study
from boss_operator.runners import Observation, StartRefusedError, fault_of_exit
from tests.builders import NOON, Foreground, written_spec
from tests.stand_in_trainer import publish


class ScriptedRunner:
    revision = "scripted"

    def __init__(self):
        self.attempts = {}
        self.started = []
        self.images = []
        self.refusal = None
        self.lingers = False
        self.held = {}
        self.expects_more = None

    def start(self, work, spec):
        if self.refusal:
            raise StartRefusedError(self.refusal)
        self.started.append(work.attempt.key)
        self.images.append(spec.trainer.image)
        self.attempts[work.attempt.key] = Observation("Running")

    def observe(self):
        return dict(self.attempts)

    def scale(self, spec, revision, active, *, expects_more):
        self.expects_more = expects_more

    def leases(self):
        return dict(self.held)

    def stop(self, attempt_key):
        if self.lingers and self.attempts[attempt_key].state != "Ended":
            self.attempts[attempt_key] = Observation("Stopping")
        else:
            del self.attempts[attempt_key]


class Rig:
    def __init__(self, storage, folder, key="team/study", gpus=0, **spec):
        self.storage, self.key = storage, key
        self.store = FolderStore(folder / key)
        self.find_earlier = lambda name: (f"team/{name}", FolderStore(folder / "team" / name))
        self.runner = ScriptedRunner()
        self.spec, self.gpus = spec, gpus
        self.default_image = "trainer:1"
        self.find_policy = None
        self.holder = None
        self.background = Foreground()
        self.wake = None
        self.notices = []
        self.cleanup_grace = 0
        self.seconds = 0
        self.status = None
        self.reconciler = None

    def restart(self):
        self.reconciler = None

    def reconcile(self):
        self.seconds += 1
        if self.reconciler is None:
            clock = Clock(lambda: self.now, lambda: self.seconds)
            self.reconciler = Reconciler(
                LAYOUTS[self.spec.get("kind", "BossStudy")],
                method_for,
                self.key,
                storage=self.storage,
                store=self.store,
                runner=self.runner,
                background=self.background,
                notify=self.notices.append,
                cleanup_grace=timedelta(seconds=self.cleanup_grace),
                clock=clock,
                wake=self.wake,
            )
        study = Study(
            spec=written_spec(**self.spec),
            find_policy=self.find_policy,
            find_earlier=self.find_earlier,
            default_image=self.default_image,
            gpus=self.gpus,
            holder=self.holder,
        )
        self.status = self.reconciler.reconcile(study, self.status)
        return self.status

    def attempt_of(self, title):
        [key] = [key for key in self.runner.attempts if key.startswith(f"{title}/")]
        return key

    def finish(self, title, **result):
        publish(self.store, self.attempt_of(title), **result)
        return self.exit(title, 0)

    def exit(self, title, code, output=""):
        return self.observe(
            title, Observation("Ended", fault_of_exit(code, output), None, self.now)
        )

    def observe(self, title, observation):
        self.runner.attempts[self.attempt_of(title)] = observation
        return self.reconcile()

    def run_to_the_end(self, result_of=lambda work: {}):
        for _ in range(100):
            if self.reconcile().condition("Finished").status == "True":
                return self.status
            for key in list(self.runner.attempts)[:1]:
                [work] = [w for w in self.reconciler.ledger.works if w.attempt.key == key]
                store = open_store(self.store.uri)  # not the handle that tests tamper with
                publish(store, key, **result_of(work))
                self.runner.attempts[key] = Observation("Ended", ended_at=self.now)
        raise AssertionError(f"the study does not end: {self.status}")

    def report(self, title, scores):
        progress = Progress(beat=self.seconds, epoch=len(scores), scores=scores)
        self.store.write(f"{self.attempt_of(title)}/progress.json", progress.to_bytes())

    def wait(self, seconds):
        """Two passes, so that the first sees what has been started."""
        self.reconcile()
        self.seconds += seconds - 1
        return self.reconcile()

    @property
    def now(self):
        return NOON + timedelta(seconds=self.seconds)

    @property
    def busy(self):
        return sorted(key.partition("/")[0] for key in self.runner.attempts)

    @property
    def rows(self):
        return list(self.reconciler.rows)

    @property
    def phase_reason(self):
        return self.status.phase, self.status.condition("Finished").reason

    def optuna_trials(self, stage):
        return optuna.load_study(study_name=f"{self.key}/{stage}", storage=self.storage).trials
