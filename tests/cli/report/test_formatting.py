import pytest

from boss_cli.report.formatting import fields, number, probability, score


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.999985, "0.999985"),
        (0.99941234, "0.999412"),
        (0.912345, "0.9123"),
        (12.0004, "12.0004"),
        (0.1 * 3 * 10, "3"),
        (400.0, "400"),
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
        (12345.6, None, "12,346"),
    ],
)
def test_a_score_is_perfect_and_a_difference_zero_only_if_it_is(value, like, text):
    assert score(value, like) == text


def test_no_answer_is_called_certain():
    assert [probability(p) for p in (0.5, 0.99996)] == ["50.00%", "over 99.99%"]


def test_counts_in_the_settings_have_no_decimals():
    spec = {"validation": 400.0, "test": 0.2, "size": {"values": [16.0, {"a": 2.0}]}, "on": True}
    assert dict(fields(spec)) == {
        "validation": "400",
        "test": "0.2",
        "size.values": '[16, {"a": 2}]',
        "on": "true",
    }
