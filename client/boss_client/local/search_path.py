"""Decides where a script's program is looked for."""

import os
import sys
from pathlib import Path


def script_path() -> str:
    """Return a script's PATH. `python` is that of the active environment, or else our own."""
    paths = [str(Path(sys.executable).parent), os.getenv("PATH", os.defpath)]
    is_active = os.getenv("VIRTUAL_ENV") or os.getenv("CONDA_PREFIX")
    return os.pathsep.join(filter(None, paths[::-1] if is_active else paths))
