"""Finds the files that make up a script's checkpoint, and the models among them."""

import filecmp
import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from enum import IntEnum
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from boss_core import contract
from boss_core.documents import digest_of_file
from boss_core.formatting import format_size
from boss_core.programs.script.spec import WILDCARD, Script
from boss_core.store import Stream
from boss_trial.launcher.checkpoints import files, names
from boss_trial.launcher.checkpoints.matching import Matcher, SavedFile
from boss_trial.launcher.checkpoints.save_watcher import SaveWatcher
from boss_trial.launcher.scores.parsing import Reading
from boss_trial.launcher.scores.selection import AmbiguousScoreError, Scores
from boss_trial.launcher.scores.terminal import Interval
from boss_trial.launcher.script.folders import DOWNLOAD, Folders, shown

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
_RESUME_FOLDER = re.compile(r"(?i)(checkpoint|ckpt|epoch|(global_)?step|iter)[-_=]?\d+")
_SHARD = re.compile(r"\d{5}-of-(\d{5})")
_MOST_COPIES = 16  # among more models than this, none is taken for a copy of another
_SMALLEST_SHARE = 0.1  # of the largest file. Smaller ones hold a scheduler's state and the like


class Scored(NamedTuple):
    file: str
    reading: Reading


def is_worth_keeping(name: str) -> bool:
    """Whether a file beside a named checkpoint is neither other weights nor a download."""
    return not (_kind(name) == _Kind.WEIGHTS or DOWNLOAD.search(name))


