"""Whatever is given as an archive is unpacked or refused, within the caps."""

import bz2
import gzip
import io
import lzma
import tarfile
import tempfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boss_trainer.data.sources.archives import Archive
from boss_trainer.data.sources.folders import read_folders
from boss_trial.errors import MisconfiguredError
from tests.fuzz.data_files import assert_is_one_short_line, zip_of
from tests.fuzz.harness import capped, damaged, fuzzing

FILES = {"cat/0.png": b"meow" * 9, "dog/0.png": b"woof", f"dog/{'é' * 60}.png": b"wuff"}
TOKENS = [b"\xff" * 4, b"\xff\xff\xff\x7f", bytes(4), b"\xff", b"\x01", b"PK\x06\x06", b"../"]
COMPRESSORS = {"gzip": lambda data: gzip.compress(data, mtime=0), "bzip2": bz2.compress}
COMPRESSORS["xz"] = lambda data: lzma.compress(data, preset=0)


def tar_of(files):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue().rstrip(b"\0") + bytes(1532)


def tar_member(kind, content=b"", name="cat/0.png", size=None):
    member = tarfile.TarInfo(name)
    member.type, member.linkname = kind, "cat/0.png"
    member.size = len(content) if size is None else size
    return member.tobuf(tarfile.GNU_FORMAT) + content + bytes(-len(content) % 512)


def pax_header(fields, kind=tarfile.XHDTYPE):
    lines = [f" {key}={value}\n".encode() for key, value in fields.items()]
    return tar_member(kind, b"".join(b"%07d%s" % (len(line) + 7, line) for line in lines))


def unpack(data):
    """Unpack an archive, or return None if it is refused."""
    with capped(), tempfile.TemporaryFile() as packed, tempfile.TemporaryFile() as contents:
        packed.write(data)
        files = None
        try:
            archive = Archive("pets", packed, contents, lambda: None)
            files = {key: archive.read(key) for key in archive.sizes}
            read_folders(archive, None)
        except MisconfiguredError as error:
            assert_is_one_short_line(str(error))
    assert not any(key.startswith(("/", "../")) for key in files or ())
    return files


ZIPS = [zip_of(FILES), zip_of(FILES, zipfile.ZIP_STORED), zip_of(FILES, zip64=True)]


@fuzzing(80)
@given(st.one_of([damaged(data, TOKENS) for data in ZIPS]))
def test_a_damaged_zip_gives_no_wrong_content(data):
    assert set((unpack(data) or {}).values()) <= {*FILES.values(), b""}


@fuzzing(60)
@given(st.one_of([damaged(pack(tar_of(FILES)), TOKENS) for pack in COMPRESSORS.values()]))
def test_a_damaged_compressed_tar_is_read_whole_or_refused(data):
    assert unpack(data) in (None, FILES)


@fuzzing(40)
@given(damaged(tar_of(FILES), TOKENS))
def test_a_damaged_tar_gives_no_more_than_it_holds(data):
    assert sum(map(len, (unpack(data) or {}).values())) <= len(data)


NUMBERS = st.sampled_from([0, 1, 4, 512, -1, -512, 2**20, 2**31, 2**63, 2**80])
PAX_KEYS = ["path", "linkpath", "size", "mtime", "uid", "hdrcharset"] + [
    f"GNU.sparse.{key}"
    for key in ("major", "minor", "map", "name", "size", "realsize", "offset", "numbytes")
]
PAX_VALUES = NUMBERS | st.sampled_from(["", "x", "nan", "0,4", "9,-9", "0,99999999999", "BINARY"])
MEMBERS = st.builds(
    tar_member,
    st.sampled_from([bytes([kind]) for kind in b"\x000012357LKSxgXV"]),
    st.sampled_from([b"", b"woof", b"1\n0\n4\n", b"999999999\n"]) | st.binary(max_size=20),
    st.sampled_from([*FILES, "", ".", "cat", "cat/", "a\nb/0.png", "\udcff/0.png"]),
    st.none() | NUMBERS,
) | st.builds(
    pax_header,
    st.dictionaries(st.sampled_from(PAX_KEYS), PAX_VALUES, max_size=4),
    st.sampled_from([tarfile.XHDTYPE, tarfile.XGLTYPE]),
)


@fuzzing(120)
@given(st.lists(MEMBERS, min_size=1, max_size=5))
def test_no_tar_headers_unpack_past_the_limit(members):
    files = unpack(b"".join(members) + bytes(1024))
    assert all(len(content) <= 2**26 for content in (files or {}).values())


@pytest.mark.parametrize(
    "make",
    [
        lambda: pax_header({"path": "a"}) * 2000,
        lambda: tar_member(tarfile.GNUTYPE_LONGNAME, b"a" * 2**20) * 4,
        lambda: (tar_member(tarfile.GNUTYPE_LONGNAME, b"a/" * 2**19) + tar_member(b"0")) * 4,
        lambda: pax_header(dict.fromkeys(range(50_000), 1), b"g") + tar_member(b"0") * 9999,
        lambda: tar_member(tarfile.XHDTYPE, b"1" * 2**20),
    ],
    ids=["chain of headers", "chain of long names", "long names", "global fields", "digits"],
)
def test_a_tar_of_little_but_headers_is_refused(make):
    assert unpack(gzip.compress(make() + tar_member(b"0") + bytes(1024), 1)) is None
