"""Takes the place of `python -m` in `boss run`, and runs the stand-in for the built-in trainer."""

import runpy
import sys

PYTHON = [sys.executable, __file__]

if __name__ == "__main__":
    del sys.argv[0]
    if sys.argv[0] != "boss_trainer.worker":
        runpy.run_module(sys.argv[0], run_name="__main__")

    import stand_in_trainer

    from boss_trial.worker.forking import Trainer
    from boss_trial.worker.serve import serve

    sys.exit(serve(Trainer(stand_in_trainer.main)))
