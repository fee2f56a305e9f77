import json

import pytest
from PIL import Image

from boss_core.programs.recipe.dataset import Dataset
from boss_trainer.data.input_size import PretrainedSize
from boss_trainer.data.prepare.labeled import prepare
from tests.trainer.data.preparing import fill


@pytest.mark.parametrize(
    ("longest_side", "is_required", "side"),
    [(8, False, 96), (32, False, 128), (90, False, 224), (None, False, 224), (8, True, 224)],
)
def test_images_get_the_size_of_the_weights_unless_they_are_far_smaller(
    longest_side, is_required, side
):
    size = PretrainedSize(224, is_required).for_images(longest_side)
    assert (size.height, size.width) == (side, side)


@pytest.mark.parametrize(("odd_size", "side"), [((6, 4), 96), ((7, 4), 128)])
def test_a_preparation_measures_the_images_to_choose_the_size(tmp_path, odd_size, side):
    fill(tmp_path)
    Image.new("L", odd_size).save(tmp_path / "dog/odd.png")
    files, dataset = {}, Dataset(uri=str(tmp_path), validation=2)
    prepare(dataset, files.__setitem__, lambda: None, PretrainedSize(128, is_required=False))
    assert json.loads(files["data.json"])["preprocessing"]["height"] == side
