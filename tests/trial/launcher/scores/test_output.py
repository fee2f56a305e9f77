"""How a script's output becomes the validation score of each epoch."""

import contextlib
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boss_trial.launcher.scores.output import Output
from boss_trial.launcher.scores.selection import AmbiguousScoreError, select
from boss_trial.launcher.scores.terminal import Interval, Terminal

NOW = Interval(0, 0)
UP = "\r\x1b[2K\x1b[1A\x1b[2K"


def read(*chunks, metric="acc", pattern=None, epochs=None):
    output = Output(metric, pattern)
    for chunk in chunks:
        output.feed(chunk.encode() if isinstance(chunk, str) else chunk, NOW)
    output.close()
    return select(output.readings(epochs), epochs, is_trusted=bool(pattern))


def curve(*chunks, **settings):
    return [reading.value for reading in read(*chunks, **settings).epochs]


def each_epoch(template, scores=(0.6, 0.7)):
    return "".join(template.format(e=epoch, s=score) for epoch, score in enumerate(scores, 1))


FORMS = [
    (b"epoch=1 acc=0.5\nepoch=2 acc: .75, loss=1\n", [0.5, 0.75]),
    (b"acc = 91.2%\r\nacc=1e-3\nacc=1.e-05\nacc=3.", [91.2, 0.001, 1e-5, 3]),
    (b"acc5=0.3 best_acc=1 acc=0.4 (best acc=0.9)\n", [0.4]),
    (
        b"""{"acc": 0.5}\n{'acc': '0.6'}\nacc=tensor(0.7)\nacc: np.float64(0.8)\n""",
        [0.5, 0.6, 0.7, 0.8],
    ),
    (b"acc: 45/50 (90%)\nacc: 0.8 (80%)\n", [0.9, 0.8]),
    (b"\x1b[1;32macc\x1b[0m=\x1b[1m0.5\x1b[0m\n", [0.5]),
    (b" 10%|#| acc=0.1\r 90%|####| acc=0.2\r        \r\n", [0.2]),
    (b"1/2 - acc: 0.1\x08\x08\x08\x082/2 - acc: 0.3\n", [0.3]),
    (f"acc=0.1\nmore{UP}acc=0.2\nmore\n".encode(), [0.2]),
    (b"\xff\xfe caf\xe9 \xe2\x96\x88 acc=-0.5\n", [-0.5]),
    (b"acc=N/A\nacc=0,91\nacc=information\nacc=\n0.5\n", []),
]


@pytest.mark.parametrize(("printed", "expected"), FORMS)
def test_a_score_is_read_in_its_usual_forms(printed, expected):
    assert curve(printed) == expected


@given(st.data())
def test_it_does_not_matter_where_the_output_is_cut(data):
    printed, expected = data.draw(st.sampled_from(FORMS))
    cuts = sorted(data.draw(st.lists(st.integers(0, len(printed)), max_size=5)))
    assert (
        curve(*(printed[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True))) == expected
    )


HABITS = {
    "a line for each split": "train acc: 0.99\nval acc: {s}\n",
    "both on one line": "Epoch {e} | Train loss: 1 acc: 0.99 | Valid loss: 2 acc: {s}\n",
    "a heading for each split": "Training\nacc: 0.99\nValidation:\nloss: 1\nacc: {s}\n",
    "a split after the name": "acc/train=0.99 acc/val={s}\n",
    "a split after the number": "acc: 0.99 (train)\nacc: {s} (val)\n",
    "a split in a field": '{{"acc": 1, "split": "train"}}\n{{"acc": {s}, "split": "val"}}\n',
    "a split in another key": "train_loss=1 acc=0.99 val_loss=2 acc={s}\n",
    "a logger named train": "INFO:train:epoch {e} acc={s}\n",
    "a standard deviation": "acc: {s} (0.03)\n",
    "a test score too": "val acc={s} test acc=0.99\n",
    "a test split alone": "step 1 acc=0.99\nstep 2 acc=0.98\nTest set: acc={s}\n",
    "Keras": "Epoch {e}/2\n1/2 - acc: 0.9\r2/2 - acc: 0.99\r2/2 - acc: 0.99 - val_acc: {s}\n",
    "LightGBM": "[{e}]\ttraining's acc: 0.99\tvalid_1's acc: {s}\n",
    "XGBoost": "[{e}]\ttrain-acc:0.99\teval-acc:{s}\n",
    "timm": "Test: [ 0/7] acc: 1.0 ( 1.0)\nTest: [ 7/7] acc: 0.99 ( {s})\n",
    "batches": "epoch {e} batch 1/2 acc=1\nepoch {e} batch 2/2 acc=0.2\nepoch {e} acc={s}\n",
    "unnamed batches": "[1/2] acc=1\n[2/2] acc=0.2\nmean acc={s}\n",
    "a bar over batches": "\r1/2 acc=1\r2/2 acc={s}",
    "a bar of two lines": "Epoch {e} 1/2 acc=1\nmore" + UP + "Epoch {e} 2/2 acc={s}\nmore\n",
    "a bar over epochs": "\r{e}/2 val_acc={s}",
    "a bar and a line": "\rEpoch {e} 90%|#| acc=0.{e}\nEpoch {e} acc={s}\n",
    "a new best": "epoch {e} acc={s}\nNew best acc={s}000, saving\n",
    "every process": "[rank 0] epoch {e} acc={s}\n[rank 1] epoch {e} acc={s}\n",
    "steps": "step {e}00/200: acc={s}\n",
    "a log's times": "2026/01/0{e} 10:0{e} INFO {e}s 3ms/step acc={s}\n",
    "after training": "Training finished. acc={s}\n",
}


