"""A study's images: they are checked and decoded once, and each trial calls `open_data`.

What this module offers needs neither Pillow nor scipy, which would slow the start of a trial.
"""

from boss_trainer.data.prepared.inventory import changes
from boss_trainer.data.prepared.opening import Data, open_data, samples
from boss_trainer.data.prepared.splits import JoinedSplit, Split, SplitInMemory

__all__ = ["Data", "JoinedSplit", "Split", "SplitInMemory", "changes", "open_data", "samples"]
