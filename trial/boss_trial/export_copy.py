"""Copies a winner to export.uri, where it replaces only what the same study has put there."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from boss_core import contract
from boss_core.contract import MAX_CARD_BYTES
from boss_core.documents import digest_of, digest_of_file
from boss_core.programs.script.spec import CARD_FILE
from boss_core.store import MissingError, Store, TooLargeError, open_store, stays_inside
from boss_trial.errors import MisconfiguredError

_EXPORTS = "export"
_CARDS = (contract.MODEL_CARD_FILE, CARD_FILE)

Digests = dict[str, set[str]]  # by the file's name in a copy


def copy_export(study: Store, uri: str, files: Mapping[str, bytes | Path]) -> None:
    """Write all of `files` in their order, or none. The study's store must have their card."""
    copy, own = open_store(uri), exported_by(study)
    for name, data in files.items():
        digest = digest_of_file(data) if isinstance(data, Path) else digest_of(data)
        own.setdefault(name, set()).add(digest)
    # A file of an earlier winner must not stay beside the new one.
    outdated = [name for name in own.keys() - files.keys() if _is_own(own, copy, name)]
    if in_the_way := foreign_file(copy, files, own):
        raise MisconfiguredError(
            f"{refusal(in_the_way)} Until then, the winner stays in the study's folder."
        )
    for name in outdated:
        copy.delete(name)
    for name, data in files.items():
        copy.write(name, data)


def refusal(in_the_way: str) -> str:
    return (
        f"export.uri: {in_the_way} is in the way, and is not from this study. Move it, or set "
        "another export.uri."
    )


def foreign_file(copy: Store, names: Iterable[str], own: Digests) -> str | None:
    """Return the address of the first file that writing these names would destroy."""
    for name in names:
        if path := copy.path_of(name):
            folders = [folder for folder in path.parents if os.path.lexists(folder)]
            if not folders[0].is_dir():
                return str(folders[0])
        is_there = os.path.lexists(path) if path else copy.has(name)
        if is_there and not _is_own(own, copy, name):
            return copy.uri_of(name)
    return None


def exported_by(study: Store) -> Digests:
    """Return the digests of all that the study has exported. Clean-up spares their cards."""
    exports, digests = study.within(_EXPORTS), Digests()
    for key in exports.keys():  # noqa: SIM118
        name = key.partition("/")[2]
        if name in (*_CARDS, contract.RESULT_FILE):
            # A trainer of the user's own may have written anything.
            with suppress(MissingError, TooLargeError, ValueError, AttributeError):
                for file, digest in _listed_in(name, exports.read(key, limit=MAX_CARD_BYTES)):
                    if digest and stays_inside(file) and not file.startswith("/"):
                        digests.setdefault(file, set()).add(str(digest))
    return digests


def _listed_in(name: str, text: bytes) -> Iterator[tuple[str, object]]:
    if name in _CARDS:
        yield name, digest_of(text)
        yield name, _digest_of_content(text)
    fields = json.loads(text)
    yield from fields.get("files", {}).items()
    if "checkpoint" not in fields:
        yield contract.WEIGHTS_FILE, fields.get("weights")
        yield contract.ONNX_FILE, fields.get("onnx")


def _is_own(own: Digests, copy: Store, name: str) -> bool:
    if name not in own:
        return False
    try:
        if copy.digest(name, limit=contract.MAX_CHECKPOINT_BYTES) in own[name]:
            return True
        return (
            name in _CARDS
            and _digest_of_content(copy.read(name, limit=MAX_CARD_BYTES)) in own[name]
        )
    except (MissingError, ValueError):
        return False


def _digest_of_content(card: bytes) -> str:
    """Return a digest that ignores a card's formatting."""
    return digest_of(json.dumps(json.loads(card), sort_keys=True).encode())
