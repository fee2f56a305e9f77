"""The user's own PyTorch Datasets, through a DataLoader."""

import inspect
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils import _pytree as pytree
from torch.utils.data import DataLoader, IterableDataset, Subset

from boss_core.api.parameters import ParameterValues
from boss_core.contract.earlier_study import SplitSettings
from boss_core.documents import digest_of
from boss_core.programs.recipe.assignments import Export, Train
from boss_core.programs.recipe.dataset import Dataset
from boss_core.store import Store
from boss_trainer.data.splitting import Splitter
from boss_trainer.feeds import Batch, Feed, Feeds
from boss_trainer.feeds.audit import audit_feeds, audit_once
from boss_trainer.feeds.random_transforms import is_random, without_augmentation
from boss_trainer.runtime import factories
from boss_trial.errors import MisconfiguredError

_FIELD = "dataset.factory"
_SPLITS = ("train", "validation", "test")
_MAX_WORKERS = 8


def open_datasets(
    assignment: Train | Export,
    store: Store,
    device: torch.device,
    on_progress: Callable[[], None],
    *,
    has_classes: bool,
) -> Feeds:
    """Open the Datasets of dataset.factory.

    With `has_classes`, targets are labels: they stratify the splits and give the classes.
    """
    spec = assignment.dataset
    assert spec.factory
    factory = factories.find(_FIELD, spec.factory)
    made = _call_factory(factory, spec, assignment.parameters)
    whole = made["train"]
    inputs = _first_inputs(whole)
    classes = _shared_classes(made) if has_classes else None
    as_given = bool(SplitSettings.read(store).scores_items_as_given)
    plain = made if as_given else _deterministic_splits(made, has_classes)
    # One trial's items may be random and another's not, and all must have the same splits.
    may_vary = "parameters" in inspect.signature(factory).parameters
    if "validation" in made and (may_vary or "train" not in plain):
        spec = spec.replace(default_test=None)

    def feed_of(name: str, members: Tensor) -> DatasetFeed:
        source = name if name in made else "train"
        if name != "train" and source not in plain:
            raise _random_split_error(name, is_drawn=source != name)
        return DatasetFeed(whole if name == "train" else plain[source], members, device)

    targets = _targets(whole) if has_classes else None
    splitter = Splitter(
        spec, np.zeros(len(whole), np.int64) if targets is None else targets.numpy()
    )
    given = {name: np.arange(len(data)) for name, data in made.items()}
    members = {name: own.tolist() for name, own in splitter.splits(given).items()}
    feeds = {name: feed_of(name, torch.tensor(own)) for name, own in members.items()}

    def name_of(split: str, index: int) -> str:
        return f"{split if split in made else 'train'}[{members[split][index]}]"

    read = feeds | {"train": replace(feeds["train"], dataset=plain.get("train", whole))}
    on_host = {name: replace(feed, device=torch.device("cpu")) for name, feed in read.items()}
    audit = audit_once(
        store,
        _audit_key(spec, members),
        lambda: audit_feeds(on_host, classes, name_of, on_progress, keep_whole=as_given),
    )
    for name, positions in audit.left_out.items():
        feeds[name] = feed_of(name, torch.from_numpy(np.delete(members[name], positions)))
    return Feeds(
        train=lambda: feeds["train"],
        validation=lambda: feeds.get("validation") or feeds["test"],
        test=partial(feeds.get, "test"),
        classes=classes,
        input_shape=list(inputs.shape) if hasattr(inputs, "shape") else None,
        preprocessing=None,
        warnings=audit.warnings,
    )


@dataclass(frozen=True)
class DatasetFeed(Feed):
    dataset: Any
    members: Tensor
    device: torch.device

    def __len__(self) -> int:
        return len(self.members)

    def labels(self) -> Tensor:
        if (targets := _targets(self.dataset)) is None:
            raise MisconfiguredError(
                "training.balanceClasses needs a Dataset with `targets`: the label of each item."
            )
        return targets[self.members]

    def batches(self, indices: Sequence[Tensor]) -> Iterator[Batch]:
        # New workers each time: they take their seeds from the epoch's, so a trial can resume.
        loader = DataLoader(
            self.dataset,
            batch_sampler=[self.members[batch].tolist() for batch in indices],
            num_workers=min(torch.get_num_threads() - 1, _MAX_WORKERS),
            pin_memory=self.device.type == "cuda",
        )
        for batch in loader:
            inputs, targets = pytree.tree_map(self._moved, batch)
            yield inputs, targets

    def _moved(self, leaf: Any) -> Any:
        if isinstance(
            leaf, MutableMapping
        ):  # such as a tokenizer's, which pytree does not look into
            leaf.update(pytree.tree_map(self._moved, dict(leaf)))
        return leaf.to(self.device, non_blocking=True) if isinstance(leaf, Tensor) else leaf


