"""What probes cost, in passes of a reference network over all images, and what has been paid."""

from boss_core.programs.recipe import Model
from boss_trainer.models import libraries
from boss_trainer.probes import candidates
from boss_trainer.probes.race import Entry


class Prices:
    """A pass of 1 is the first default candidate's, the user's largest, or the named model's."""

    def __init__(self, model: Model, device: str, side: int, images: int) -> None:
        """`side` is the reference network's input size."""
        names = candidates.names(model, device) if model.is_open else model.names
        sizes = {name: libraries.weight_count(name) if names[1:] else 1 for name in names}
        self.models = sorted(sizes, key=sizes.__getitem__) if model.candidates else [*sizes]
        """The networks, in the order to try them."""
        if model.is_open:
            unit = sizes[self.models[-1 if model.candidates else 0]]
        else:
            unit = sum(sizes.values())
        self._per_pixel = {name: size / unit / side**2 for name, size in sizes.items()}
        self._images = images
        self.paid: dict[Entry, int] = {}
        """For each single network that has run, the images that it has been charged for."""

    def of(self, entry: Entry) -> float:
        return sum(self._per_pixel[name] for name in entry.models) * entry.side**2

    def still_due(self, entry: Entry, share: float) -> float:
        """Return the cost of that share of the images, less what other probes have paid of it."""
        unpaid = {one: share - self.paid.get(one, 0) / self._images for one in entry.apart()}
        return sum(max(0, part) * self.of(one) for one, part in unpaid.items())
