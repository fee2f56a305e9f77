"""Run folders that the real reconciler has written, with a trainer that trains nothing."""

import json
from pathlib import Path

from boss_client.storage.run_folder import study_key
from boss_core.api.resources import KINDS
from boss_core.documents import digest_of
from boss_operator.ledger.database import open_sqlite
from tests.operator.rig import Rig


def run_study(folder, name="study", kind="BossStudy", *, finish=True, **spec):
    """Returns the study's own folder."""
    return Path(status_after_run(folder, name, kind, finish=finish, **spec).uri)


def status_after_run(folder, name="study", kind="BossStudy", *, finish=True, **spec):
    folder.mkdir(exist_ok=True)
    budget = {"trials": {"total": 2}}
    if kind == "AugSearch":
        budget = {"runs": 1, "trials": {"perRun": 1}}
    with open_sqlite(folder) as storage:
        rig = Rig(storage, folder, study_key(KINDS[kind], name), kind=kind, **budget | spec)
        if finish:
            rig.run_to_the_end()
        else:
            rig.reconcile()
    return rig.status


def export_of(study):
    [folder] = study.glob("export/*")
    return folder


def add_card(export, onnx=None):
    card = {"weights": digest_of((export / "model.safetensors").read_bytes())}
    if onnx:
        (export / "model.onnx").write_bytes(onnx)
        card["onnx"] = digest_of(onnx)
    (export / "model.json").write_text(json.dumps(card))


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def write(path, *manifests):
    path = Path(path)
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n---\n".join(map(json.dumps, manifests)))
    return path
