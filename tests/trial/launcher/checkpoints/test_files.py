"""A folder as a zip file that is made while it is read."""

import os

from boss_core.store import CHUNK_BYTES
from boss_trial.launcher.checkpoints import files


def test_a_folder_is_packed_a_chunk_at_a_time_and_comes_back_with_its_times(tmp_path):
    members = {}
    for age, name in enumerate(["step-9/weights", "step-10/weights", "step-10/empty"], 1):
        members[name] = file = tmp_path / str(age)
        file.write_bytes(os.urandom(3 * CHUNK_BYTES * ("weights" in name)))
        os.utime(file, ns=(age, age))
    chunks = [*files.pack(members).chunks()]
    assert max(map(len, chunks)) < 2 * CHUNK_BYTES
    (archive := tmp_path / "archive").write_bytes(b"".join(chunks))
    files.unpack(archive, into := tmp_path / "into")
    assert all((into / name).read_bytes() == file.read_bytes() for name, file in members.items())
    assert [(into / name).stat().st_mtime_ns for name in ("step-9", "step-10")] == [1, 3]
    assert not archive.exists()
