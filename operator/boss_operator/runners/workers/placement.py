"""Decides which worker gets an order, and how many more workers are needed."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

from boss_core.contract.workers import Order
from boss_operator.runners.workers.worker import Worker

Workers = Mapping[str, Worker]


def assign(orders: Sequence[Order], workers: Workers, parallel: int) -> list[Order]:
    """Give waiting orders to workers that are up, as one that waits for a GPU may never start."""
    orders = [*orders]
    for index, order in enumerate(orders):
        if order.worker is None:
            loads = [
                _Load(name, worker, orders) for name, worker in workers.items() if worker.is_up
            ]
            has_room = sum(load.used for load in loads) < parallel
            fit = [load for load in loads if load.accepts(order)]
            if not (placed := _place(order, fit, has_room=has_room)):
                break  # or one that needs a worker to itself would never get it
            orders[index] = placed
    return orders


def workers_missing(orders: Sequence[Order], workers: Workers, parallel: int) -> int:
    """Return how many workers the waiting orders need, beyond those that are up."""
    taken = sum(_Load(name, w, orders).used for name, w in workers.items() if w.is_up)
    waiting = [order for order in orders if order.worker is None][: max(0, parallel - taken)]
    return math.ceil(sum(Fraction(1, order.places) for order in waiting))


class _Load:
    """A worker's orders, and how many of its slots they take."""

    def __init__(self, name: str, worker: Worker, orders: Sequence[Order]) -> None:
        self.name, self.worker = name, worker
        exited = {key for key, run in worker.runs.items() if run.has_exited}
        self.orders = [o for o in orders if o.worker == name and o.attempt not in exited]
        keys = {order.attempt for order in self.orders}
        stopping = worker.runs.keys() - exited - keys
        self.used = len(stopping) + sum(order.after not in keys for order in self.orders)

    def accepts(self, order: Order) -> bool:
        return self.worker.job.revision == order.revision and not self.worker.is_draining

    def has_room_for(self, new: Order) -> bool:
        return self.used < min(order.places for order in (new, *self.orders))

    def ending_attempt(self) -> str | None:
        """Return an attempt that is about to end, and whose slot is not yet promised."""
        ending = {key for key, run in self.worker.runs.items() if run.state == "Ending"}
        ending -= {order.after for order in self.orders}
        return next((order.attempt for order in self.orders if order.attempt in ending), None)


def _place(order: Order, loads: list[_Load], *, has_room: bool) -> Order | None:
    """Choose the fullest worker that has room, so that the emptiest can release its GPU."""
    loads = sorted(loads, key=lambda load: -load.used)
    for load in loads:
        if has_room and load.has_room_for(order):
            return order.replace(worker=load.name)
    for load in loads:
        if load.used <= order.places and (ending := load.ending_attempt()):
            return order.replace(worker=load.name, after=ending)
    return None
