"""Copies the winner of a script to a folder, under the name that the script gave it."""

import shutil
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path, PurePosixPath

from boss_client.errors import InTheWayError, PullError
from boss_client.pull.source import Source
from boss_core.contract import MAX_CARD_BYTES, MAX_WEIGHTS_BYTES
from boss_core.documents import digest_of
from boss_core.programs.script.assignments import ScriptCard
from boss_core.programs.script.spec import CARD_FILE
from boss_trial.launcher.checkpoints import files


def pull_checkpoint(winner: Source, out: Path, *, force: bool) -> list[Path]:
    source, key, digest = winner.folder, winner.key, winner.digest
    text = source.read(CARD_FILE, limit=MAX_CARD_BYTES)
    if winner.card not in (None, digest_of(text)):
        raise PullError(f"{source.uri_of(CARD_FILE)} has changed since the export.")
    card, stored_name = ScriptCard.model_validate_json(text), PurePosixPath(key).name
    name = card.checkpoint
    if stored_name not in (name, f"{name}.zip") or name in ("", ".", "..", CARD_FILE):
        raise PullError(f"{source.uri_of(CARD_FILE)} describes another checkpoint.")
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".boss-pull-") as scratch:
        Path(scratch, "stored").mkdir()
        stored, fetched = Path(scratch, "stored", stored_name), Path(scratch, "fetched")
        if (found := source.download(key, stored, limit=MAX_WEIGHTS_BYTES)) != digest:
            raise PullError(f"{source.uri_of(key)} is damaged: it is {found}, not {digest}.")
        try:
            files.restore_checkpoint(stored, name, fetched)
        except zipfile.BadZipFile as error:
            raise PullError(f"{source.uri_of(key)} is damaged: {error}.") from error
        if files.digests(fetched, name) != card.files:
            raise PullError(f"{source.uri_of(CARD_FILE)} describes another checkpoint.")
        if not force:
            _check_overwrite(out, card)
        if (out / name).is_dir() and not (out / name).is_symlink():
            shutil.rmtree(out / name)
        (out / name).unlink(missing_ok=True)
        (fetched / name).replace(out / name)
    (out / CARD_FILE).write_bytes(text)
    return [out / name, out / CARD_FILE]


def _check_overwrite(out: Path, card: ScriptCard) -> None:
    """Refuse to replace a file, unless it is the same or the card of an earlier pull lists it."""
    earlier, in_the_way = {}, [CARD_FILE] if (out / CARD_FILE).exists() else []
    with suppress(FileNotFoundError, ValueError):
        earlier, in_the_way = (
            ScriptCard.model_validate_json((out / CARD_FILE).read_bytes()).files,
            [],
        )
    present = files.digests(out, card.checkpoint).items()
    in_the_way += [
        path for path, d in present if d not in (card.files.get(path), earlier.get(path))
    ]
    if in_the_way:
        raise InTheWayError(out / in_the_way[0])
