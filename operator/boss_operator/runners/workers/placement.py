"""Which worker gets an order, and how many more workers are needed."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

from boss_core.contract.workers import Order
from boss_operator.runners.workers.worker import Worker

Workers = Mapping[str, Worker]


def placed(orders: Sequence[Order], workers: Workers, parallel: int) -> list[Order]:
    """Only a worker that is up gets orders: one that waits for a GPU might wait for ever."""
    orders = [*orders]
    for index, order in enumerate(orders):
        if order.worker is None:
            loads = [
                _Load(name, worker, orders) for name, worker in workers.items() if worker.is_up
            ]
            has_room = sum(load.seats for load in loads) < parallel
            fit = [load for load in loads if load.takes(order)]
            if not (place := _place(order, fit, has_room=has_room)):
                break  # or one that needs a worker to itself would never get it
            orders[index] = place
    return orders


def workers_missing(orders: Sequence[Order], workers: Workers, parallel: int) -> int:
    """Beyond those that are up."""
    taken = sum(_Load(name, w, orders).seats for name, w in workers.items() if w.is_up)
    waiting = [order for order in orders if order.worker is None][: max(0, parallel - taken)]
    return math.ceil(sum(Fraction(1, order.places) for order in waiting))


class _Load:
    def __init__(self, name: str, worker: Worker, orders: Sequence[Order]) -> None:
        self.name, self.worker = name, worker
        exited = {key for key, run in worker.runs.items() if run.has_exited}
        self.orders = [o for o in orders if o.worker == name and o.attempt not in exited]
        keys = {order.attempt for order in self.orders}
        stopping = worker.runs.keys() - exited - keys
        self.seats = len(stopping) + sum(order.after not in keys for order in self.orders)

    def takes(self, order: Order) -> bool:
        return self.worker.job.revision == order.revision and not self.worker.is_leaving

    def has_a_seat_for(self, new: Order) -> bool:
        return self.seats < min(order.places for order in (new, *self.orders))

    def about_to_leave(self) -> str | None:
        """An attempt whose seat has not been promised yet."""
        ending = {key for key, run in self.worker.runs.items() if run.state == "Ending"}
        ending -= {order.after for order in self.orders}
        return next((order.attempt for order in self.orders if order.attempt in ending), None)


def _place(order: Order, loads: list[_Load], *, has_room: bool) -> Order | None:
    """The fullest first, so that the emptiest can give its GPU back."""
    loads = sorted(loads, key=lambda load: -load.seats)
    for load in loads:
        if has_room and load.has_a_seat_for(order):
            return order.replace(worker=load.name)
    for load in loads:
        if load.seats <= order.places and (leaving := load.about_to_leave()):
            return order.replace(worker=load.name, after=leaving)
    return None
