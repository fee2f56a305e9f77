"""Copies the result of a study to a folder: all of its files, checked, or none."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path

from boss_client.errors import InTheWayError, PullError
from boss_client.pull.cards import shareable_card
from boss_client.pull.checkpoint import pull_checkpoint
from boss_client.pull.source import Source, find_source, read_if_there
from boss_client.storage.published import OpenStudy
from boss_client.terminal import Notify
from boss_core.api.policy import POLICY_KEY, Policy
from boss_core.contract import MAX_WEIGHTS_BYTES, MODEL_CARD_FILE, ONNX_FILE, WEIGHTS_FILE
from boss_core.documents import digest_of
from boss_core.store import FolderStore, Store

_MODEL_FILES = (WEIGHTS_FILE, ONNX_FILE, MODEL_CARD_FILE)
_CARD_FIELDS = {WEIGHTS_FILE: "weights", ONNX_FILE: "onnx"}

Digests = dict[str, str | None]
"""The digest of each file, by name, or None where nothing states one."""


def pull_result(study: OpenStudy, out: Path, *, force: bool, notify: Notify) -> list[Path]:
    """Copy the winner or the policy to the folder `out`, and return the paths."""
    source = find_source(study.name, study.store, study.resource)
    if source.key in (WEIGHTS_FILE, POLICY_KEY):
        is_model = source.key == WEIGHTS_FILE
        expected = _model_files(source) if is_model else {POLICY_KEY: source.digest}
        paths = _pull_files(source.folder, expected, out, force=force)
        if not expected[source.key]:
            notify(
                f"Nothing in {source.folder.uri} states a digest, so {source.key} is unchecked."
            )
    else:
        paths = pull_checkpoint(source, out, force=force)
    if study.resource and not source.card and (others := [path.name for path in paths[1:]]):
        notify(f"The status has no cardDigest, so it does not vouch for {' and '.join(others)}.")
    return paths


def _pull_files(source: Store, expected: Digests, out: Path, *, force: bool) -> list[Path]:
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".boss-pull-") as scratch:
        fetched = {name: _fetch(source, name, d, Path(scratch)) for name, d in expected.items()}
        names = [POLICY_KEY] if POLICY_KEY in fetched else _MODEL_FILES
        present = [name for name in names if (out / name).exists()]
        if not force:
            _check_overwrite(FolderStore(out), present, fetched)
        # All go first, so that an interruption cannot leave the files of two models together.
        for name in present:
            (out / name).unlink()
        for name in fetched:
            Path(scratch, name).replace(out / name)
    return [out / name for name in fetched]


def _model_files(source: Source) -> Digests:
    listed, card = _listed_by_card(source.folder), source.folder.uri_of(MODEL_CARD_FILE)
    if source.card not in (None, listed.get(MODEL_CARD_FILE)):
        raise PullError(f"{card} is missing or has changed since the export.")
    if source.digest and listed.get(WEIGHTS_FILE, source.digest) != source.digest:
        raise PullError(f"{card} describes other weights.")
    return {WEIGHTS_FILE: source.digest, **listed}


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


def _fetch(source: Store, name: str, expected: str | None, folder: Path) -> str:
    data = source.read(name, limit=MAX_WEIGHTS_BYTES)
    digest = digest_of(data)
    if expected not in (None, digest):
        raise PullError(f"{source.uri_of(name)} is damaged: it is {digest}, not {expected}.")
    if name == MODEL_CARD_FILE:
        digest = digest_of(data := shareable_card(data))
    (folder / name).write_bytes(data)
    return digest


def _check_overwrite(out: Store, present: list[str], fetched: dict[str, str]) -> None:
    earlier = _earlier_result(out)
    for name in present:
        if out.digest(name, limit=MAX_WEIGHTS_BYTES) not in (fetched.get(name), earlier.get(name)):
            raise InTheWayError(out.uri_of(name))


def _earlier_result(out: Store) -> dict[str, str]:
    """Return the digests of a model whose card vouches for its weights, and of a policy."""
    listed = _listed_by_card(out)
    found = listed if WEIGHTS_FILE in listed else {}
    if text := read_if_there(out, POLICY_KEY):
        with suppress(ValueError):
            found[POLICY_KEY] = digest_of(Policy.from_file(text).to_file())
    return found
