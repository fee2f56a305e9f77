"""The build hook that puts the packages, which lie outside this folder, into the wheel."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class IncludePackages(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # force-include in pyproject.toml would copy them into an editable install too.
        if version != "editable":
            for folder in self.build_config.dev_mode_dirs:
                for package in Path(self.root, folder).glob("boss_*"):
                    build_data["force_include"][str(package)] = package.name
