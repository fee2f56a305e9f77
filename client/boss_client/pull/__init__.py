"""Downloads and verifies a study's result. It writes all of the files or none."""

import json
import shutil
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path, PurePosixPath

from boss_client.errors import BadInputError, PullError
from boss_client.pull.cards import shareable_card
from boss_client.pull.source import Source, find_source, read_if_there
from boss_client.storage.published import OpenStudy
from boss_client.terminal import Notify
from boss_core.api.policy import POLICY_KEY, Policy
from boss_core.contract import (
    MAX_CARD_BYTES,
    MODEL_CARD_FILE,
    ONNX_FILE,
    WEIGHTS_FILE,
    size_limit,
)
from boss_core.documents import digest_of
from boss_core.programs.script.assignments import ScriptCard
from boss_core.programs.script.spec import CARD_FILE
from boss_core.store import FolderStore, Store, StoreRefusedError, TooLargeError
from boss_trial import disk_space
from boss_trial.launcher.checkpoints import files

_MODEL_FILES = (WEIGHTS_FILE, ONNX_FILE, MODEL_CARD_FILE)
_CARD_FIELDS = {WEIGHTS_FILE: "weights", ONNX_FILE: "onnx"}


def pull_result(study: OpenStudy, out: Path, *, force: bool, notify: Notify) -> list[Path]:
    """Copy the winner or the policy to the folder `out`, and return the paths."""
    source = find_source(study.name, study.store, study.resource)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".boss-pull-") as scratch:
        (fetched := Path(scratch, "fetched")).mkdir()
        if source.key in (WEIGHTS_FILE, POLICY_KEY):
            names = _fetch_files(source, fetched, notify)
        else:
            names = _fetch_checkpoint(source, fetched)
        replaced = [*_MODEL_FILES] if source.key == WEIGHTS_FILE else names
        if not force:
            _check_overwrite(out, replaced, fetched)
        # All go first, so that an interruption cannot leave the files of two models together.
        for path in (out / name for name in replaced):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
        for name in names:
            (fetched / name).replace(out / name)
    if study.resource and not source.card and names[1:]:
        others = " and ".join(names[1:])
        notify(f"The status has no cardDigest, so {others} cannot be verified.")
    return [out / name for name in names]


def _fetch_files(source: Source, into: Path, notify: Notify) -> list[str]:
    """Fetch a policy, or a trainer's model with all that its card lists. Return their names."""
    store, listed = source.folder, {}
    if source.key == WEIGHTS_FILE:
        listed, card = _listed_by_card(store), store.uri_of(MODEL_CARD_FILE)
        if source.card not in (None, listed.get(MODEL_CARD_FILE)):
            raise PullError(f"{card} is missing or has changed since the export.")
        if source.digest and listed.get(WEIGHTS_FILE, source.digest) != source.digest:
            raise PullError(f"{card} describes other weights.")
    expected = {source.key: source.digest, **listed}
    for name, digest in expected.items():
        _download(store, name, digest, into / name)
    if MODEL_CARD_FILE in expected:
        (into / MODEL_CARD_FILE).write_bytes(shareable_card((into / MODEL_CARD_FILE).read_bytes()))
    if not expected[source.key]:
        notify(f"Nothing in {store.uri} states a digest, so {source.key} is unchecked.")
    return [*expected]


def _fetch_checkpoint(source: Source, into: Path) -> list[str]:
    """Fetch a script's checkpoint, under the script's name for it, and its card."""
    store, card_uri = source.folder, source.folder.uri_of(CARD_FILE)
    text = store.read(CARD_FILE, limit=MAX_CARD_BYTES)
    if source.card not in (None, digest_of(text)):
        raise PullError(f"{card_uri} has changed since the export.")
    card, stored_name = ScriptCard.model_validate_json(text), PurePosixPath(source.key).name
    name = card.checkpoint
    if stored_name not in (name, f"{name}.zip") or name in ("", ".", "..", CARD_FILE):
        raise PullError(f"{card_uri} describes another checkpoint.")
    (stored := into.with_name("stored")).mkdir()
    _download(store, source.key, source.digest, stored / stored_name)
    try:
        files.restore_checkpoint(stored / stored_name, name, into)
    except zipfile.BadZipFile as error:
        raise PullError(f"{store.uri_of(source.key)} is damaged: {error}.") from error
    if files.digests(into, name) != card.files:
        raise PullError(f"{card_uri} describes another checkpoint.")
    (into / CARD_FILE).write_bytes(text)
    return [name, CARD_FILE]


def _download(store: Store, key: str, digest: str | None, path: Path) -> None:
    with suppress(StoreRefusedError):  # keys that may read need not be allowed to list
        size = entry.size if (entry := store.entry(key)) else 0
        if problem := disk_space.why_no_room(store.uri_of(key), size, path.parents[2]):
            raise PullError(problem)
    found = store.download(key, path, limit=size_limit(key))
    if digest not in (None, found):
        raise PullError(f"{store.uri_of(key)} is damaged: it is {found}, not {digest}.")


def _listed_by_card(folder: Store) -> dict[str, str]:
    """Return the digests of model.json, which may have any shape, and of the files it lists."""
    if (text := read_if_there(folder, MODEL_CARD_FILE)) is None:
        return {}
    listed = {}
    with suppress(AttributeError, ValueError):
        card = json.loads(text)
        stated = {name: str(card.get(field)) for name, field in _CARD_FIELDS.items()}
        listed = {name: digest for name, digest in stated.items() if digest.startswith("sha256:")}
    return listed | {MODEL_CARD_FILE: digest_of(text)}


def _check_overwrite(out: Path, names: list[str], fetched: Path) -> None:
    """Refuse to replace a file, unless it is the same or an earlier pull has left it as it is."""
    earlier = _earlier_results(FolderStore(out))
    for name in names:
        there = files.digests(out, name)
        new = files.digests(fetched, name) if there else {}
        for path, digest in there.items():
            if digest != new.get(path) and (path, digest) not in earlier:
                raise BadInputError(
                    f"{out / path} is in the way, and is not known to be from a study. "
                    "Choose another --out, or give --force to delete it."
                )


def _earlier_results(out: Store) -> set[tuple[str, str]]:
    """Return the path and the digest of each file of a model, a checkpoint or a policy."""
    found: set[tuple[str, str]] = set()
    with suppress(TooLargeError):
        if WEIGHTS_FILE in (listed := _listed_by_card(out)):
            found |= {*listed.items()}
    with suppress(TooLargeError, ValueError):
        if text := read_if_there(out, CARD_FILE):
            found |= {*ScriptCard.model_validate_json(text).files.items()}
            found.add((CARD_FILE, digest_of(text)))
    with suppress(TooLargeError, ValueError):
        if text := read_if_there(out, POLICY_KEY):
            found.add((POLICY_KEY, digest_of(Policy.from_file(text).to_file())))
    return found
