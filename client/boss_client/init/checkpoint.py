"""Finds where a script saves, and which of its files is the model."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from boss_client.init.options import Option, Options
from boss_client.init.probe import Probe

_FOLDER = "_?(dir|directory|folder|root)"
_OUTPUTS = (
    rf"(out|output|outputs)({_FOLDER}|_?path)?",
    rf"(save|work|working|run|exp|experiment|default_root|results?|checkpoints?|ckpt){_FOLDER}",
    r"(save|out|output)(_model|_to)?(_?(path|file))?|model_(out|output)",
    rf"(log|logs|logging|tensorboard|tb)({_FOLDER}|_?(path|file))|(csv|metrics)_(log|file|path)",
)
MODEL_FOLDER = "model"


@dataclass(frozen=True)
class Checkpoint:
    path: str
    """A file, a folder or a pattern, as script.checkpoint takes it."""
    file: Path
    """The model that the probe saved."""
    is_the_whole_folder: bool = False
    """The model is all of {dir}, so the script must save to a folder in it."""


def outputs(options: Options, folder: str = "{dir}") -> dict[Option, str]:
    """Return the options that say where the script writes, with values under `folder`."""
    found = [o for pattern in _OUTPUTS for o in options.named(pattern) if _takes_a_path(o)]
    chosen = {}
    for option in dict.fromkeys([*found[:1], *(o for o in found if o.given)]):
        name = PurePosixPath(option.value or "").name
        is_a_file = re.search(r"\.[a-z]\w*$", name) and not re.search(_FOLDER, option.name)
        chosen[option] = f"{folder}/{name}" if is_a_file else folder
    return chosen


def _takes_a_path(option: Option) -> bool:
    is_a_truth = str(option.value).lower() in ("true", "false")
    return not (option.is_a_switch or is_a_truth or option.number is not None)


def find_checkpoint(probe: Probe) -> Checkpoint | None:
    written, models = probe.written(), probe.models()
    if not models:
        return None

    def rank(name: str) -> tuple[object, ...]:
        is_numbered = pattern_of(name) != name
        base = PurePosixPath(name).name.lower()
        depth = name.count("/")
        return "best" not in base, is_numbered, depth, -models[name].stat().st_mtime_ns

    name = min(models, key=rank)
    folder = name.rpartition("/")[0]
    if f"{folder}/config.json".lstrip("/") in written and name.endswith((".safetensors", ".bin")):
        # Such weights cannot be loaded without the files beside them.
        if not folder:
            return Checkpoint(MODEL_FOLDER, models[name], is_the_whole_folder=True)
        return Checkpoint(pattern_of(folder), models[name]) if folder != "." else None
    return Checkpoint(pattern_of(name), models[name])


def pattern_of(path: str) -> str:
    """Put * in the place of what may differ in another run: times, epochs, scores and versions."""

    def general(part: str) -> str:
        stem, suffix = re.fullmatch(r"(?s)(.*?)((?:\.[a-z]\w*)*)", part).groups()  # type: ignore[union-attr]
        return re.sub(r"(?s)[\d*?\[{}].*", "*", stem) + suffix

    return "/".join(map(general, path.split("/")))
