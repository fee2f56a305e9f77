"""Reads the descriptions of a chart's values from the comments in its values.yaml."""

import re

_KEY = re.compile(r"(?P<indent> *)(?P<name>\w+):")


def descriptions(values: str) -> dict[str, str]:
    """Return the comment directly above each key, by the key's dotted path."""
    found = {}
    path: list[str] = []
    comment: list[str] = []
    for line in values.splitlines():
        if line.lstrip().startswith("#"):
            comment.append(line.lstrip("# "))
            continue
        if key := _KEY.match(line):
            path[len(key["indent"]) // 2 :] = [key["name"]]
            if comment:
                found[".".join(path)] = " ".join(comment)
        comment = []
    return found
