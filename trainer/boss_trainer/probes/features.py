"""Runs a frozen backbone once on each image. The store keeps the features, by their contents."""

import contextlib
import time
from collections.abc import Callable, Sequence

import torch
import xxhash
from safetensors import SafetensorError
from torch import Tensor, nn

from boss_core.contract import FEATURES_FOLDER, MAX_WEIGHTS_BYTES
from boss_core.store import MissingError, Store, StoreError, TooLargeError
from boss_trainer.feeds import Feed
from boss_trainer.models import weights
from boss_trainer.models.heads import heads_of
from boss_trainer.runtime import mixed_precision
from boss_trial.workspace import write_with_retries

_BATCH_SIZES = {"cpu": 8, "cuda": 64}  # a CPU is fastest while a batch fits in its cache
_SAVE_EVERY = 300  # seconds, which is all that an interruption may lose


def linear_head(network: nn.Module) -> nn.Linear | None:
    """Return the network's head, if it is one linear layer."""
    prefix, *others = heads_of(network)
    head = network.get_submodule(prefix.removesuffix("."))
    return head if type(head) is nn.Linear and head.bias is not None and not others else None


def backbone_digest(network: nn.Module) -> int:
    """Return a digest of all tensors but the head's."""
    heads, digest = heads_of(network), xxhash.xxh3_64()
    for name, tensor in network.state_dict().items():
        if not name.startswith(heads):
            digest.update(_bytes_of(tensor))
    return digest.intdigest() >> 1


class Features:
    """The inputs of a network's head. They are found by the digests of backbone and image."""

    def __init__(
        self,
        network: nn.Module,
        settings: str,
        stores: Sequence[Store],
        on_progress: Callable[[], None],
    ) -> None:
        """`settings` is all else that decides them. Only the first store is written to."""
        found = linear_head(network)
        assert found
        self._network, self._head, self._on_progress = network, found, on_progress
        name = xxhash.xxh3_64_hexdigest(f"{backbone_digest(network)} {settings}".encode())
        self._store, self._key = stores[0], f"{FEATURES_FOLDER}/{name}.safetensors"
        self._known: dict[int, Tensor] = {}
        self._used: set[int] = set()
        self._saved: set[int] = set()
        self.read = 0
        """How many of the images asked for had their features in a store."""
        self.paid = 0
        """How many of the images asked for this study has run it on, in any attempt."""
        for store in reversed(stores):
            with contextlib.suppress(MissingError, TooLargeError, StoreError, SafetensorError):
                kept = weights.from_bytes(store.read(self._key, limit=MAX_WEIGHTS_BYTES))
                self._known |= zip(kept["images"].tolist(), kept["features"], strict=True)
                self._saved |= set(kept["images"].tolist() if store is self._store else ())

    @torch.no_grad()
    def of(self, feed: Feed, rows: Tensor, *, bf16: bool = False) -> Tensor:
        """Return the features of these items of a feed that is not augmented, on the host."""
        self._network.eval()
        digests: list[int] = []
        saved_at = time.monotonic()
        for batch in feed.raw_batches(rows.split(self._batch_size)) if len(rows) else ():
            own = [xxhash.xxh3_64_intdigest(_bytes_of(one)) >> 1 for one in batch.inputs.cpu()]
            digests += own
            stored = {digest for digest in own if digest in self._known} - self._used
            self.read += len(stored)
            self.paid += len(stored & self._saved)
            if new := [index for index, digest in enumerate(own) if digest not in self._known]:
                inputs, _ = batch._replace(inputs=batch.inputs[new]).finished()
                self._known |= zip((own[i] for i in new), self._compute(inputs, bf16), strict=True)
                self.paid += len(new)
            self._used.update(own)
            if time.monotonic() > saved_at + _SAVE_EVERY:
                self.save()
                saved_at = time.monotonic()
            self._on_progress()
        found = [self._known[digest] for digest in digests]
        return torch.stack(found) if found else torch.empty(0, self._head.in_features)

    @torch.no_grad()
    def seconds_per_image(self, feed: Feed, *, bf16: bool) -> float:
        """Time the network on one blank batch, as stored features do not show its pace."""
        [(inputs, _)] = feed.batches([torch.zeros(self._batch_size, dtype=torch.long)])
        started = time.monotonic()
        self._compute(inputs.zero_(), bf16)
        return (time.monotonic() - started) / len(inputs)

    @property
    def _batch_size(self) -> int:
        return _BATCH_SIZES.get(self._head.weight.device.type, 8)

    def save(self) -> None:
        """Store the features for later attempts, trials and studies, if some are new."""
        if self._used - self._saved:
            self._saved |= self._used
            images = sorted(self._saved)
            features = torch.stack([self._known[digest] for digest in images])
            kept = weights.to_bytes({"images": torch.tensor(images), "features": features})
            write_with_retries(self._store, self._key, kept)

    def _compute(self, inputs: Tensor, bf16: bool) -> Tensor:
        seen: list[Tensor] = []
        with self._head.register_forward_pre_hook(lambda _, given: seen.append(given[0])):
            mixed_precision.forward(self._network, inputs, bf16)
        return seen[0].float().cpu()


def _bytes_of(tensor: Tensor) -> bytes:
    return tensor.detach().cpu().flatten().view(torch.uint8).numpy().tobytes()
