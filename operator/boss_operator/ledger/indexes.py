"""Queries of a study's trials, whose cost does not grow with their number.

A query is a pure function of any sequence of trials. An `Index`, such as the ledger's list, also
remembers the answer, and corrects it whenever a trial is saved. Answers are indexes too, so
queries nest. They are live: do not change one, or iterate over it while saving trials.

The function of a query may read only its trial and its arguments, which must be hashable and
should seldom change. It is known by its code, so a lambda will do, but not a closure.
"""

import bisect
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, Generic, Protocol, TypeVar, TypeVarTuple, cast

from boss_core.api.metric import Metric
from boss_operator.ledger.records import Work

WorkT = TypeVar("WorkT", bound=Work)
KeyT = TypeVar("KeyT", bound=Hashable)
Args = TypeVarTuple("Args")

_MOST_ANSWERS = 256  # of one index, as each takes memory and is told of each save


def where(
    trials: Sequence[WorkT], test: Callable[[WorkT, *Args], object], *args: *Args
) -> Sequence[WorkT]:
    """Return the trials that pass the test, in their order."""
    return cast(Sequence[WorkT], _answer(trials, _matching, test, args))


def ranked(
    trials: Sequence[WorkT], key: Callable[[WorkT, *Args], Any], *args: *Args
) -> Sequence[WorkT]:
    """Return the trials in ascending order of their keys, and then of their numbers."""
    return cast(Sequence[WorkT], _answer(trials, _sorted, key, args))


def grouped(
    trials: Sequence[WorkT], key: Callable[[WorkT, *Args], KeyT], *args: *Args
) -> Mapping[KeyT, Sequence[WorkT]]:
    """Return the trials by their keys. Each group keeps their order."""
    return cast(Mapping[KeyT, Sequence[WorkT]], _answer(trials, _Groups, key, args))


def total(
    trials: Sequence[WorkT], amount: Callable[[WorkT, *Args], float | Fraction], *args: *Args
) -> float:
    """Return the sum of the trials' amounts."""
    return float(cast(_Sum, _answer(trials, _Sum, amount, args)).value)


def ended(trials: Sequence[WorkT]) -> Sequence[WorkT]:
    return where(trials, lambda work: work.outcome)


def unfinished(trials: Sequence[WorkT]) -> Sequence[WorkT]:
    return where(trials, lambda work: not work.outcome)


def succeeded(trials: Sequence[WorkT]) -> Sequence[WorkT]:
    return where(trials, lambda work: work.succeeded)


def scored(trials: Sequence[WorkT]) -> Sequence[WorkT]:
    return where(trials, lambda work: work.score is not None)


def best_first(trials: Sequence[WorkT], metric: Metric) -> Sequence[WorkT]:
    """Return the trials that have a score, best first. Of two equal scores the earlier leads."""
    return ranked(scored(trials), lambda work, metric: -metric.merit(work.score or 0), metric)


_Function = Callable[[Any], Any]


class _Answer(Protocol):
    def enter(self, work: Any) -> None: ...

    def leave(self, work: Any) -> None: ...


class Index(list[WorkT]):
    """A sorted list of trials, with the answers to its queries. Only its owner changes it."""

    __slots__ = "_test", "answers", "order"

    def __init__(
        self, order: _Function = lambda work: work.trial, test: _Function = lambda _: True
    ) -> None:
        self.order, self._test = order, test
        self.answers: dict[Hashable, _Answer] = {}

    def put(self, work: WorkT) -> None:
        """Add the trial, in place of the one that has its position in the order."""
        position = self._position(work)
        if position < len(self) and self.order(self[position]) == self.order(work):
            self.leave(self[position])
        self.enter(work)

    def enter(self, work: WorkT) -> None:
        if self._test(work):
            is_last = not self or self.order(self[-1]) < self.order(work)
            self.insert(len(self) if is_last else self._position(work), work)
            for answer in self.answers.values():
                answer.enter(work)

    def leave(self, work: WorkT) -> None:
        if self._test(work):
            del self[-1 if self[-1] is work else self._position(work)]
            for answer in self.answers.values():
                answer.leave(work)

    def _position(self, work: WorkT) -> int:
        return bisect.bisect_left(self, self.order(work), key=self.order)


def _matching(test: _Function, order: _Function) -> Index[Any]:
    return Index(order, test)


def _sorted(key: _Function, _: _Function) -> Index[Any]:
    return Index(lambda work: (key(work), work.trial))


class _Groups(Mapping[KeyT, Index[WorkT]], Generic[KeyT, WorkT]):
    def __init__(self, key: Callable[[WorkT], KeyT], order: _Function) -> None:
        self._key, self._order = key, order
        self._groups: dict[KeyT, Index[WorkT]] = {}

    def enter(self, work: WorkT) -> None:
        self._groups.setdefault(self._key(work), Index(self._order)).enter(work)

    def leave(self, work: WorkT) -> None:
        key = self._key(work)
        self._groups[key].leave(work)
        if not self._groups[key]:
            del self._groups[key]

    def __getitem__(self, key: KeyT) -> Index[WorkT]:
        return self._groups[key]

    def __len__(self) -> int:
        return len(self._groups)

    def __iter__(self) -> Iterator[KeyT]:
        # The dict has the order of the saves, which a restart would change.
        return iter(sorted(self._groups, key=lambda key: self._order(self._groups[key][0])))


class _Sum:
    """An exact sum. One of floats would depend on the order of the saves."""

    def __init__(self, amount: _Function, _: _Function) -> None:
        self._amount, self.value = amount, Fraction()

    def enter(self, work: Work) -> None:
        self.value += Fraction(self._amount(work))

    def leave(self, work: Work) -> None:
        self.value -= Fraction(self._amount(work))


def _answer(
    trials: Iterable[Work],
    make: Callable[[_Function, _Function], _Answer],
    function: Any,
    args: tuple[object, ...],
) -> _Answer:
    assert not function.__closure__, "pass the function's variables as arguments"
    question = make, id(function.__code__), args
    if isinstance(trials, Index):
        order, answers = trials.order, trials.answers
    else:
        positions = {id(work): position for position, work in enumerate(trials)}
        order, answers = lambda work: positions[id(work)], {}
    if (answer := answers.pop(question, None)) is None:
        answer = make(lambda work: function(work, *args), order)
        for work in trials:
            answer.enter(work)
    answers[question] = answer  # last, so that the one that is dropped has been idle the longest
    if len(answers) > _MOST_ANSWERS:
        del answers[next(iter(answers))]
    return answer
