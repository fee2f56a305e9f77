"""Removes the data's file names from text that may be shared, as they may name patients."""

import re

from boss_core.api.status import StudyWarning

_FILE = r"\.(?i:png|jpe?g|jp2|tiff?|bmp|gif|webp|p[bgp]m|dcm|nii(?:\.gz)?|svs|npy|mat)\b"
# A name may hold spaces, brackets and quotes, so it reaches back to the last colon.
_NAME = re.compile(rf"(?m)(?:^|(?<=: ))(?:(?!: ).)*{_FILE}['\"]?")
_EXAMPLES_SHOWN = 3
_COUNT = re.compile(r"(?<=[:;] )([\d,]+ (?:changed|removed|added)) \(")


def without_file_names(message: str) -> str:
    """Replace each file name in a message, which only its extension gives away."""
    return _NAME.sub("[file]", message) if re.search(_FILE, message) else message


def without_examples(warning: StudyWarning) -> StudyWarning:
    """Return the warning without its examples, which its message may repeat."""
    message = warning.message.replace(_examples_of(warning), "")
    return warning.replace(message=without_file_names(message), examples=None)


def with_examples(warning: StudyWarning) -> str:
    """Return the warning's message with a few of its examples."""
    examples = _examples_of(warning)
    return warning.message if examples in warning.message else warning.message + examples


def counts_of_changes(data_changed: str) -> str:
    """Reduce a description of changed data to how many files have changed."""
    counts = _COUNT.findall(data_changed)
    return f"Files: {'; '.join(counts)}." if counts else without_file_names(data_changed)


def _examples_of(warning: StudyWarning) -> str:
    shown = (warning.examples or [])[:_EXAMPLES_SHOWN]
    return f" Examples: {'; '.join(shown)}." if shown else ""