@pytest.mark.parametrize("epochs", [2, None])
@pytest.mark.parametrize("habit", HABITS)
def test_only_the_validation_score_of_each_whole_epoch_counts(habit, epochs):
    assert curve(each_epoch(HABITS[habit]), epochs=epochs) == [0.6, 0.7]


@pytest.mark.parametrize(
    "drawings",
    [
        ["0: 1/2", "0: 2/2 val_acc=0.5", "1: 1/2 val_acc=0.5", "1: 2/2 val_acc=0.7"],
        ["0: 2/2", "1: 1/2 val_acc=0.5", "1: 2/2 val_acc=0.5", "1: 2/2 val_acc=0.7"],
    ],
    ids=["tqdm", "rich"],
)
def test_a_bar_that_shows_a_score_during_the_next_epoch_gives_it_once(drawings):
    assert curve("".join(f"\rEpoch {each}" for each in drawings), metric="val_acc") == [0.5, 0.7]


@pytest.mark.parametrize(
    ("first", "template"),
    [
        ("before training: acc=0.9", "acc={s}\n"),
        ("step 0: acc=0.9", "step {e}: acc={s}\n"),
        ("loaded the model, acc=0.9", "epoch {e} acc={s}\n"),
        ("epoch 0 acc=0.9", "epoch {e} acc={s}\n"),
    ],
)
def test_a_score_from_before_the_training_is_no_epoch(first, template):
    scores = read(f"{first}\n{each_epoch(template)}", epochs=2)
    assert (scores.initial.value, [r.value for r in scores.epochs]) == (0.9, [0.6, 0.7])


@pytest.mark.parametrize(
    "printed",
    [
        "fold 1 acc=0.9\nfold 2 acc=0.5\nmean acc=0.7\n",
        "Fold 1 val acc=0.9\nFold 2 val acc=0.5\nMean acc=0.7\n",
        "Fold 1\nacc=0.9\nFold 2\nacc=0.5\nMean acc=0.7\n",
        "acc: 0.7\nbalanced acc: 0.6\n",
        "cat acc: 0.9\ndog acc: 0.5\noverall acc: 0.7\n",
    ],
)
def test_the_whole_counts_and_no_fold_or_class(printed):
    assert curve(printed) == [0.7]


@pytest.mark.parametrize(
    ("after", "final"),
    [
        ("cat val acc: 0.99", None),
        ("Best val acc: 70.0%", None),
        ("top: epoch 1 val acc=0.6", None),
        ("Final val acc: 60.0%", 0.6),
        ("restored val acc: 0.65", 0.65),
    ],
)
def test_a_line_after_the_epochs_counts_only_if_it_scores_the_whole_model(after, final):
    scores = read(each_epoch("epoch {e} val acc={s}\n") + after)
    assert (len(scores.epochs), scores.final and scores.final.value) == (2, final)


@pytest.mark.parametrize("after", ["Test acc: 0.5", "holding back, acc: 0.5"])
def test_epochs_that_name_no_split_are_doubted_beside_another_score(after):
    with pytest.raises(AmbiguousScoreError):
        read(each_epoch("epoch {e} acc={s}\n") + after)


@pytest.mark.parametrize("template", ["Epoch {e}/2 val_acc={s}\n", "step {e}00 val_acc={s}\n"])
def test_the_count_may_start_over_in_a_second_phase(template):
    assert curve(each_epoch(template) + each_epoch(template, [0.8, 0.9]), epochs=2)[-1] == 0.9


def test_training_after_the_last_score_is_noticed():
    output = Output("val_acc", None)
    output.feed(b"step 100 val_acc=0.5\nstep 100 loss=1\n", NOW)
    assert output.trained_on_at is None
    output.feed(b"step 110 loss=1\n", NOW)
    assert output.trained_on_at == NOW


