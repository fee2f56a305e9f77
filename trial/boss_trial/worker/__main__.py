"""`python -m boss_trial.worker [COMMAND...]`: a worker for a user's trainer, or else a script."""

from boss_trial import pid_one  # noqa: F401

# isort: split

import sys

from boss_trial.launcher.__main__ import main
from boss_trial.worker.forking import Trainer
from boss_trial.worker.serve import serve

if __name__ == "__main__":
    command = sys.argv[1:]
    sys.exit(serve(Trainer.of(command) if command else Trainer(main, "boss_trial.launcher")))
