"""The section that says how well the winner tells the classes apart."""

import json

import pytest
from scipy import stats

from boss_core.tasks.classification import CONFUSION_FILE, ClassTally
from boss_trainer.tasks.classification.report import wilson
from tests.cli.report.pages import MARKUP, Page, add_to_export, confusion_of, scripted

pytestmark = pytest.mark.usefixtures("no_charts")

PETS = confusion_of(["cat", MARKUP, "dog"])


@pytest.fixture
def page_with(make_rig):
    def make(confusion, **spec):
        rig = make_rig(trials={"total": 1}, **spec)
        rig.run_to_the_end(scripted)
        if confusion is not None:
            add_to_export(rig, CONFUSION_FILE, json.dumps(confusion).encode())
        return Page(rig.store, images=True)

    return make


def test_it_has_each_class_by_name_the_matrix_and_the_mistakes(page_with):
    page = page_with(PETS.to_dict())
    assert (
        "The winner gets 147 of 150 items of the test split right. Its weakest class is dog , of "
        "which it finds 48 of 50. The mean recall of the classes is 0.9800. By class"
    ) in page["classes"]
    assert (
        page["recall"]
        .replace("\N{EN DASH}", "-")
        .endswith(
            f"dog 50 0.9600 0.8654-0.9890 1.0000 {MARKUP} 50 0.9800 0.8950-0.9965 1.0000 "
            "cat 50 1.0000 0.9286-1.0000 0.9434"
        )
    )
    short = f"{MARKUP[:19]}…"
    assert page["matrix"].endswith(f"cat {short} dog cat 50 · · {short} 1 49 · dog 2 · 48")
    assert page["mistakes"].endswith(
        f"1 of 3; check their labels first label {MARKUP} predicted cat over 99.99%"
    )
    assert [picture.mean() for picture in page.pictures()] == [77]
    assert "<script" not in page.html


@pytest.mark.parametrize(("split", "chose"), [("validation", "Validation"), ("test", "Test")])
def test_a_split_that_chose_the_winner_is_flagged_as_optimistic(page_with, split, chose):
    dataset = {"name": "digits", "test": 0.2, "selectOn": chose}
    page = page_with(PETS.replace(split=split).to_dict(), dataset=dataset)
    assert f"of the {split} split right. That split chose the winner" in page["classes"]


def test_a_class_with_no_items_has_no_recall_and_is_pointed_out(page_with):
    absent = ClassTally(name="emu", items=0, predicted=0, correct=0)
    page = page_with(PETS.replace(classes=[absent, *PETS.classes], class_count=4).to_dict())
    assert "is 0.9800. The split has no items of 1 class." in page["classes"]
    assert page["recall"].endswith("emu 0 \N{EN DASH} \N{EN DASH}")


def test_of_many_classes_the_weakest_are_in_view_and_the_page_stays_small(page_with):
    many = confusion_of([f"class-{n}" for n in range(1000)]).replace(class_count=5000)
    page = page_with(many.to_dict())
    in_view, folded = page["recall"].split("980 more classes, of 5,000 in all")
    assert (in_view.count(" 50 0.9200 "), folded.count("class-")) == (20, 980)
    assert "the 20 classes that are confused most often" in page["matrix"]
    assert "mean recall" not in page["classes"]
    assert len(page.html) < 250_000


@pytest.mark.parametrize(
    "damage",
    [
        None,
        {"version": 2},
        {"classes": []},
        {"classes": [{"name": "a", "items": 1, "predicted": 1, "correct": 2}]},
        {"matrix": [{"name": "a", "counts": [1, 2]}]},
        {"mistakes": [PETS.mistakes[0].to_dict() | {"picture": "other.png"}]},
    ],
)
def test_a_missing_or_damaged_file_costs_only_its_section(page_with, damage):
    page = page_with(damage and PETS.to_dict() | damage)
    assert "There are no figures by class" in page["classes"]
    assert "Trial 0 won" in page["summary"]


def test_a_trainer_of_ones_own_need_not_write_the_file(page_with):
    assert "classes" not in page_with(None, trainer={"command": ["train"]})


@pytest.mark.parametrize("confusion", [None, PETS.to_dict()])
def test_a_task_of_ones_own_has_the_section_only_if_there_is_a_file(page_with, confusion):
    own = {"task": "pets:Pets", "metric": {"name": "hits", "goal": "Maximize"}}
    assert ("classes" in page_with(confusion, **own)) == bool(confusion)


def test_the_classes_are_named_before_the_export(make_rig):
    rig = make_rig(dataset={"uri": "/pets"})
    data = json.dumps({"classes": [MARKUP[:8], *"bcdefghijklmnopqrstuv"]}).encode()
    rig.finish("data")
    rig.store.write(f"{rig.reconciler.ledger.preparation.attempt.key}/data.json", data)
    rig.finish("trial-0", score=0.5)
    summary = Page(rig.store)["summary"]
    assert "22 classes <script>, b, c," in summary
    assert summary.endswith("s, t and 2 more")


@pytest.mark.parametrize(("hits", "tries"), [(0, 5), (3, 3), (48, 50)])
def test_the_interval_of_a_recall_is_wilsons(hits, tries):
    wanted = stats.binomtest(hits, tries).proportion_ci(method="wilson")
    assert wilson(hits, tries) == pytest.approx(tuple(wanted), abs=1e-4)
