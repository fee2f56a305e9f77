"""Loads the folder that `boss pull` writes."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from torch import nn

from boss_core.contract import MODEL_CARD_FILE, WEIGHTS_FILE
from boss_core.documents import digest_of
from boss_core.programs.recipe.model_card import ModelCard
from boss_core.redaction import REDACTED
from boss_trainer.models import networks, weights
from boss_trainer.tasks.registry import all_networks, definition_of
from boss_trainer.tasks.segmentation.nuclei import Nuclei
from boss_trainer.tasks.segmentation.winner import Segmenter
from boss_trainer.tasks.winner import Winner

__all__ = ["Nuclei", "Segmenter", "Winner", "load"]


def load(
    folder: str | os.PathLike[str],
    *,
    factory: Callable[..., nn.Module] | None = None,
    args: Mapping[str, Any] | None = None,
) -> Winner:
    """Return the model on the CPU, ready to predict. Nothing is downloaded.

    A model that came from `model.factory` needs that function as `factory`: the files never get
    to choose what code runs. `args` gives those of `model.args` that the card hides as secrets. A
    nested one is named as in `hub.token`.
    """
    card = ModelCard.model_validate_json(Path(folder, MODEL_CARD_FILE).read_bytes())
    if card.model.factory and not factory:
        raise ValueError(f"Import {card.model.factory}, and pass it to load as factory.")
    if factory and not card.model.factory:
        raise ValueError(f"The model is {card.model.name}, which takes no factory.")
    stored = Path(folder, WEIGHTS_FILE).read_bytes()
    if digest_of(stored) != card.weights:
        raise ValueError(f"{WEIGHTS_FILE} in {folder} is not the one that its card describes.")
    given = dict(args or {})
    model = card.model.replace(args=_filled(card.model.args or {}, given) | given or None)
    try:
        network = networks.build(
            model,
            input_shape=card.input_shape,
            classes=card.classes,
            parameters=card.lineage.parameters,
            families=all_networks(),
            factory=factory,
        )
    except Exception as error:  # the user's code may raise anything, or do without the secret
        if not (hidden := next(_hidden_in(model.args or {}), None)):
            raise
        raise ValueError(
            f"{MODEL_CARD_FILE} hides the secret model.args.{hidden}. "
            f"Pass args={{{hidden!r}: ...}} to load, or --arg {hidden}=... to boss predict. "
            f"Without it: {error!r}"
        ) from error
    weights.load(network, weights.from_bytes(stored))
    return definition_of(card.task).winner(network, card).eval().requires_grad_(False)


def _filled(args: dict[str, Any], given: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return `args` with values from `given`, and remove those that were used from `given`."""
    filled = {}
    for name, value in args.items():
        if prefix + name in given:
            filled[name] = given.pop(prefix + name)
        elif isinstance(value, dict):
            filled[name] = _filled(value, given, f"{prefix}{name}.")
        else:
            filled[name] = value
    return filled


def _hidden_in(args: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in args.items():
        if isinstance(value, dict):
            yield from _hidden_in(value, f"{prefix}{name}.")
        elif REDACTED in str(value):
            yield prefix + name
