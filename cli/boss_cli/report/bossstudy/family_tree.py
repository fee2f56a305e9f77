"""The family tree: its generations side by side or, for a phone, one below the other."""

from collections import defaultdict
from dataclasses import dataclass

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path

from boss_cli.report.formatting import score
from boss_cli.report.plotting import COLOURS, chart, to_svg
from boss_cli.report.study import Study, parents_of
from boss_core.api.kind import TrialRow

_MAX_GENERATIONS = 8
_BOX_WIDTH, _BOX_HEIGHT = 42, 26  # in points, as are all lengths here

Point = tuple[float, float]


@dataclass(frozen=True)
class _Layout:
    """A tree's dimensions. Points are given along the line of descent, and then across it."""

    name: str
    is_upright: bool
    max_per_generation: int
    length: float
    """The length of all generations together, unless there are few."""
    longest_pitch: float
    heading: float
    spacing: float

    def turned(self, point: Point) -> Point:
        """Convert a point to x and y, or back."""
        return (point[1], point[0]) if self.is_upright else point


_LAYOUTS = (
    _Layout("family", False, 8, length=700, longest_pitch=175, heading=20, spacing=38),
    _Layout("upright", True, 5, length=480, longest_pitch=60, heading=14, spacing=49),
)


@dataclass(frozen=True)
class Tree:
    is_upright: bool
    svg: Markup
    shown: int
    shown_generations: int
    generations: int
    winners_generation: int


def draw(study: Study) -> list[Tree]:
    """Draw a tree in each layout, of which the page shows the one that fits."""
    if not (study.winner and any(parents_of(row) for row in study.ranking)):
        return []
    generations = _generations(study)
    return [_tree(study, generations, generations[study.winner.trial], each) for each in _LAYOUTS]


def _tree(study: Study, generations: dict[int, int], winners: int, layout: _Layout) -> Tree:
    members = _members(study, generations, winners, layout.max_per_generation)
    pitch = min(layout.longest_pitch, layout.length / len(members))
    breadth = layout.heading + layout.spacing * max(map(len, members.values()))
    width, height = layout.turned((pitch * len(members), breadth))
    first = layout.heading + 2 + layout.turned((_BOX_WIDTH, _BOX_HEIGHT))[1] / 2
    with chart((width / 72, height / 72), margins=False) as axes:
        axes.set(xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        centres: dict[int, Point] = {}
        for step, (generation, rows) in enumerate(members.items()):
            along = pitch * (step + 0.5)
            heading = axes.text(
                *layout.turned((along, 7)), f"Gen. {generation}" if generation else "Warm-up"
            )
            heading.set(ha="center", va="center", size=8.5, color="#525c6b")
            heading.set(rotation=90 * layout.is_upright)
            for index, row in enumerate(rows):
                centres[row.trial] = along, first + layout.spacing * index
                _box(axes, study, row, layout.turned(centres[row.trial]))
                _edges(axes, study, row, centres, pitch, layout)
        count = 1 + max(generations[row.trial] for row in study.ranking)
        svg = to_svg(axes, layout.name)
    return Tree(layout.is_upright, svg, len(centres), len(members), count, winners)


def _generations(study: Study) -> dict[int, int]:
    generations: dict[int, int] = {}
    for row in study.trials:
        parents = (generations.get(parent, 0) for parent in parents_of(row))
        generations[row.trial] = 1 + max(parents, default=-1)
    return generations


def _members(
    study: Study, generations: dict[int, int], last: int, most: int
) -> dict[int, list[TrialRow]]:
    """Return the trials to show of each generation up to `last`, preferring ancestors."""
    first = max(0, last - _MAX_GENERATIONS + 1)
    members = defaultdict(list)
    for row in study.ranking:
        if first <= generations[row.trial] < first + _MAX_GENERATIONS:
            members[generations[row.trial]].append(row)
    shown = {}
    for generation, rows in sorted(members.items()):
        kept = sorted(rows, key=lambda row: row.trial not in study.ancestry)[:most]
        shown[generation] = [row for row in rows if row in kept]
    return shown


def _box(axes: Axes, study: Study, row: TrialRow, centre: Point) -> None:
    x, y = centre
    fill, border, text = "white", COLOURS["faint"], "#525c6b"
    if row is study.winner:
        fill, border, text = "#b84f00", "#b84f00", "white"
    elif row.trial in study.ancestry:
        fill, border, text = "#fdf0e6", COLOURS["winner"], COLOURS["ink"]
    corner = x - _BOX_WIDTH / 2, y - _BOX_HEIGHT / 2
    box = FancyBboxPatch(corner, _BOX_WIDTH, _BOX_HEIGHT, "round,pad=0,rounding_size=4", zorder=3)
    box.set(facecolor=fill, edgecolor=border, gid=f"trial-{row.trial}")
    box.set(linewidth=1.4 if row.trial in study.ancestry else 0.8)
    axes.add_artist(box)
    axes.text(x, y - 1.5, str(row.trial), ha="center", weight="bold", color=text)
    axes.text(x, y + 9, score(row.score), ha="center", size=8, color=text)


def _edges(
    axes: Axes,
    study: Study,
    row: TrialRow,
    centres: dict[int, Point],
    pitch: float,
    layout: _Layout,
) -> None:
    box, _ = layout.turned((_BOX_WIDTH, _BOX_HEIGHT))
    stands_out = row.trial in study.ancestry
    teachers = (("teacher", teacher, 4) for teacher in row.teachers)
    for role, parent, shift in (("student", row.student, -4), *teachers):
        if parent is None or parent not in centres:
            continue
        (x0, y0), (x1, y1) = centres[parent], centres[row.trial]
        start, end = (x0 + box / 2, y0 + shift), (x1 - box / 2, y1 + shift)
        stops = [start, end]
        if x1 - x0 > 1.5 * pitch:
            # It passes the generations in between through the gap next to its parent.
            gap, lane = pitch - box, y0 + layout.spacing / 2 + 2 * (x0 // pitch % 3 - 1)
            stops[1:1] = (start[0] + gap, lane), (end[0] - gap, lane)
        edge = PathPatch(_smooth(stops, layout), fill=False, gid=f"{role}-{parent}-of-{row.trial}")
        edge.set(color=COLOURS["winner" if stands_out else "faint"], zorder=1 + stands_out)
        carries_weights = role == "student" and row.trial in study.student_line
        edge.set(linewidth=2.8 if carries_weights else 1.1 if stands_out else 0.7)
        edge.set(linestyle="solid" if role == "student" else (0, (3, 2)))
        axes.add_artist(edge)


def _smooth(stops: list[Point], layout: _Layout) -> Path:
    """Return a curve that follows the line of descent at every stop."""
    points = stops[:1]
    for x, y in stops[1:]:
        last_x, last_y = points[-1]
        points += [((last_x + x) / 2, last_y), ((last_x + x) / 2, y), (x, y)]
    return Path([*map(layout.turned, points)], [Path.MOVETO] + [Path.CURVE4] * (len(points) - 1))
