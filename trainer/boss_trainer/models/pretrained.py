"""Starts a network from pretrained weights. They are fetched once, and kept in the store."""

import contextlib
from typing import Literal

import torch
from pydantic import ValidationError
from torch import nn

from boss_core.contract import MAX_DOCUMENT_BYTES, MAX_WEIGHTS_BYTES, PRETRAINED_FOLDER, Artifact
from boss_core.documents import digest_of
from boss_core.programs.recipe import Model, WeightsFile
from boss_core.store import MissingError, Store, TooLargeError, open_store
from boss_trainer.models import Families, checkpoint_files, family_of, libraries, matching, weights
from boss_trainer.models.layers import Shape
from boss_trainer.models.readout import Readout
from boss_trainer.models.weights import Weights
from boss_trial.errors import MisconfiguredError


class _CacheEntry(Artifact):
    """Points to cached tensors. These are named by digest, so racing trials do no harm."""

    version: Literal[1] = 1


def load(
    network: nn.Module,
    model: Model,
    shape: Shape,
    families: Families,
    store: Store,
    *,
    keep: bool = True,
) -> list[str]:
    """Load the pretrained weights, and return the names of the head's tensors that start fresh."""
    if isinstance(network, Readout):
        for branch, one in zip(network.branches, model.apart(), strict=True):
            load(branch.backbone, one, (*network.size, 3), families, store, keep=keep)
        return ["head.weight", "head.bias"]
    origin = f"model.weights: {model.weights.uri}" if model.weights else str(model.name)
    with torch.random.fork_rng(devices=[]):  # the trial that fetches draws as the others do
        stored = matching.without_wrappers(network, fetch(model, store, keep=keep), origin)
        stored = libraries.adapted(network, model, shape, stored)
    family = family_of(model.name, families)
    return (family.load_pretrained if family else matching.load_pretrained)(
        network, stored, origin
    )


def fetch(model: Model, store: Store, *, keep: bool = True) -> Weights:
    """Return the pretrained weights from the store, or download them and, if `keep`, add them."""
    source = model.weights.digest if model.weights else str(model.name)
    index = f"{PRETRAINED_FOLDER}/{digest_of(source.encode())[-16:]}.json"
    with contextlib.suppress(MissingError, TooLargeError, ValidationError):
        kept = _CacheEntry.model_validate_json(store.read(index, limit=MAX_DOCUMENT_BYTES))
        if digest_of(stored := store.read(kept.key, limit=MAX_WEIGHTS_BYTES)) == kept.digest:
            return weights.from_bytes(stored)

    tensors = _read(model.weights) if model.weights else libraries.download(str(model.name))
    if keep:
        stored = weights.to_bytes(weights.copied(tensors))
        digest = digest_of(stored)
        store.write(key := f"{PRETRAINED_FOLDER}/{digest[-16:]}.safetensors", stored)
        store.write(index, _CacheEntry(key=key, digest=digest).to_bytes())
    return tensors


def _read(file: WeightsFile) -> Weights:
    folder, _, name = file.uri.rpartition("/")
    try:
        stored = open_store(folder).read(name, limit=MAX_WEIGHTS_BYTES)
    except (MissingError, TooLargeError) as error:
        raise MisconfiguredError(f"model.weights: {error}.") from error
    origin = f"model.weights: {file.uri}"
    if (found := digest_of(stored)) != file.digest:
        raise MisconfiguredError(f"{origin} has the digest {found}, not {file.digest}.")
    return checkpoint_files.tensors_in(stored, origin)