@pytest.mark.parametrize(
    ("template", "why", "line"),
    [
        ("train acc={s}\n", "only training scores", "train acc=0.6"),
        ("[{e}] valid_0's acc: 0.9 valid_1's acc: {s}\n", "several values", "valid_1's acc: 0.6"),
        ("batch 1/2 acc=1\nbatch 2/2 acc={s}\n", "single batches", "batch 1/2 acc=1"),
        ("val acc={s}\nEMA val acc=0.{e}\n", "Different kinds", "EMA val acc=0.1"),
        ("acc=0.9{e}\ntest acc={s}\n", "Different kinds", "test acc=0.6"),
        ("acc: {s} (0.5)\n", "in brackets", "acc: 0.6 (0.5)"),
        ("2/2 ━━ 1s 9ms/step - acc: {s}\n", "only training scores", "acc: 0.6"),
        ("acc: 0.9{e} 391/391\nacc: {s} 100/100\n", "Different kinds", "100/100"),
        ("acc=1\nacc=0.1\nacc={s}\n", "6 scores in 2 epochs", "acc=0.1"),
        ("epoch {e} acc=1\nepoch {e} acc={s}\n", "4 scores in 2 epochs", "epoch 1 acc=1"),
    ],
)
def test_ambiguous_output_is_refused_with_the_lines_that_matched(template, why, line):
    with pytest.raises(AmbiguousScoreError, match=f"{why}.*script.score") as refused:
        read(each_epoch(template), epochs=2)
    assert line in refused.value.lines


def test_a_bar_that_skips_epochs_is_refused():
    with pytest.raises(AmbiguousScoreError, match="skips epochs"):
        read("\rEpoch 1 ━━ val_acc: 0.5\rEpoch 9 ━━ val_acc: 0.6")


WORDS = [
    "acc=0.5",
    "acc=0.7",
    "acc=nan",
    "val_acc=0.6",
    "acc:1(0.5)",
    "train",
    "test",
    "best",
    "mean",
    "before",
]
WORDS += ["epoch 1", "epoch 2", "batch 1/2", "2/2", "step 20", "5%|", "\n", "\n", "\r", UP]


@given(st.lists(st.sampled_from(WORDS), max_size=40), st.sampled_from([None, 1, 2]))
def test_any_output_gives_scores_that_it_printed_or_is_refused(words, epochs):
    with contextlib.suppress(AmbiguousScoreError):
        scores = read(" ".join(words), epochs=epochs)
        assert {str(r.value) for r in scores.all} <= {"0.5", "0.6", "0.7", "1.0", "nan"}
        assert bool(scores.all) == bool(scores.epochs)


def test_a_name_or_a_pattern_can_ask_for_the_training_score():
    printed = each_epoch("train_acc={s} val_acc=0.1\n")
    assert curve(printed, metric="train_acc") == [0.6, 0.7]
    assert curve(printed, pattern=r"train_acc=(\S+)") == [0.6, 0.7]


def test_scores_that_are_not_finite_are_passed_on():
    first, second = curve(b"acc=NaN\nacc=-inf\n")
    assert (math.isnan(first), second) == (True, -math.inf)


def test_a_pattern_of_ones_own_may_catch_more_than_the_number():
    printed = b"Top-1 91.2%,\nnot Top-1 5\nbar\rTop-1 3.\n"
    assert curve(printed, pattern=r"^Top-1 (\S+)") == [91.2, 3]
    assert curve("0.9 0.1\n", pattern=r"(0\.\d)") == [0.9]


def test_a_bar_that_is_still_running_has_no_score_yet():
    output = Output("acc", None)
    output.feed(b"Epoch 1 2/2 acc=0.5\nEpoch 2 1/9 acc=1\rEpoch 2 2/9 acc=0.9\r", NOW)
    assert [reading.value for reading in output.readings(None)] == [0.5]


def test_an_endless_line_is_not_kept_whole():
    terminal = Terminal()
    for _ in range(64):
        assert not [*terminal.feed(b"x" * 2**16, NOW)]
    [drawing] = terminal.feed(b" acc=1\n", NOW)
    assert (len(drawing.text), drawing.text[-6:]) == (2**16 + 6, " acc=1")


def test_the_last_lines_are_as_a_terminal_shows_them():
    terminal = Terminal()
    [*terminal.feed(b"1\n2\n3\n\n4\n\x1b[31mred\x1b[0m\n10%\r100%\r\n\x07bell", NOW)]
    assert terminal.last_lines() == "3\n4\nred\n100%\n bell"
