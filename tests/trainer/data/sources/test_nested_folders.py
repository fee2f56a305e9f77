import pytest
from PIL import Image

from boss_trainer.data.sources.files import Origin
from boss_trainer.data.sources.folders import read_folders
from boss_trial.errors import MisconfiguredError


def read(root, folders):
    for folder in folders.split():
        (root / folder).mkdir(parents=True, exist_ok=True)
        Image.new("L", (4, 4)).save(root / folder / "0.png")
    return read_folders(Origin(str(root)), None)


@pytest.mark.parametrize(
    ("folders", "classes"),
    [
        ("Fruit/Apple/Golden Fruit/Apple/Gala Fruit/Banana Milk", "Banana Gala Golden Milk"),
        ("all/train/Fruit/Kiwi all/train/Veg/Leek all/test/Veg/Leek", "Kiwi Leek"),
        ("Apple/Red Apple/Gala Pepper/Red Pepper/Chili", "Apple/Red Chili Gala Pepper/Red"),
        ("train/a/n1 train/b/n2 val/a/n1 val/b/n2", "n1 n2"),
        ("crack/Imgs free/Imgs", "crack free"),
    ],
)
def test_the_innermost_folders_are_the_classes(tmp_path, folders, classes):
    assert read(tmp_path, folders).classes == classes.split()


@pytest.mark.parametrize(
    ("folders", "message"),
    [
        ("cat cat/old dog", r"inside a class.* \(1\): cat/old/0.png"),
        ("cat dog backup/cat", r"name of one \(1\): backup/cat/0.png"),
        ("paris/cat paris/dog rome/cat rome/dog", r"names repeat \(4\)"),
        ("cat/train cat/test dog/train dog/test", r"names repeat \(4\)"),
        ("sick/patient1 sick/patient2 well/patient3", r"numbered \(3\)"),
        ("fold1/cat fold2/dog", r"a split or a fold \(2\)"),
    ],
)
def test_nested_folders_that_may_not_be_classes_are_refused(tmp_path, folders, message):
    with pytest.raises(MisconfiguredError, match=message):
        read(tmp_path, folders)