class CheckpointFiles:
    """A script's checkpoint: `script.checkpoint` or, without it, all that it has written."""

    def __init__(self, script: Script, folders: Folders, student: Path | None) -> None:
        self._student = student
        self._name = script.checkpoint_name
        self._folders = folders
        self._given = pattern = script.checkpoint or ""
        self.is_named = bool(pattern)
        self.is_a_pattern = bool(re.search(WILDCARD, pattern))
        self._restored = folders.state()

    @property
    def _pattern(self) -> str:
        """script.checkpoint. In earlier releases ./ meant {dir}, so it may be found there too."""
        given, matches = self._given, self._folders.matches
        if not given.startswith("./") or self.is_a_pattern or matches(given):
            return given
        in_dir = PurePosixPath(given).as_posix()
        return in_dir if matches(in_dir) else given

    def find(self, scores: Scores) -> dict[str, Path]:
        """Return, by name, the files of the checkpoint or of all matches that may be it."""
        base = self._folders.base(self._pattern)
        found = {
            _name_of(file, base): file
            for match in self._matches()
            for file in self._folders.stamps(match)
        }
        first_score = next(iter(scores.all), None)
        for name, file in {} if self.is_named else self._folders.written_outside().items():
            is_a_download = DOWNLOAD.search(name) and precedes(file, first_score)
            if _kind(name) < _Kind.UNKNOWN or not is_a_download:
                found.setdefault(name, file)
        return _without_earlier_saves(found)

    def kept(
        self, found: Mapping[str, Path], scored: str | None, *, has_finished: bool
    ) -> Path | dict[str, Path]:
        """Return the match with the scored model: a file, or a folder's files by their names."""
        file = found[scored] if scored else next(iter(found.values()))
        match = next((m for m in self._matches() if file.is_relative_to(m)), None)
        if match == file:
            return file
        if not (match and self.is_named):
            return dict(found)
        # Until its end, such a script has its model only in the folders that it resumes from.
        first, *below = file.relative_to(match).parts
        if not has_finished and below and _RESUME_FOLDER.fullmatch(first):
            match /= first
        inside_it = (each for each in found.values() if each.is_relative_to(match))
        return {each.relative_to(match).as_posix(): each for each in inside_it}

    def models(self, found: Mapping[str, Path], scores: Scores) -> dict[str, Path]:
        """Return the files that hold weights, going by their names, times and sizes."""
        if not found or {*found.values()} <= {*self._matches()}:
            likeliest = min(map(_kind, found), default=None)
            return {name: file for name, file in found.items() if _kind(name) == likeliest}
        # What was written at the start and never again is seldom the model.
        first = scores.epochs[0] if len(scores.epochs) > 1 and not self.is_a_pattern else None
        likely = {name: file for name, file in found.items() if _kind(name) < _Kind.NO_MODEL}
        later = {
            name: file
            for name, file in likely.items()
            if self.is_as_restored(file) or not precedes(file, first)
        }
        own = {
            name: file
            for name, file in likely.items()
            if file.is_relative_to(self._folders.dir) or _CALLED_A_MODEL.search(name)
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

    def digest_of(self, name: str) -> str | None:
        """Return the digest of the checkpoint's file of that name, if it has one."""
        file = self.find(Scores()).get(name)
        return digest_of_file(file) if file else None

    def equals_student(self, file: Path) -> bool:
        theirs = files.stamps(self._student) if self._student else {}
        return any(filecmp.cmp(other, file, shallow=False) for other in theirs)

    def score(
        self, models: Mapping[str, Path], matcher: Matcher, watcher: SaveWatcher
    ) -> list[Scored]:
        """Return the score of each model whose epoch is clear. Raise if that leaves none."""
        others = self._folders.stamps(self._folders.dir)
        for path in self._folders.written_outside().values():
            others |= files.stamps(path)
        others = others if len(models) <= _MOST_COPIES else {}
        series = defaultdict(list)
        for path in dict.fromkeys([*watcher.saved(), *models.values()]):
            series[names.series_of(self._folders.name(path))].append(path)
        series.pop(None, None)
        saved = [self._saved_file(n, file, others, series, watcher) for n, file in models.items()]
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
        if shared := self._folders.working.overwritten():
            return (
                f"{shared[0]} changed during the trial. It is too large to copy, so all trials "
                "share it. If the script saves there, move the file away."
            )
        where = shown(self._pattern) if self.is_named else "Its output"
        if self.is_named and not found:
            if self._folders.path(self._pattern).is_dir():
                return f"script.checkpoint: the script left {where} empty."
            there = self._folders.describe(self._pattern)
            return f"script.checkpoint: the script left no checkpoint at {where}. {there}"
        matches = self._matches()
        for file in matches if self.is_a_pattern else ():
            if (shard := _SHARD.search(file.name)) and int(shard[1]) > 1 and file.is_file():
                return (
                    f"script.checkpoint: {where} matches {file.name}, which is only a part of a "
                    "model. Name the folder that holds all parts."
                )
        for file in matches if self.is_a_pattern and "." not in self._name else ():
            if file.is_file() and (extension := _WEIGHTS.search(file.name)):
                return (
                    f"script.checkpoint: {where} matches {file.name}. End it with {extension[0]}, "
                    "so that the model is kept under a name with that extension."
                )
        if odd := [name for name in found if re.search("[\ud800-\udfff]", name)]:
            return f"The name of {os.fsencode(odd[0])!r} in {where} is not UTF-8."
        parts = [[f for f in found.values() if f.is_relative_to(match)] for match in matches]
        sizes = (sum(f.stat().st_size for f in part) for part in parts)
        size = max(sizes) if self.is_named else sum(f.stat().st_size for f in found.values())
        return self.why_too_large(size)

    def why_too_large(self, size: int) -> str | None:
        if size <= contract.MAX_CHECKPOINT_BYTES:
            return None
        sizes = f"{format_size(size)}, and the limit is {contract.MAX_CHECKPOINT_BYTES >> 30} GiB"
        if self.is_named:
            return f"script.checkpoint: {shown(self._pattern)} has {sizes}. Save only weights."
        return f"Its output has {sizes}. Name the model in script.checkpoint."

    def least_size(self, found: Mapping[str, Path]) -> int:
        """Return the least that will be kept: one match, or one of the folders to resume from."""
        matches, sizes = {*self._matches()}, Counter[object]()
        for name, file in found.items():
            match = next((each for each in (file, *file.parents) if each in matches), None)
            numbered = _RESUME_FOLDER.search(name)
            sizes[match, numbered and numbered[0]] += file.stat().st_size
        return max(sizes.values(), default=0)

    def pack(self, found: Mapping[str, Path]) -> Stream:
        return files.pack({f"{self._name}/{name}": file for name, file in found.items()})

    def _matches(self) -> list[Path]:
        if not self.is_named:
            return [self._folders.dir]
        matches = self._folders.matches(self._pattern)
        return [*dict.fromkeys(each for m in matches for each in (m, *self._saved_beside(m)))]

    def _saved_beside(self, path: Path) -> list[Path]:
        """Return numbered variants: Lightning saves to best-v1.ckpt if best.ckpt was restored."""
        if not (path in self._restored and self.is_as_restored(path)):
            return []
        numbered = re.compile(rf"{re.escape(path.stem)}[-_. ]?v?\d+{re.escape(path.suffix)}")
        return [f for f in path.parent.iterdir() if numbered.fullmatch(f.name) and f.is_file()]

    def _saved_file(
        self,
        name: str,
        file: Path,
        others: Mapping[Path, files.Stamp],
        series: Mapping[str | None, list[Path]],
        watcher: SaveWatcher,
    ) -> SavedFile:
        if len(watcher.times(file)) <= 1:
            file = self._original_of(file, others)
        saved_as, saves = self._folders.name(file), watcher.times(file)
        same = series.get(names.series_of(saved_as), [])
        if len(same) > 1:  # the newest of them is like a file that was saved over each time
            times = [watcher.times(path) for path in same]
            saves = sorted(at for each in times for at in each) if all(times) else []
            saves = saves if file == same[-1] else []
        is_silent = watcher.is_silent_since(file) and file in (same[-1:] or [file])
        numbered = [self._folders.name(path) for path in same]
        return SavedFile(name, _written(file), saves, is_silent, saved_as, numbered)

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


def _name_of(file: Path, base: Path) -> str:
    is_inside = file != base and file.is_relative_to(base)
    return file.relative_to(base).as_posix() if is_inside else file.name


def _without_earlier_saves(found: dict[str, Path]) -> dict[str, Path]:
    """Leave out a numbered folder whose weights were saved again, later, in the folder above."""
    earlier = set()
    for name, file in found.items():
        path = PurePosixPath(name)
        final = found.get(str(path.parent.parent / path.name))
        is_numbered = _RESUME_FOLDER.fullmatch(path.parent.name) and _kind(name) == _Kind.WEIGHTS
        if final and is_numbered and final.stat().st_mtime_ns >= file.stat().st_mtime_ns:
            earlier.add(path.parent)
    return {n: file for n, file in found.items() if earlier.isdisjoint(PurePosixPath(n).parents)}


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
    return Interval(modified, modified + files.CLOCK_TICK)
