"""A segmenter's masks: where each goes, and the row that says so."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from boss_client.errors import BadInputError
from boss_client.predict.inputs import absolute
from boss_core.contract.model_card import ModelCard
from boss_core.store import FolderStore, StoreError
from boss_trainer import predicting
from boss_trainer.exported import Segmenter, Winner
from boss_trial.errors import MisconfiguredError

Places = Mapping[Path, Sequence[Path]]  # by image: its mask, and then its types if it has any


def columns(card: ModelCard) -> list[str]:
    return ["file", "nuclei", "mask", *(["types"] if card.classes else [])]


def places(
    files: Sequence[Path], root: Path, out: Path, card: ModelCard, *, force: bool
) -> Places:
    """They lie in `out` as the images do in `root`. Checks them all before any is written."""
    suffixes = [".png", ".types.png"] if card.classes else [".png"]
    found = {
        file: [out / absolute(file).relative_to(root).with_suffix(suffix) for suffix in suffixes]
        for file in files
    }
    inputs = {os.path.realpath(file) for file in files}
    owners: dict[Path, Path] = {}
    for file, own in found.items():
        for place in own:
            if (other := owners.setdefault(place, file)) != file:
                raise BadInputError(f"{other} and {file} would both write {place}. Rename one.")
            if os.path.realpath(place) in inputs:
                raise BadInputError(f"{place} is one of the images. Use another --out.")
    if not force and (taken := next(filter(os.path.lexists, owners), None)):
        raise BadInputError(f"{taken} exists. Use another --out, or --force to replace it.")
    return found


def rows(
    model: Winner, places: Places, on_unusable: Callable[[str], None]
) -> Iterator[tuple[str | int, ...]]:
    assert isinstance(model, Segmenter)
    for file, own in places.items():
        try:
            nuclei = predicting.segment(model, file)
        except MisconfiguredError as error:
            raise BadInputError(str(error)) from error
        if isinstance(nuclei, predicting.Unusable):
            on_unusable(nuclei.message)
            continue
        for place, labels in zip(own, (nuclei.instances, nuclei.type_map()), strict=False):
            try:
                FolderStore(place.parent).write(place.name, predicting.as_png(labels))
            except StoreError as error:
                raise BadInputError(f"Could not write {place}: {error}") from error
        yield str(file), nuclei.count, *map(str, own)
