"""Finds how a script starts from a checkpoint, and whether new settings then apply."""

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from boss_client.init.checkpoint import Checkpoint
from boss_client.init.options import Option, Options

_OF = r"(_?(from|checkpoint|ckpt|model|weights|path|file))*"
_LOADS_WEIGHTS = (
    rf"(init|initial|warm_?start|finetune|fine_tune){_OF}",
    rf"(load_)?weights{_OF}|model_name_or_path|pretrained_(model|weights|path){_OF}",
)
_RESUMES = rf"(resume|restore|continue|load){_OF}|(ckpt|checkpoint)(_path|_file)?"
_ABOUT_A_FILE = re.compile(r"(?i)path|file|checkpoint|ckpt|model|weights|from")
_STATE = re.compile(
    rb"param_groups|optimizer|hyper_param|learning_rate|weight_decay|iter_num|epoch"
)
_RESTORES_WEIGHTS = re.compile(
    r"(load_state_dict|load_weights|from_pretrained)\(|(init|xgb)_model"
)
_RESTORES_MORE = re.compile(
    r"(?i)(opt|sched)\w*\.load_state_dict|\b(load_model|load_from_checkpoint)\(|ckpt_path ?="
    r"|(pickle|joblib)\.load"
)
_DRAWS_A_SPLIT = re.compile(r"(train_test_split|random_split|randperm|permutation|shuffle)\(")
_HAS_A_SEED = re.compile(r"(?i)seed|random_?state|default_rng\(\w")
_BYTES_READ = 2**22


@dataclass(frozen=True)
class WarmStart:
    option: Option
    fields: dict[str, object]
    """Those of script.warmStart."""
    doubt: str = ""
    """Why it might give a false score."""


def find_warm_start(options: Options, checkpoint: Checkpoint, source: str) -> WarmStart | None:
    loads = [o for p in _LOADS_WEIGHTS for o in options.named(p) if _takes_a_file(o)]
    resumes = [o for o in options.named(_RESUMES) if o.is_a_switch or _takes_a_file(o)]
    modes = [o for o in options.named(_LOADS_WEIGHTS[0]) if o not in loads and not o.is_a_switch]
    modes = [o for o in modes if re.search(rf"""{o.name} *== *["']resume["']""", source)]
    usable = (o for o in (*loads, *resumes, *modes) if not o.place or _may_be_missing(o, source))
    if not (option := next(usable, None)):
        return None
    fields: dict[str, object] = {"args": [f"{option.flag}={{student}}"]}
    if option.is_a_switch or option in modes:
        if "*" in checkpoint.path:
            return None
        argument = option.flag if option.is_a_switch else f"{option.flag}=resume"
        fields = {"copyTo": checkpoint.path, "args": [argument]}
    # A script that has an option of each kind resumes only with the second.
    is_for_weights = option in loads and (
        resumes or (_RESTORES_WEIGHTS.search(source) and not _RESTORES_MORE.search(source))
    )
    if any(other.given not in (None, "", "false", "False") for other in resumes):
        return WarmStart(option, fields, "Your command already resumes from a checkpoint.")
    if _DRAWS_A_SPLIT.search(source) and not _HAS_A_SEED.search(source):
        return WarmStart(
            option,
            fields,
            "The script seems to split its data without a seed, so a warm start would be scored "
            "on rows that its student trained on.",
        )
    if is_for_weights or not _holds_training_state(checkpoint.file):
        return WarmStart(option, fields)
    return WarmStart(
        option,
        fields,
        f"The checkpoint holds more than weights, so {option.flag} may restore old settings and "
        "the count of epochs. List those settings under keeps, and add length: Total if it counts "
        "on.",
    )


def _may_be_missing(setting: Option, source: str) -> bool:
    """Whether the script can do without a line of its config, as a trial with no student must."""
    is_unset = setting.value is None
    return is_unset and bool(re.search(rf"""\.get\(["']{re.escape(setting.name)}\b""", source))


def _takes_a_file(option: Option) -> bool:
    """Tell --init-from FILE from --init xavier and --pretrained true."""
    if option.is_a_switch or option.number is not None:
        return False
    if option.value is None:
        return not option.help or bool(_ABOUT_A_FILE.search(f"{option.name} {option.help}"))
    return bool(re.search(r"[./]", option.value)) or "path" in option.name


def _holds_training_state(file: Path) -> bool:
    """Look for the names of an optimizer's state and the like. Nothing is unpickled."""
    try:
        if not zipfile.is_zipfile(file):
            with file.open("rb") as opened:
                head = opened.read(_BYTES_READ + 1)
            is_unclear = len(head) > _BYTES_READ or head.startswith((b"\x1f\x8b", b"\x78"))
            return file.suffix != ".safetensors" and (is_unclear or bool(_STATE.search(head)))
        with zipfile.ZipFile(file) as zipped:
            texts = ["\n".join(zipped.namelist()).encode()]
            for name in zipped.namelist():
                if name.endswith((".pkl", ".json")):
                    with zipped.open(name) as member:
                        texts.append(member.read(_BYTES_READ))
        return any(map(_STATE.search, texts))
    except (OSError, zipfile.BadZipFile):
        return True
