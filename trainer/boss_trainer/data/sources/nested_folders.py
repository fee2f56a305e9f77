"""Names the classes of nested folders, and refuses folders that may mean something else."""

import re
from collections import Counter
from collections.abc import Mapping

from boss_trainer.data.problems import Problems
from boss_trainer.data.sources.folder_names import parts_of_the_data

Folders = tuple[str, ...]  # from a split's folder down to an image's

_ADVICE = (
    "The innermost folders would be the classes. If they are, give them names of their own. If "
    "not, move the images into CLASS/, or train/CLASS/ with val/ and test/ beside it. Or list "
    "them in dataset.index, with a group for patients or the like."
)


def class_names(
    examples: Mapping[tuple[str, Folders], str], problems: Problems
) -> dict[Folders, str]:
    """Return the class of each folder: its name or, if another has that too, its path.

    `examples` has an image for each split and folder. A folder that is refused gets no class.
    """
    paths = {path: key for (_, path), key in examples.items()}
    nested = [path for path in paths if path[1:]]
    repeats = Counter(path[-1] for path in paths)
    if len(repeats) == 1 and len(nested) == len(paths) > 1:  # as in cat/images and dog/images
        above = {(split, path[:-1]): key for (split, path), key in examples.items()}
        return {(*path, *repeats): name for path, name in class_names(above, problems).items()}
    # A folder that is in a held-out split too is no patient or batch.
    splits = Counter(path for _, path in examples)
    numbered = [path for path in nested if re.search(r"\d", path[-1]) and splits[path] == 1]
    repeated = [path for path in nested if repeats[path[-1]] > 1]
    parts = {*parts_of_the_data({name for path in nested for name in path[:-1]})}
    doubts = {
        "Nested folders inside a class, or with the name of one": [
            path
            for path in nested
            if path[-1:] in paths or any(path[:end] in paths for end in range(1, len(path)))
        ],
        "Nested folders under what looks like a split or a fold": [
            path for path in nested if parts.intersection(path[:-1])
        ],
        "Nested folders whose names repeat": repeated if 2 * len(repeated) > len(nested) else [],
        "Nested folders that are numbered": numbered if 2 * len(numbered) > len(nested) else [],
    }
    for kind, doubtful in doubts.items():
        for path in sorted({*doubtful} & paths.keys()):
            problems.add(kind, paths.pop(path), _ADVICE)
    return {path: "/".join(path) if repeats[path[-1]] > 1 else path[-1] for path in paths}
