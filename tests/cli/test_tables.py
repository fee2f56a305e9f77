import csv
import io

import pytest

from boss_cli import tables
from boss_client.monitor.trial_table import brief, flat
from boss_core.api.kind import TrialRow

ROW = TrialRow(trial=0, stage="Warmup", state="Succeeded", score=0.5, parameters={}, attempts=1)


def table_of(row, capsys):
    tables.print_table(brief([row]))
    headings, cells = (line.split() for line in capsys.readouterr().out.splitlines())
    assert len(set(headings)) == len(headings)
    return dict(zip(headings, cells, strict=True))


def test_every_parameter_has_a_column_of_its_own_whatever_its_name(capsys):
    headings = {
        "score": "parameters.score",
        "parameters.score": "parameters.parameters.score",
        "device": "parameters.device",
        "lr[conv]": "lr[conv]",
        "[/b]": "[/b]",
        ":smile:": ":smile:",
        "a\x1b[2J": "a?[2J",
    }
    parameters = {name: number for number, name in enumerate(headings)}
    table = table_of(ROW.replace(parameters=parameters, device="cpu"), capsys)
    assert [table[heading] for heading in headings.values()] == [*"0123456"]
    assert (table["score"], table["device"]) == ("0.5", "cpu")


def test_a_wide_table_cuts_nothing_short(capsys):
    parameters = {f"choice{number}": "x" * 250 for number in range(8)}
    assert table_of(ROW.replace(parameters=parameters), capsys).items() > parameters.items()


def test_a_trainers_words_stay_text_in_the_table_and_in_a_spreadsheet(capsys):
    row = ROW.replace(device="=[/b]\x1b[2J", message='\x1b[m=1+1,"x"\nmore')
    assert table_of(row, capsys)["device"] == "=[/b]?[2J"
    tables.print_csv(*flat([row]))
    [printed] = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert (printed["device"], printed["message"]) == ("'=[/b]?[2J", '\'=1+1,"x"\nmore')


def test_a_spreadsheet_gets_a_column_for_each_parameter_after_the_released_ones(capsys):
    drawn = [{"lr": -0.25, "score": "=1+1"}, {"width": 16, "lr": 0.123456789}]
    tables.print_csv(*flat([ROW.replace(parameters=each) for each in drawn]))
    lines = [*csv.reader(io.StringIO(capsys.readouterr().out))]
    assert [line[-5:-1] for line in lines] == [
        ["trainingSeconds", "parameters.lr", "parameters.score", "parameters.width"],
        ["", "-0.25", "'=1+1", ""],
        ["", "0.123456789", "", "16"],
    ]


@pytest.mark.parametrize(
    ("number", "shown"),
    [
        (0.9861111111111112, "0.9861"),
        (0.999985, "0.99999"),
        (400.0, "400"),
        (123456.7, "123456.7"),
        (-1234.4, "-1234.4"),
        (1.23456e-7, "1.235e-07"),
        (0.1 + 0.2 + 0.7 + 1e-16, "1"),
        (0.0, "0"),
    ],
)
def test_a_number_has_few_digits_but_is_not_made_whole(number, shown):
    assert tables.cell(number) == shown


def test_the_numbers_of_a_column_do_not_look_equal_unless_they_are():
    assert tables.aligned([[1200.31], [1200.34], [0.1 + 0.2]]) == ["1200.31", "1200.34", "0.3"]
