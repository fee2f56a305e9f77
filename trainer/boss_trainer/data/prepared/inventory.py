"""Notices that the data has changed since it was prepared, from a listing alone."""

import gzip
import json
import logging

from boss_core.programs.recipe.assignments import Export, Train
from boss_core.programs.recipe.dataset import Dataset
from boss_core.store import Entry, Store, StoreError
from boss_trainer.data.prepared.copy import Listing, PreparedCopy
from boss_trainer.data.problems import first_few
from boss_trainer.data.sources.files import Origin, is_image

_log = logging.getLogger(__name__)

_MAX_MESSAGE_CHARACTERS = 1024


def uses_every_image(dataset: Dataset) -> bool:
    """Whether every image is part of the data. With an index or a name, only those read are."""
    return not (dataset.name or dataset.index)


def take_inventory(origin: Origin, every_image: bool) -> bytes:
    """Return the listing of the files that were used, as it was before they were read."""
    entries = _relevant(origin, origin.used, every_image)
    return gzip.compress(json.dumps(entries).encode(), compresslevel=1, mtime=0)


def changes(assignment: Train | Export, store: Store) -> str | None:
    """Describe in one line how the data's files differ from those that were prepared."""
    dataset = assignment.dataset
    if assignment.data is None or not (dataset.uri or dataset.unlabeled_uri):
        return None
    try:
        copy = PreparedCopy(assignment.data, store)
        listing = copy.described_as(Listing)
        places = [
            (dataset.uri, listing.inventory, uses_every_image(dataset)),
            (dataset.unlabeled_uri, listing.unlabeled_inventory, True),
        ]
        sentences = [
            _difference(Origin(uri), copy.read(inventory), every_image)
            for uri, inventory, every_image in places
            if uri and inventory
        ]
    except StoreError as error:
        _log.warning("Could not check whether the data has changed: %s", error)
        return None
    return " ".join(filter(None, sentences))[:_MAX_MESSAGE_CHARACTERS] or None


def _difference(origin: Origin, inventory: bytes, every_image: bool) -> str | None:
    if not origin.entries:
        return f"{first_few([origin.uri])} is gone."
    before = {key: Entry(*entry) for key, entry in json.loads(gzip.decompress(inventory)).items()}
    now = _relevant(origin, set(before), every_image)
    differences = {
        "changed": [key for key in before if key in now and now[key] != before[key]],
        "removed": [key for key in before if key not in now],
        "added": [key for key in now if key not in before],
    }
    clauses = [
        f"{len(keys):,} {how} ({first_few(keys, 2)})" for how, keys in differences.items() if keys
    ]
    return f"Files of {first_few([origin.uri])}: {'; '.join(clauses)}." if clauses else None


def _relevant(origin: Origin, used: set[str], every_image: bool) -> dict[str, Entry]:
    return {
        key: entry
        for key, entry in origin.entries.items()
        if key in used or (every_image and is_image(key))
    }
