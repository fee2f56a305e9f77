import pytest

from boss_cli.report.formatting import columns, fields, number, probability, score, shortened
from boss_core.api.kind import TrialRow


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.999985, "0.999985"),
        (0.99941234, "0.999412"),
        (0.912345, "0.9123"),
        (12.0004, "12.0004"),
        (0.1 * 3 * 10, "3"),
        (400.0, "400"),
        (1200.3000000000002, "1,200.3"),
        (25_000, "25,000"),
        (1.23456e-5, "1.235e-05"),
        (1e308, "1e+308"),
    ],
)
def test_a_number_is_short_but_never_reads_as_a_whole_one_that_it_is_not(value, text):
    assert number(value) == text


@pytest.mark.parametrize(
    ("value", "like", "text"),
    [
        (0.99996, None, "0.99996"),
        (1, None, "1.0000"),
        (0.00002, 0.9, "0.00002"),
        (12345.6, None, "12,345.6"),
    ],
)
def test_a_score_is_perfect_and_a_difference_zero_only_if_it_is(value, like, text):
    assert score(value, like) == text


def test_no_answer_is_called_certain():
    assert [probability(p) for p in (0.5, 0.99996)] == ["50.00%", "over 99.99%"]


def test_counts_in_the_settings_have_no_decimals_and_fractions_no_noise():
    spec = {
        "validation": 400.0,
        "test": 0.3 - 0.1,
        "size": {"values": [16.0, {"a": 2.0}]},
        "on": True,
    }
    assert dict(fields(spec)) == {
        "validation": "400",
        "test": "0.2",
        "size.values": '[16, {"a": 2}]',
        "on": "true",
    }


def test_values_that_differ_do_not_look_equal_and_an_empty_column_is_left_out():
    found = {0.91231: 1200.31, 0.91234: 1200.34, 0.5: 0.3, 0.5000000001: 0.1 + 0.2}
    row = TrialRow(trial=0, stage="Warmup", state="Succeeded", parameters={}, attempts=1)
    rows = [row.replace(score=s, parameters={"x": x}) for s, x in found.items()]
    assert columns(rows, ["Score", "Teachers"], ["x"]) == [
        ("Score", ["0.91231", "0.91234", "0.5000", "0.5000"]),
        ("x", ["1,200.31", "1,200.34", "0.3", "0.3"]),
    ]


@pytest.mark.parametrize(
    "names",
    [
        [f"photograph_of_a_tomato_with_{what}_at_an_early_stage" for what in ("mold", "mites")],
        [f"{'x' * 30}{a}{'y' * 30}{b}{'z' * 30}" for a in "12" for b in "12"],
        ["犬" * 30, "犬" * 31, "犬" * 32],
    ],
)
def test_long_names_are_cut_to_labels_that_differ(names):
    labels = shortened([*names, "cat"])
    assert (len({*labels}), labels[-1]) == (len(names) + 1, "cat")
    assert max(map(len, labels)) <= 20
