"""Opens the folder that `boss pull` wrote, or says why it cannot predict."""

from __future__ import annotations

import pkgutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from boss_client.errors import BadInputError
from boss_core.api.policy import POLICY_KEY
from boss_core.contract import MAX_CARD_BYTES, MODEL_CARD_FILE, WEIGHTS_FILE
from boss_core.documents import problems
from boss_core.programs.recipe.model_card import ModelCard
from boss_core.programs.script.spec import CARD_FILE
from boss_core.store import FolderStore, MissingError, StoreError, TooLargeError
from boss_trial.errors import MisconfiguredError

if TYPE_CHECKING:
    from boss_trainer.exported import Winner

_OTHER_RESULTS = {
    CARD_FILE: "holds the checkpoint of a script, which only that script's code can load.",
    WEIGHTS_FILE: f"has no {MODEL_CARD_FILE}, so only the trainer that wrote it can load it.",
    POLICY_KEY: "holds a policy, and no model. Train a BossStudy with it, and pull that.",
}


def read_card(folder: Path) -> ModelCard:
    try:
        text = FolderStore(folder).read(MODEL_CARD_FILE, limit=MAX_CARD_BYTES)
        card = ModelCard.model_validate_json(text)
    except MissingError as error:
        raise BadInputError(f"{folder} {_describe_folder(folder)}") from error
    except (StoreError, TooLargeError) as error:
        raise BadInputError(str(error)) from error
    except ValidationError as error:
        raise BadInputError(f"{folder / MODEL_CARD_FILE}: {problems(error)[0]}") from error
    if not card.model.is_known:
        raise BadInputError(
            f"{folder} holds the model {card.model.name}, which only the trainer that wrote it "
            "can load."
        )
    return card


def load(folder: Path, card: ModelCard, factory: str | None, args: Mapping[str, str]) -> Winner:
    """Load the winner. Only --factory names code to run: a downloaded file never does."""
    if card.model.factory and not factory:
        raise BadInputError(
            f"{folder} was built by code of your own. If you trust that code, add "
            f"--factory {card.model.factory}, in the folder where Python can import it."
        )
    if factory and not card.model.factory:
        raise BadInputError(f"--factory: the model is {card.model.name}, which takes none.")
    from boss_trainer import exported
    from boss_trainer.runtime import devices

    try:
        model = exported.load(
            folder, factory=_import_factory(factory) if factory else None, args=args
        )
    except (MisconfiguredError, OSError, RuntimeError, ValueError) as error:
        raise BadInputError(f"Could not load {folder}: {error}") from error
    return devices.on_best_device(model)


def _describe_folder(folder: Path) -> str:
    found = (words for name, words in _OTHER_RESULTS.items() if (folder / name).exists())
    return next(
        found, "is not a folder that `boss pull` wrote. Give that folder before the images."
    )


def _import_factory(name: str) -> Callable[..., Any]:
    sys.path.insert(0, str(Path.cwd()))
    try:
        found: Callable[..., Any] = pkgutil.resolve_name(name)
    except Exception as error:  # the user's module may raise anything
        raise BadInputError(
            f"--factory: cannot import {name} ({error!r}). Run the command in that module's "
            "folder, or set PYTHONPATH."
        ) from error
    if not callable(found):
        raise BadInputError(f"--factory: {name} is not a function or a class.")
    return found
