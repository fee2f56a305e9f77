"""Finds the files that make up a script's checkpoint, and the models among them."""

import filecmp
import os
import re
from collections.abc import Mapping
from enum import IntEnum
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from boss_core import contract
from boss_core.programs.script.spec import Script
from boss_trial.launcher.checkpoints import files
from boss_trial.launcher.checkpoints.matching import Matcher, SavedFile
from boss_trial.launcher.checkpoints.save_watcher import SaveWatcher
from boss_trial.launcher.scores.parsing import Reading
from boss_trial.launcher.scores.selection import AmbiguousScoreError, Scores
from boss_trial.launcher.scores.terminal import Interval
from boss_trial.launcher.script.working_folder import WorkingFolder

_WEIGHTS = re.compile(
    r"(?i)\.(pth?|ckpt|safetensors|h(df)?5|keras|bin|pkl|pickle|joblib|onnx|msgpack|npz|model"
    r"|weights|pdparams|ubj|cbm)(\.tar)?$|\.data-\d+-of-\d+$"
)
_CALLED_A_MODEL = re.compile(r"(?i)model|best|weights|ckpt|checkpoint|booster")
_NO_MODEL = re.compile(
    r"(?i)optim|sched|scaler|pred|rng|feature|cache|vocab|tokenizer|(?<![a-z])log(?!i)|hist|metric"
    r"|result|config|args|score|trainer_state|summary|report|tfevents|params.*\.(json|ya?ml|txt)$"
    r"|\.(out|[ct]sv|jsonl|ya?ml|md|html|png|jpe?g|svg|pdf|db)$"
)
_DOWNLOAD = re.compile(r"(?i)(^|/)[^/]*(data|cache|download)[^/]*/|\.(tar|t?gz|zip|bz2|xz)$")
_MOST_COPIES = 16  # among more models than this, none is taken for a copy of another
_CLOCK_TICK = 0.01  # a file's time may be behind by this many seconds
_SMALLEST_SHARE = 0.1  # of the largest file. Smaller ones hold a scheduler's state and the like


class Scored(NamedTuple):
    file: str
    reading: Reading


def is_worth_keeping(name: str) -> bool:
    """Whether a file beside a named checkpoint is neither other weights nor a download."""
    return not (_kind(name) == _Kind.WEIGHTS or _DOWNLOAD.search(name))


