"""`python -m boss_trial.launcher.bundle FOLDER`: copies the launcher, with all that it runs on.

The operator's image holds such a copy, and an init container brings it to the script's container.
It has its own Python, C library and dynamic loader, so the script's image needs none. It is run as

    FOLDER/loader --library-path FOLDER/libraries FOLDER/python -m boss_trial.launcher

Nothing is passed in variables, which the script would inherit.
"""

import importlib
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

_NEEDED = ["boss_trial.worker.__main__", "boss_core.store.s3", "ssl"]
_STDLIB = Path(sysconfig.get_path("stdlib"))
_SPARE = shutil.ignore_patterns(
    "config-*",
    "dist-packages",
    "ensurepip",
    "idlelib",
    "lib2to3",
    "pydoc_data",
    "site-packages",
    "test",
    "tkinter",
    "*.opt-?.pyc",
)
_AWS_SERVICES = {"s3", "signin", "sso", "sso-oidc", "sts"}  # of some 400, which take 20 MB


def bundle(folder: Path) -> None:
    for name in _NEEDED:
        importlib.import_module(name)
    loaded = {
        name: Path(file)
        for name, module in sys.modules.copy().items()
        if (file := getattr(module, "__file__", None)) and name != "__main__"
    }
    python = Path(sys.executable).resolve()
    shutil.copy(python, folder / "python")
    shutil.copytree(_STDLIB, folder / "stdlib", ignore=_SPARE)
    (folder / "packages").mkdir()
    for name, file in loaded.items():
        if "." not in name and name not in sys.stdlib_module_names:
            _copy_module(file, folder / "packages")
    # With this file, Python takes its paths from nowhere else, and ignores PYTHON* variables.
    (folder / "python._pth").write_text("stdlib\nstdlib/lib-dynload\npackages\n")
    _copy_libraries([python, *(file for file in loaded.values() if file.suffix == ".so")], folder)


def _copy_module(file: Path, into: Path) -> None:
    def other_services(folder: str, names: list[str]) -> list[str]:
        is_botocores = Path(folder).parts[-2:] == ("botocore", "data")
        return [n for n in names if is_botocores and "." not in n and n not in _AWS_SERVICES]

    if file.stem == "__init__":
        shutil.copytree(
            file.parent, into / file.parent.name, ignore=other_services, dirs_exist_ok=True
        )
    else:
        shutil.copy2(file, into)


def _copy_libraries(binaries: list[Path], folder: Path) -> None:
    listing = subprocess.run(["ldd", *binaries], stdout=subprocess.PIPE, text=True, check=True)
    (folder / "libraries").mkdir()
    for name, path in set(
        re.findall(r"^\s+(?:(\S+) => )?(/\S+) \(0x", listing.stdout, re.MULTILINE)
    ):
        is_the_loader = not name or name.startswith("/")
        shutil.copy(path, folder / ("loader" if is_the_loader else f"libraries/{name}"))


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
