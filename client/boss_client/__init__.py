"""Runs, submits, follows and fetches studies. Only the names in __all__ are public."""

from importlib import import_module
from typing import TYPE_CHECKING

from boss_client.errors import BossError

__all__ = ["BossError", "Study", "find", "run", "submit"]

if TYPE_CHECKING:
    from boss_client.api import Study, find, run, submit
else:
    # The specs take half a second to import, which `boss --help` should not wait for.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("boss_client.api"), name)

    def __dir__():
        return __all__
