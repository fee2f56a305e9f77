"""What the preparations of all tasks share: scratch space, and writing the prepared copy."""

import io
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from boss_core import contract
from boss_core.documents import digest_of
from boss_core.programs.recipe.dataset import Dataset
from boss_trainer.data.arrays import Images, Integers
from boss_trainer.data.builtin.download import downloaded
from boss_trainer.data.pixels import PixelFormat, to_format
from boss_trainer.data.prepare.buffers import ImageBuffer
from boss_trainer.data.prepared.copy import File, Listing, Write
from boss_trainer.data.prepared.inventory import take_inventory, uses_every_image
from boss_trainer.data.problems import full_disk_errors
from boss_trainer.data.sources.files import Origin
from boss_trainer.data.statistics import Histogram

SHARD_BYTES = 2**25


@contextmanager
def preparing(
    dataset: Dataset, write: Write, on_progress: Callable[[], None]
) -> Iterator["Preparation"]:
    with full_disk_errors(), ExitStack() as scratch:
        yield Preparation(dataset, write, on_progress, scratch)


class Preparation:
    """One run from a data set's files to its copy. Write nothing until all checks have passed."""

    def __init__(
        self, dataset: Dataset, write: Write, on_progress: Callable[[], None], scratch: ExitStack
    ) -> None:
        self.dataset = dataset
        self.on_progress = on_progress
        self._write = write
        self._scratch = scratch
        self.origin = Origin(dataset.uri or downloaded(str(dataset.name), on_progress))
        self.images = ImageBuffer(self.scratch_file())
        self.histogram = Histogram()
        """The pixel values of the training images that have been written."""

    def scratch_file(self) -> IO[bytes]:
        return self._scratch.enter_context(tempfile.TemporaryFile())

    def write_file(self, name: str, data: bytes) -> File:
        self._write(name, data)
        self.on_progress()
        return File(name=name, size=len(data), digest=digest_of(data))

    def write_array(self, name: str, array: NDArray[Any]) -> File:
        np.save(buffer := io.BytesIO(), array)
        return self.write_file(name, buffer.getvalue())

    def write_images(self, split: str, rows: Integers, pixel_format: PixelFormat) -> list[File]:
        """Write these rows of `images` as the shards of a split."""

        def converted() -> Iterator[Images]:
            for stored in self.images.read(rows):
                yield (images := to_format(stored, pixel_format))
                if split == "train":
                    self.histogram.add(images)

        return self.write_shards(split, converted())

    def write_shards(self, name: str, batches: Iterable[NDArray[Any]]) -> list[File]:
        """Write the batches' items back to back. No item is divided between two shards."""
        files: list[File] = []
        shard = io.BytesIO()

        def flush() -> None:
            file_name = f"{name}-{len(files):05}{contract.SHARD_SUFFIX}"
            files.append(self.write_file(file_name, shard.getvalue()))

        for batch in batches:
            for item in np.ascontiguousarray(batch, batch.dtype.newbyteorder("<")):
                if shard.tell() and shard.tell() + item.nbytes > SHARD_BYTES:
                    flush()
                    shard = io.BytesIO()
                shard.write(item.data)
        flush()
        return files

    def finish(self, contents: Listing) -> str:
        """Write the inventory and then data.json, and return the latter's digest."""
        if self.dataset.uri:
            inventory = take_inventory(self.origin, uses_every_image(self.dataset))
            contents = contents.replace(inventory=self.write_file("inventory.json.gz", inventory))
        return self.write_file(contract.DATA_FILE, contents.to_bytes()).digest
