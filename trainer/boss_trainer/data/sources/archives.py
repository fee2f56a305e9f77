"""Tar and zip archives, unpacked in one pass into one temporary file.

A member's name never reaches the file system, so none can write anywhere else.
"""

import bz2
import errno
import gzip
import lzma
import os
import posixpath
import re
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from boss_core.store import CHUNK_BYTES, MissingError, TooLargeError
from boss_trainer.data.problems import first_few
from boss_trainer.data.sources.files import Files, Origin
from boss_trial.errors import MisconfiguredError

MAX_MEMBERS = 2_000_000
MAX_UNPACKED_BYTES = 2**39
MAX_RATIO = 200
_BYTES_AT_ANY_RATIO = 2**26
_MAX_NAME_CHARACTERS = 4096
_MAX_HEADER_BYTES = 2**20
_MAX_GLOBAL_FIELDS = 100  # tarfile copies them for each member

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_UTF_8_FLAG = 0x800
# Besides their own errors, tarfile and zipfile let through whatever a wrong number causes.
_FORMAT_ERRORS = (
    EOFError,
    IndexError,
    NotImplementedError,
    OSError,
    OverflowError,
    RecursionError,
    ValueError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


@contextmanager
def unpacked(origin: Origin, key: str, on_progress: Callable[[], None]) -> Iterator["Archive"]:
    origin.used.add(key)
    with tempfile.TemporaryFile() as contents:
        with _on_disk(origin, key, on_progress) as packed:
            archive = Archive(origin.uri_of(key), packed, contents, on_progress)
        yield archive


@contextmanager
def _on_disk(origin: Origin, key: str, on_progress: Callable[[], None]) -> Iterator[IO[bytes]]:
    if (path := origin.store.path_of(key)) and os.access(path, os.R_OK):
        with path.open("rb") as file:
            yield file
        return
    with tempfile.TemporaryFile() as download:
        try:
            for chunk in origin.store.stream(key, limit=origin.sizes[key]):
                download.write(chunk)
                on_progress()
        except (MissingError, TooLargeError) as error:
            raise origin.changed_meanwhile(key) from error
        yield download


class Archive(Files):
    def __init__(
        self, uri: str, packed: IO[bytes], contents: IO[bytes], on_progress: Callable[[], None]
    ) -> None:
        self.uri = uri
        self.contents = contents
        self.offsets: dict[str, int] = {}
        self.sizes = {}
        self.guessed_names: set[str] = set()
        self._on_progress = on_progress
        self._packed_bytes = packed.seek(0, os.SEEK_END)
        self._members = self._unpacked_bytes = 0
        self._unpack(packed)
        contents.flush()
        self.sizes = dict(sorted(self.sizes.items()))

    def read(self, key: str) -> bytes:
        # A single pread stops at 2 GiB.
        start, end = self.offsets[key], self.offsets[key] + self.sizes[key]
        return b"".join(
            os.pread(self.contents.fileno(), min(2**30, end - position), position)
            for position in range(start, end, 2**30)
        )

    def _unpack(self, packed: IO[bytes]) -> None:
        packed.seek(0)
        start = packed.read(tarfile.BLOCKSIZE)
        packed.seek(0)
        # A plain tar file starts with a member's name, which may look like any magic number.
        magic = b"" if start[257:262] == b"ustar" else start
        is_zip = magic.startswith(b"PK")
        decompress = next((f for m, f in _DECOMPRESSORS.items() if magic.startswith(m)), None)
        try:
            if is_zip:
                self._unzip(packed)
            else:
                self._untar(_LimitedReader(decompress(packed) if decompress else packed))
        except MemoryError as error:  # an xz header may ask for 4 GiB
            raise MisconfiguredError(
                f"{self.uri} needs more memory to unpack than there is. It may be damaged. "
                "Repack it, or point dataset.uri at a folder."
            ) from error
        except _FORMAT_ERRORS as error:
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise  # the disk's fault, where EINVAL is a seek to an offset that cannot be
            if not (is_zip or self._members):
                raise MisconfiguredError(
                    f"{self.uri} is not a zip, an .npz or a tar file (plain, gzip, bzip2 or xz). "
                    "Repack it, or point dataset.uri at a folder."
                ) from error
            cause = first_few([str(error)])
            raise MisconfiguredError(f"{self.uri} is damaged ({cause}). Replace it.") from error

    def _unzip(self, packed: IO[bytes]) -> None:
        with zipfile.ZipFile(packed) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            keys = [self._admit(self._zip_name(member), member.file_size) for member in members]
            for key, member in zip(keys, members, strict=True):
                if stat.S_ISLNK(member.external_attr >> 16):
                    raise self._error(key, "is a link")
                if member.flag_bits & 1:
                    raise self._error(key, "is encrypted")
                # zipfile bounds the output of no other method.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise self._error(key, "is compressed with a method other than Deflate")
                with archive.open(member) as file:
                    self._append(key, file)

    def _zip_name(self, member: zipfile.ZipInfo) -> str:
        """Return a member's name. Info-ZIP and macOS write UTF-8 without setting its flag."""
        if member.flag_bits & _UTF_8_FLAG or member.filename != member.orig_filename:
            return member.filename
        # WinZip and WinRAR add the name in UTF-8, which zipfile reads only from Python 3.12 on.
        checksum = zlib.crc32(member.filename.encode("cp437")).to_bytes(4, "little")
        if found := re.search(b"(?s)up(..)\x01" + re.escape(checksum), member.extra):
            end = found.end(1) + int.from_bytes(found[1], "little")
            return member.extra[found.end() : end].decode()
        parts = member.filename.split("/")  # so that a folder has one name, whatever its files'
        for number, part in enumerate(parts):
            try:
                parts[number] = part.encode("cp437").decode()
            except UnicodeDecodeError:
                self.guessed_names.add(part)
        return "/".join(parts)

    def _untar(self, stream: Any) -> None:
        with tarfile.open(fileobj=stream, mode="r:", encoding="utf-8") as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # it would keep them all
                if member.size < 0 or len(archive.pax_headers) > _MAX_GLOBAL_FIELDS:
                    raise tarfile.ReadError("a header is invalid")
                headers = max(0, member.offset_data - member.offset - tarfile.BLOCKSIZE)
                key = self._admit(member.name, headers + member.size)
                stream.allow(member.size)
                if member.isfile() and (file := archive.extractfile(member)):
                    self._append(key, file)
                elif member.islnk() and (twin := _key_of(member.linkname)) in self.sizes:
                    self.offsets[key], self.sizes[key] = self.offsets[twin], self.sizes[twin]
                elif not member.isdir():
                    raise self._error(key, "is a link or a device")
                stream.allow(_MAX_HEADER_BYTES)
            # tarfile takes a cut or a damaged header for the end. Only zeros follow the true one,
            # and reading them has gzip check its sum.
            stream.allow(_BYTES_AT_ANY_RATIO)
            ending = stream.read(_BYTES_AT_ANY_RATIO)
            if not ending or ending.strip(b"\0"):
                raise tarfile.ReadError("it does not end as a tar file does")

    def _admit(self, name: str, size: int) -> str:
        """Check a member before any of it is unpacked, and return its key."""
        if len(name) > _MAX_NAME_CHARACTERS:
            raise self._error(name, f"has a name of over {_MAX_NAME_CHARACTERS:,} characters")
        key = _key_of(name)
        if key.startswith("/") or key.partition("/")[0] == "..":
            raise self._error(name, "leads outside the archive")
        self._members += 1
        self._unpacked_bytes += tarfile.BLOCKSIZE + size
        allowed = max(_BYTES_AT_ANY_RATIO, MAX_RATIO * self._packed_bytes)
        if self._members > MAX_MEMBERS:
            excess = f"{MAX_MEMBERS:,} files"
        elif self._unpacked_bytes > MAX_UNPACKED_BYTES:
            excess = f"{MAX_UNPACKED_BYTES // 2**30} GiB"
        elif self._unpacked_bytes > allowed:
            excess = f"{MAX_RATIO} times its size"
        else:
            return key
        raise MisconfiguredError(
            f"{self.uri} unpacks to more than {excess}. If you trust it, give its images as a "
            "folder."
        )

    def _append(self, key: str, file: IO[bytes]) -> None:
        self.offsets[key] = self.contents.tell()
        while chunk := file.read(CHUNK_BYTES):
            self.contents.write(chunk)
            self._on_progress()
        self.sizes[key] = self.contents.tell() - self.offsets[key]

    def _error(self, name: str, reason: str) -> MisconfiguredError:
        return MisconfiguredError(f"{first_few([name])} in {self.uri} {reason}. Repack it.")


class _LimitedReader:
    """A stream that gives only as much as is allowed: tarfile reads headers of any size whole."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.seek, self.tell = stream.seek, stream.tell
        self.allow(_MAX_HEADER_BYTES)

    def allow(self, size: int) -> None:
        self._room = size + 4 * tarfile.BLOCKSIZE

    def read(self, size: int) -> bytes:
        if not 0 <= size <= self._room:
            raise tarfile.ReadError(f"a header takes more than {_MAX_HEADER_BYTES:,} bytes")
        self._room -= size
        return self._stream.read(size)


def _key_of(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))
