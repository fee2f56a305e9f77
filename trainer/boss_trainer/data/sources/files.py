"""The files that a data set is read from, in a folder, a bucket or an archive."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Collection

from boss_core.store import Entry, MissingError, TooLargeError, open_store
from boss_core.store.folder import NOT_A_FILE
from boss_trial.errors import MisconfiguredError

MAX_FILE_BYTES = 2**28

_READABLE_SUFFIXES = (
    *(".bmp", ".gif", ".png", ".tif", ".tiff", ".webp"),
    *(".jfif", ".jpe", ".jpeg", ".jpg"),
    *(".pbm", ".pgm", ".pnm", ".ppm"),
)
# These count as images, so that the user is told of them and they are not silently left out.
UNREADABLE_SUFFIXES = (".avif", ".dcm", ".dicom", ".heic", ".heif", ".jp2", ".nii", ".nii.gz")
ARCHIVE_SUFFIXES = (".npz", ".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_DOCUMENT_SUFFIXES = (
    *(".bib", ".doc", ".docx", ".html", ".log", ".md", ".pdf", ".rst", ".txt"),
    *(".csv", ".json", ".jsonl", ".tsv", ".xls", ".xlsx", ".xml"),
    *(".cfg", ".db", ".ini", ".toml", ".yaml", ".yml"),
    *(".ckpt", ".ipynb", ".m", ".pt", ".pth", ".py", ".pyc", ".r", ".sh"),
)
_DOCUMENT_NAMES = ("citation", "copying", "licence", "license", "makefile", "notice", "readme")


class Files(ABC):
    uri: str
    sizes: dict[str, int]
    """The size of every file, sorted by key. Nothing else is read, so no path can lead outside."""
    broken_links: Collection[str] = ()
    """These keys are in `sizes` too, with a size of 0."""
    guessed_names: Collection[str] = ()
    """The names of files and folders whose encoding had to be guessed."""

    @abstractmethod
    def read(self, key: str) -> bytes: ...

    def uri_of(self, key: str) -> str:
        return f"{self.uri}/{key}"

    def named(self, name: str) -> list[str]:
        """Return the keys of the files with this name, at any depth."""
        return [key for key in self.sizes if posixpath.basename(key) == name and is_visible(key)]

    def lost_folders(self) -> list[str]:
        """Return the broken links that, to judge by their names, may have led to folders."""
        return [
            key
            for key in self.broken_links
            if is_visible(key)
            and not (is_image(key) or is_document(key) or key.lower().endswith(ARCHIVE_SUFFIXES))
        ]


class Origin(Files):
    """The current contents of dataset.uri: the files of a folder, or a single file."""

    def __init__(self, uri: str) -> None:
        self.store = open_store(uri)
        self.uri = self.store.uri
        self.entries: dict[str, Entry] = self.store.entries()
        self.single_file: str | None = None
        self.used: set[str] = set()
        if not self.entries:
            self._look_for_a_single_file()
        self.sizes = {key: entry.size for key, entry in self.entries.items()}
        self.broken_links = [key for key, entry in self.entries.items() if entry == NOT_A_FILE]

    def read(self, key: str) -> bytes:
        self.used.add(key)
        try:
            return self.store.read(key, limit=self.sizes[key])
        except (MissingError, TooLargeError) as error:
            raise self.changed_meanwhile(key) from error

    def uri_of(self, key: str) -> str:
        return self.store.uri_of(key)

    def changed_meanwhile(self, key: str) -> MisconfiguredError:
        return MisconfiguredError(
            f"{self.uri_of(key)} changed while it was being read. Finish writing the data first."
        )

    def _look_for_a_single_file(self) -> None:
        folder, name = posixpath.split(self.uri)
        if folder == "s3:":  # the URI is a whole bucket
            return
        parent = open_store(folder)
        if entry := parent.entry(name):
            self.store, self.entries, self.single_file = parent, {name: entry}, name


def is_visible(key: str) -> bool:
    return not any(
        part.startswith(".") or part in ("__MACOSX", "@eaDir") for part in key.split("/")
    )


def is_document(key: str) -> bool:
    """Whether a file is one of the notes, tables and scripts that come with data."""
    name = posixpath.basename(key).lower()
    return name.endswith(_DOCUMENT_SUFFIXES) or name in _DOCUMENT_NAMES


def is_image(key: str) -> bool:
    return key.lower().endswith(_READABLE_SUFFIXES + UNREADABLE_SUFFIXES) and is_visible(key)
