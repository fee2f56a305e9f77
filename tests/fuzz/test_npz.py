"""Whatever an .npz file holds is read as NumPy reads it or refused, within the caps."""

import io
import struct
import tempfile

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from boss_trainer.data.sources.archives import Archive
from boss_trainer.data.sources.npz import read_npz
from boss_trial.errors import MisconfiguredError
from tests.fuzz.data_files import assert_is_one_short_line, zip_of
from tests.fuzz.harness import capped, damaged, fuzzing


def npy_of(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def npy_with_header(descr, order, shape, length):
    header = f"{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + bytes(range(length))


SOUND = {
    "train_images": npy_of(np.arange(24, dtype=np.uint8).reshape(4, 3, 2)),
    "train_labels": npy_of(np.arange(4, dtype=np.uint8) % 2),
}
TOKENS = [b"\x02\x00\xff\xff\xff\xff", b"\x03", b"-1", b"9" * 30, b"(" * 99, b"{[]}", b"'O'", b"L"]


def check(changes):
    members = SOUND | changes
    packed = io.BytesIO(zip_of({f"{name}.npy": data for name, data in members.items()}))
    with capped(), tempfile.TemporaryFile() as contents:
        try:
            source = read_npz(Archive("a.npz", packed, contents, lambda: None), None)
        except MisconfiguredError as error:
            assert_is_one_short_line(str(error))
            return
        read = np.concatenate([block.images for block in source.train.blocks()])
    images, labels = (np.load(io.BytesIO(members[name])) for name in SOUND)
    assert read.ravel().tolist() == images.ravel().tolist()
    assert [int(source.classes[n]) for n in source.train.labels] == labels.ravel().tolist()


@fuzzing(80)
@given(st.one_of([st.fixed_dictionaries({k: damaged(v, TOKENS)}) for k, v in SOUND.items()]))
def test_a_damaged_array(changes):
    check(changes)


DESCRS = ["'|u1'", "'>u2'", "'<f2'", "'|b1'", "'O'", "'V0'", "'U0'", "'2u1'", "'M8'", "'T'", "''"]
DESCRS += ["[]", "()", "('u1', 2)", "('u1', -1)", "[('a', 'u1')]", "[1]", "None", "'u1,'", "{[]}"]
SIDES = st.sampled_from([0, 1, 2, 3, 4, -1, True, 2**31, 2**63, 10**30])
HEADERS = st.builds(
    npy_with_header,
    st.sampled_from(DESCRS),
    st.sampled_from([False, True, 0]),
    st.sampled_from([(4,), (4, 1), (4, 3, 2), (4, 1, 2, 3)]) | st.lists(SIDES).map(tuple),
    st.sampled_from([0, 4, 8, 24, 48]),
)


@fuzzing(80)
@given(st.dictionaries(st.sampled_from([*SOUND, "val_images", "val_labels"]), HEADERS, max_size=2))
def test_any_header(changes):
    check(changes)


@fuzzing(60)
@given(arrays.arrays(arrays.scalar_dtypes(), st.sampled_from([(4,), (4, 1), (1, 4), ()])))
def test_labels_of_any_type(labels):
    check({"train_labels": npy_of(labels)})


@fuzzing(40)
@given(
    arrays.arrays(
        arrays.unsigned_integer_dtypes(),
        arrays.array_shapes(min_side=0, max_side=3).map(lambda shape: (4, *shape)),
    ),
    st.sampled_from("CF"),
)
def test_images_of_any_shape(images, order):
    check({"train_images": npy_of(np.asarray(images, order=order))})
