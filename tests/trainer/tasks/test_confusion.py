"""What the export of a classifier writes for the report."""

import base64
import io

import numpy as np
import pytest
import torch
from PIL import Image
from sklearn import metrics
from torch.utils.data import TensorDataset

from boss_core.contract import MAX_DOCUMENT_BYTES
from boss_core.tasks.classification import CONFUSION_FILE, MAX_CLASSES, MAX_MISTAKES, Confusion
from boss_trainer.data import SplitInMemory
from boss_trainer.data.statistics import Histogram
from boss_trainer.feeds import Feeds
from boss_trainer.feeds.datasets import DatasetFeed
from boss_trainer.feeds.images import ImageFeed
from boss_trainer.tasks.classification.confusion import confusion

CPU = torch.device("cpu")


def feeds_of(feed, classes=None, preprocessing=None):
    return Feeds(None, None, lambda: feed, classes, None, preprocessing, None)


def own_feeds(inputs, labels, classes=None, first=0):
    members = torch.arange(first, len(labels))
    return feeds_of(DatasetFeed(TensorDataset(inputs, labels), members, CPU), classes)


def echo(inputs):
    return inputs


def always_0(inputs):
    return torch.tensor([[1.0, 0]]).repeat(len(inputs), 1)


def pixels_of(mistake):
    file = io.BytesIO(base64.b64decode(mistake.picture.partition(",")[2]))
    return np.atleast_3d(Image.open(file))


def test_the_counts_are_those_of_scikit_learn():
    torch.manual_seed(0)
    logits, labels = torch.randn(200, 4), torch.randint(3, (200,))
    found = confusion(echo, own_feeds(logits, labels, [*"abcd"]), 7)
    answers = labels, logits.argmax(1)
    assert [row.counts for row in found.matrix] == metrics.confusion_matrix(*answers).tolist()
    precision, recall, *_ = metrics.precision_recall_fscore_support(*answers, zero_division=0)
    assert [one.precision for one in found.classes] == precision.tolist()
    assert [one.recall for one in found.classes] == [*recall[:3], None]
    assert found.correct / found.items == metrics.accuracy_score(*answers)


def test_mistakes_are_ranked_across_batches_even_where_their_probabilities_are_1():
    logits = torch.tensor([[0.0, margin] for margin in (*range(50, 90), 1, 999)])
    labels = torch.tensor([0] * 41 + [1])
    mistakes = confusion(echo, own_feeds(logits, labels, first=2), 7).mistakes
    assert [one.item for one in mistakes] == [*range(39, 39 - MAX_MISTAKES, -1)]
    [one] = confusion(echo, own_feeds(logits, labels, first=40), 7).mistakes
    assert (one.true, one.predicted, one.picture) == ("0", "1", None)
    assert one.probability == pytest.approx(logits[40].softmax(0)[1].item())


@pytest.mark.parametrize(
    ("channels", "dtype", "white"), [(3, np.uint8, 255), (1, np.uint8, 255), (1, np.uint16, 4095)]
)
def test_a_picture_is_the_image_before_its_normalisation(channels, dtype, white):
    images = np.random.default_rng(0).integers(white // 2, size=(3, 6, 9, channels), dtype=dtype)
    histogram = Histogram()
    histogram.add(images)
    form = histogram.preprocessing(white)
    feed = ImageFeed(SplitInMemory(images, np.array([0, 0, 1])), form, CPU)
    [mistake] = confusion(lambda x: always_0(x.zero_()), feeds_of(feed, None, form), 2).mistakes
    assert pixels_of(mistake) == pytest.approx(images[2] * (255 / white), abs=0.51)
    assert mistake.item is None


def test_the_image_of_a_factory_is_stretched_from_black_to_white():
    feeds = own_feeds(torch.tensor([[[[-3.0, -2, 2]]], [[[5, 5, 5]]]]), torch.tensor([1, 1]))
    pictures = [pixels_of(one).ravel().tolist() for one in confusion(always_0, feeds, 2).mistakes]
    assert pictures == [[0, 51, 255], [0, 0, 0]]


def test_many_classes_with_long_names_and_noisy_images_give_a_small_file():
    count = MAX_CLASSES + 100
    names = [f"{chr(1) * 300}{n}" for n in range(count)]  # JSON needs 6 bytes for each
    labels = torch.arange(count)
    # Each of the last 30 is taken for the next, and one of them twice.
    answers = torch.cat([labels[:-30], labels[-30:].roll(-1), labels[-1:]])
    labels = torch.cat([labels, labels[-2:-1]])
    noise = torch.randint(2, (1, 3, 128, 128), dtype=torch.uint8).expand(len(labels), -1, -1, -1)
    outputs = iter(torch.eye(count)[answers].split(64))
    found = confusion(lambda _: next(outputs), own_feeds(noise, labels, names), 64)

    assert len(found.to_bytes()) < MAX_DOCUMENT_BYTES
    assert (found.class_count, len({one.name for one in found.classes})) == (count, MAX_CLASSES)
    assert sum(one.recall == 0 for one in found.classes) == 30
    assert found.matrix[-2].counts[-1] == 2
    assert {sum(row.counts) + row.others for row in found.matrix} == {1, 2}


@pytest.mark.parametrize(("logit", "label"), [(torch.nan, 0), (0, 2), (0, -100)])
def test_answers_that_cannot_be_counted_give_no_file_and_no_error(logit, label):
    feeds = own_feeds(torch.tensor([[1.0, logit]]), torch.tensor([label]))
    assert confusion(echo, feeds, 2) is None


@pytest.mark.parametrize(
    ("split", "fields"),
    [
        ("test", {"dataset": {"name": "digits", "trainSamples": 100, "test": 0.2}}),
        (
            "validation",
            {
                "dataset": {"name": "digits", "trainSamples": 100, "labeledSamples": 50},
                "task": "SemiSupervised",
            },
        ),
    ],
)
def test_an_export_counts_the_split_that_it_scores_and_copies_no_image(
    attempt, tmp_path, split, fields
):
    trained = attempt(**fields, training={"epochs": 1})
    exported = attempt(**fields, winner=trained.checkpoint, export={"uri": f"{tmp_path}/copy"})
    found = Confusion.model_validate_json(exported.read(CONFUSION_FILE))
    scored = exported if split == "test" else trained
    assert (found.split, found.correct / found.items) == (split, scored.result.score)
    assert {path.stem for path in (tmp_path / "copy").iterdir()} == {"model"}
