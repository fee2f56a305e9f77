"""The report's section that shows the predicted nuclei beside the true ones."""

from pathlib import Path

from boss_trainer.tasks.report import ExportedFiles, Section
from boss_trainer.tasks.segmentation.outlines import OUTLINES_FILE, Outline, Outlines

# Okabe and Ito's colours show on a dark field and on a pink stain alike. Further types reuse them.
_COLOURS = ("#f0e442", "#56b4e9", "#009e73", "#d55e00", "#e69f00", "#0072b2", "#cc79a7")


def section(export: ExportedFiles) -> Section | None:
    if not (export.shows_images and (outlines := export.read(OUTLINES_FILE, Outlines))):
        return None
    types = export.card.classes[1:] if export.card and export.card.classes else []
    content = {
        "split": outlines.split,
        "colours": {name: _colour(index) for index, name in enumerate(types, 1)},
        "samples": [(s, _paths(s.true), _paths(s.predicted)) for s in outlines.samples],
    }
    return Section(Path(__file__).with_suffix(".html"), content)


def _colour(kind: int) -> str:
    return _COLOURS[max(0, kind - 1) % len(_COLOURS)]


def _paths(outlines: list[Outline]) -> dict[str, str]:
    """Return SVG path data, by colour."""
    paths: dict[str, str] = {}
    for outline in outlines:
        colour, points = _colour(outline.type), (f"{x:g} {y:g}" for x, y in outline.points)
        paths[colour] = f"{paths.get(colour, '')}M{' '.join(points)}Z"
    return paths