class CheckpointFiles:
    """A script's checkpoint: `script.checkpoint` or, without it, all that it has written."""

    def __init__(
        self, script: Script, folder: Path, working_folder: WorkingFolder, student: Path | None
    ) -> None:
        self._student = student
        self._name = script.checkpoint_name
        self._folder = folder
        self._working_folder = working_folder
        self._path = folder / script.checkpoint if script.checkpoint else None
        self.is_named = self._path is not None
        self._was_restored = bool(self._path and self._path.is_file())
        self._restored = files.stamps(folder)

    @property
    def folders_to_watch(self) -> list[Path]:
        return [self._folder, self._working_folder.path]

    @property
    def is_one_file(self) -> bool:
        return bool(self._path and self._path.is_file())

    def find(self, scores: Scores) -> dict[str, Path]:
        """Return the files by their names in the checkpoint. For one file, each that may be it."""
        first_score = next(iter(scores.all), None)
        if self._path and self.is_one_file:
            return {file.name: file for file in (self._path, *self._saved_beside(self._path))}
        root = self._path or self._folder
        found = {file.relative_to(root).as_posix(): file for file in files.stamps(root)}
        for name, file in {} if self._path else self._working_folder.written().items():
            is_a_download = _DOWNLOAD.search(name) and precedes(file, first_score)
            if _kind(name) < _Kind.UNKNOWN or not is_a_download:
                found.setdefault(name, file)
        return found

    def models(self, found: Mapping[str, Path], scores: Scores) -> dict[str, Path]:
        """Return the files that hold weights, going by their names, times and sizes."""
        if self.is_one_file or not found:
            return dict(found)
        # What was written at the start and never again is seldom the model.
        first = scores.epochs[0] if len(scores.epochs) > 1 else None
        likely = {name: file for name, file in found.items() if _kind(name) < _Kind.NO_MODEL}
        later = {
            name: file
            for name, file in likely.items()
            if self.is_as_restored(file) or not precedes(file, first)
        }
        own = {
            name: file
            for name, file in likely.items()
            if file.is_relative_to(self._folder) or _CALLED_A_MODEL.search(name)
        }
        if not (found := later or own or (found if self.is_named else {})):
            return {}
        likeliest = min(map(_kind, found))
        sizes = {n: file.stat().st_size for n, file in found.items() if _kind(n) == likeliest}
        least = _SMALLEST_SHARE * max(sizes.values())
        return {name: found[name] for name, size in sizes.items() if size >= least}

    def is_as_restored(self, file: Path) -> bool:
        """Whether the file came from a snapshot, and has not changed since."""
        return bool(files.stamps(file).items() & self._restored.items())

    def equals_student(self, file: Path) -> bool:
        theirs = files.stamps(self._student) if self._student else {}
        return any(filecmp.cmp(other, file, shallow=False) for other in theirs)

    def score(
        self, models: Mapping[str, Path], matcher: Matcher, watcher: SaveWatcher
    ) -> list[Scored]:
        """Return the score of each model whose epoch is clear. Raise if that leaves none."""
        others = files.stamps(self._folder)
        for path in self._working_folder.written().values():
            others |= files.stamps(path)
        others = others if len(models) <= _MOST_COPIES else {}
        saved = [self._saved_file(name, file, others, watcher) for name, file in models.items()]
        scored, doubt = [], None
        for file in saved:
            try:
                if reading := matcher.score_of(file):
                    scored.append(Scored(file.name, reading))
            except AmbiguousScoreError as error:
                doubt = error
        if doubt and not scored:
            raise doubt
        return scored

    def why_unusable(self, found: Mapping[str, Path]) -> str | None:
        if shared := self._working_folder.overwritten():
            return (
                f"{shared[0]} changed during the trial. It is too large to copy, so all trials "
                "share it. If the script saves there, move the file away."
            )
        where = f"{{dir}}/{self._path.relative_to(self._folder)}" if self._path else "Its output"
        if self._path and not found:
            if self._path.is_dir():
                return f"The script left {where} empty."
            others = (file.relative_to(self._folder) for file in files.stamps(self._folder))
            names = ", ".join([ascii(str(name))[1:-1] for name in others][:5])
            there = f"{names}." if names else "nothing: does the command pass it on?"
            return f"The script left no checkpoint at {where}. {{dir}} holds {there}"
        if odd := [name for name in found if re.search("[\ud800-\udfff]", name)]:
            return f"The name of {os.fsencode(odd[0])!r} in {where} is not UTF-8."
        sizes = [file.stat().st_size for file in found.values()]
        if (max(sizes) if self.is_one_file else sum(sizes)) > contract.MAX_WEIGHTS_BYTES - 2**24:
            advice = "" if self.is_named else " Name the model in script.checkpoint."
            return f"{where} is larger than 4 GiB, the limit for a checkpoint.{advice}"
        return None

    def pack(self, found: Mapping[str, Path]) -> Path:
        """Write the files to a zip file, and return its path."""
        archive = self._folder.with_name("checkpoint.zip")
        files.pack({f"{self._name}/{name}": file for name, file in found.items()}, archive)
        return archive

    def _saved_beside(self, path: Path) -> list[Path]:
        """Return numbered variants: Lightning saves to best-v1.ckpt if best.ckpt was restored."""
        if not (self._was_restored and self.is_as_restored(path)):
            return []
        numbered = re.compile(rf"{re.escape(path.stem)}[-_. ]?v?\d+{re.escape(path.suffix)}")
        return [f for f in path.parent.iterdir() if numbered.fullmatch(f.name) and f.is_file()]

    def _saved_file(
        self, name: str, file: Path, others: Mapping[Path, files.Stamp], watcher: SaveWatcher
    ) -> SavedFile:
        if len(watcher.times(file)) <= 1:
            file = self._original_of(file, others)
        return SavedFile(name, _written(file), watcher.times(file), watcher.is_silent_since(file))

    def _original_of(self, file: Path, stamps: Mapping[Path, files.Stamp]) -> Path:
        """Return the earlier file that this one is a copy of, or else the file itself."""
        own = file.stat()
        older = [
            other
            for other, stamp in stamps.items()
            if stamp.size == own.st_size and stamp.modified_ns < own.st_mtime_ns
            if not self.is_as_restored(other)
        ]
        older.sort(key=lambda other: stamps[other].modified_ns)
        return next((other for other in older if filecmp.cmp(other, file, shallow=False)), file)


class _Kind(IntEnum):
    """What a file's name suggests, the likeliest model first."""

    WEIGHTS = 0
    CALLED_A_MODEL = 1
    UNKNOWN = 2
    NO_MODEL = 3


def _kind(name: str) -> _Kind:
    base = PurePosixPath(name).name
    is_called_so = _CALLED_A_MODEL.search(base)
    if _NO_MODEL.search(base) and not (is_called_so and _WEIGHTS.search(base)):
        return _Kind.NO_MODEL
    if _WEIGHTS.search(base):
        return _Kind.WEIGHTS
    return _Kind.CALLED_A_MODEL if is_called_so else _Kind.UNKNOWN


def precedes(file: Path, score: Reading | None) -> bool:
    """Whether the file was surely written before the score was given."""
    return bool(score and _written(file).latest < score.at.earliest)


def _written(file: Path) -> Interval:
    modified = file.stat().st_mtime
    return Interval(modified, modified + _CLOCK_TICK)