def _deterministic_splits(made: dict[str, Any], has_classes: bool) -> dict[str, Any]:
    """Return each split as it may be scored, and leave out those that cannot be.

    To a task of the user's own, randomness may be the very problem, as noise is to a denoiser. So
    there nothing is taken out, and a split that was made apart from `train` is trusted.
    """
    if has_classes:
        plain = {name: without_augmentation(data) for name, data in made.items()}
        return {name: data for name, data in plain.items() if data is not None}
    training = _source_of(made["train"])
    return {n: d for n, d in made.items() if _source_of(d) is not training or not is_random(d)}


def _source_of(dataset: Any) -> Any:
    return _source_of(dataset.dataset) if isinstance(dataset, Subset) else dataset


def _random_split_error(split: str, *, is_drawn: bool) -> MisconfiguredError:
    origin = f"train, from which the {split} split is drawn," if is_drawn else split
    return MisconfiguredError(
        f"{_FIELD}: an item of {origin} differs each time that it is read, so it would be scored "
        "through a random augmentation. Return a dict of train, validation and optionally test, "
        "and make the last two from a Dataset of their own with no random transform."
    )


def _audit_key(spec: Dataset, members: dict[str, list[int]]) -> str:
    """Return the audit's key, which depends on the data as that can still be edited."""
    return f"audit/{digest_of(spec.to_bytes() + repr(members).encode())[-16:]}.json"


def _call_factory(
    factory: Callable[..., Any], spec: Dataset, parameters: ParameterValues
) -> dict[str, Any]:
    if spec.uri and "uri" not in inspect.signature(factory).parameters:
        raise MisconfiguredError(
            f"{_FIELD}: {spec.factory} takes no `uri`, but dataset.uri is set."
        )
    made = factories.call(_FIELD, factory, spec.args, parameters=parameters, uri=spec.uri)
    splits = dict(made) if isinstance(made, Mapping) else {"train": made}
    if "train" not in splits or splits.keys() - set(_SPLITS):
        raise MisconfiguredError(
            f"{_FIELD} returned the splits {list(splits)}. It must return train, and may return "
            "validation and test."
        )
    for name, dataset in splits.items():
        indexed = hasattr(dataset, "__len__") and hasattr(dataset, "__getitem__")
        if not indexed or isinstance(dataset, IterableDataset) or not len(dataset):
            raise MisconfiguredError(
                f"{_FIELD}: {name} must be a Dataset with a length and at least one item."
            )
    return splits


def _first_inputs(dataset: Any) -> Any:
    item = dataset[0]
    if not isinstance(item, tuple | list) or len(item) != 2:
        raise MisconfiguredError(f"{_FIELD}: an item must be a pair of input and target.")
    return item[0]


def _targets(dataset: Any) -> Tensor | None:
    if not hasattr(dataset, "targets"):
        whole = _targets(dataset.dataset) if isinstance(dataset, Subset) else None
        return None if whole is None else whole[torch.as_tensor(dataset.indices)]
    targets = torch.as_tensor(dataset.targets)
    if targets.shape != (len(dataset),) or targets.is_floating_point():
        raise MisconfiguredError(
            f"{_FIELD}: the Dataset's `targets` must hold one whole number for each item."
        )
    return targets.long()


def _names(dataset: Any) -> list[str] | None:
    if hasattr(dataset, "classes"):
        return [str(name) for name in dataset.classes]
    return _names(dataset.dataset) if isinstance(dataset, Subset) else None


def _shared_classes(splits: dict[str, Any]) -> list[str] | None:
    """Return the classes, after checking that all splits number them alike."""
    classes = _names(splits["train"])
    if classes is None and (targets := _targets(splits["train"])) is not None:
        classes = [str(label) for label in range(int(targets.max()) + 1)]
    for name, dataset in splits.items():
        own, targets = _names(dataset), _targets(dataset)
        if classes and (
            own not in (None, classes) or (targets is not None and targets.max() >= len(classes))
        ):
            raise MisconfiguredError(
                f"{_FIELD}: {name} must have the same {len(classes)} classes as train, in the "
                "same order and numbered from 0."
            )
    return classes
