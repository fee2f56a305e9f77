"""Reads the page of `boss report`, and scripts the studies that it is made from."""

import base64
import io
import re
from html.parser import HTMLParser

import numpy as np
from PIL import Image

from boss_cli.report import render
from boss_core.tasks.classification import (
    MAX_MATRIX_CLASSES,
    ClassTally,
    Confusion,
    MatrixRow,
    Mistake,
)

SCORES = [0.5, 0.6, 0.7, 0.55, 0.9, 0.8]
DIVERGED = {"outcome": "Diverged", "score": None, "message": "The loss was not finite."}
# Each chart takes a tenth of a second, so most studies search for nothing.
FIXED = {
    "learningRate": {"value": 0.1},
    "momentum": {"value": 0.9},
    "weightDecay": {"value": 0},
    "batchSize": {"value": 32},
    "alpha": {"value": 0.5},
}
MARKUP = '<script>alert("$x^$ & 猫")</script>'


class Page(HTMLParser):
    """The page of a store, or one that is written. `page[id]` is the text of that element."""

    def __init__(self, store, **options):
        super().__init__()
        self.html = store if isinstance(store, str) else render("study", store, **options)
        self.elements, self._open, self._texts = [], [], {}
        self.feed(self.html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        if tag not in ("meta", "img", "wbr"):
            self._open.append(dict(attrs).get("id"))
            self._texts.setdefault(self._open[-1], [])

    def handle_endtag(self, tag):
        self._open.pop()

    def handle_data(self, data):
        for name in filter(None, self._open):
            self._texts[name] += data.split()

    def __getitem__(self, name):
        return " ".join(self._texts[name])

    def __contains__(self, name):
        return name in self._texts

    def ids(self, prefix=""):
        found = (attrs["id"] for _, attrs in self.elements if "id" in attrs)
        return [name.removeprefix(prefix) for name in found if name.startswith(prefix)]

    def drawn(self, name):
        """The attributes of the shape in the group of that id."""
        [place] = [i for i, (_, attrs) in enumerate(self.elements) if attrs.get("id") == name]
        return self.elements[place + 1][1]

    def ticks(self, chart):
        """The labels of the x axis, and the distances between them."""
        names = [f"{chart}-xtick_{number}" for number in self.ids(f"{chart}-xtick_")]
        lefts = [
            float(re.search(rf'id="{name}".*?<use [^>]*? x="([\d.]+)"', self.html)[1])
            for name in names
        ]
        return [self[name] for name in names], np.diff(lefts)

    def pictures(self):
        sources = (attrs["src"] for tag, attrs in self.elements if tag == "img")
        files = (io.BytesIO(base64.b64decode(source.partition(",")[2])) for source in sources)
        return [np.asarray(Image.open(file)) for file in files]


def trained(score, **result):
    epochs = [{"loss": 2.0, "score": score / 2}, {"loss": 1.0, "score": score}]
    return {"score": score, "epochs": epochs, "seconds": 1800} | result


def scripted(work):
    return {"score": 0.875} if work.stage == "Export" else trained(SCORES[work.trial])


def add_to_export(rig, name, data):
    rig.store.write(f"{rig.reconciler.ledger.export.attempt.key}/{name}", data)


def confusion_of(names, size=50, split="test"):
    """Class n has `size` items, and n % 5 of them are taken for class 0."""
    lost = [place % 5 for place in range(len(names))]
    picture = io.BytesIO()
    Image.new("L", (8, 8), 77).save(picture, "png")
    shown = range(min(len(names), MAX_MATRIX_CLASSES))
    return Confusion(
        split=split,
        items=size * len(names),
        correct=size * len(names) - sum(lost),
        class_count=len(names),
        classes=[
            ClassTally(
                name=name,
                items=size,
                correct=size - lost[n],
                predicted=size - lost[n] if n else size + sum(lost),
            )
            for n, name in enumerate(names)
        ],
        matrix=[
            MatrixRow(
                name=names[n],
                counts=[size - lost[n] if c == n else 0 if c else lost[n] for c in shown],
            )
            for n in shown
        ],
        mistakes=[
            Mistake(
                true=names[1],
                predicted=names[0],
                probability=1,
                picture=f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}",
            )
        ],
    )
