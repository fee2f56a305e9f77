"""Finds how a script counts its length, and how many steps lie between two of its scores."""

import itertools
import math
import re
from dataclasses import dataclass
from typing import Self

from boss_client.init.options import Option, Options
from boss_client.init.probe import Probe
from boss_client.init.score import Score
from boss_trial.launcher.scores.parsing import position_in

_COUNT = r"((num|n|nb|max|total|train|training|boost|boosting)_?)*"
_EPOCHS = rf"{_COUNT}epochs?"
_STEPS = rf"{_COUNT}(steps|iters?|iterations|updates)"
_ROUNDS = rf"{_COUNT}(rounds?|estimators|trees)"
_INTERVAL = r"_?(interval|every|freq|frequency|period|steps)(_n)?(_(steps|iters|epochs))?"
_SCHEDULE = r"t_max|\w*(decay|sched|schedule|anneal|cosine)_(iters|steps|epochs)"
_SCORES = 3  # enough to tell the epochs' lines from a first and a last one
_SHORT_INTERVAL = 10
_SHORT_STEPS = 2001
_SHORT_ROUNDS = 100


@dataclass(frozen=True)
class Length:
    option: Option
    followers: list[Option]
    """The lengths of schedules, which the script's own settings keep equal to it."""
    interval: Option | None
    """What it counts between two scores."""
    save_interval: Option | None

    @classmethod
    def find(cls, options: Options) -> Self | None:
        if not (option := options.first(_EPOCHS, _ROUNDS, _STEPS)):
            return None
        steps = options.first(_STEPS)
        if steps and steps.given and (steps.number or 0) > 0:  # a limit in steps comes first
            option = steps
        followers = [
            other
            for other in options.named(_SCHEDULE)
            if (other.default and other.default == option.default)
            or (other.value and other.value == option.value)
        ]
        if not re.fullmatch(_STEPS, option.name):
            return cls(option, followers, None, None)
        interval, save_interval = (
            found if found and (found.number or 0) >= 1 else None
            for kind in ("eval|val|valid|validate|validation|test", "save|checkpoint|ckpt")
            for found in [options.first(f"({kind})(_check)?{_INTERVAL}")]
        )
        return cls(option, followers, interval, save_interval)

    @property
    def own(self) -> int | None:
        """The length of the user's own run, if it has one."""
        return math.ceil(number) if (number := self.option.number or 0) > 0 else None

    @property
    def counts_epochs(self) -> bool:
        return bool(re.fullmatch(_EPOCHS, self.option.name))

    @property
    def short(self) -> int:
        if self.interval:
            return _SCORES * _SHORT_INTERVAL
        is_in_rounds = re.fullmatch(_ROUNDS, self.option.name)
        most = _SCORES if self.counts_epochs else _SHORT_ROUNDS if is_in_rounds else _SHORT_STEPS
        return min(most, self.own or most)

    def shortened(self) -> dict[Option, str]:
        intervals = filter(None, [self.interval, self.save_interval] if self.interval else [])
        return {self.option: str(self.short)} | dict.fromkeys(intervals, str(_SHORT_INTERVAL))

    def steps(self, score: Score | None, probe: Probe, told: int | None) -> dict[str, int] | None:
        """Return script.steps, or None if the length is best given as {epochs}.

        `told` is the length that the probe was given.
        """
        if self.counts_epochs:
            return None
        at = [r.step for r in score.printed.all if r.step] if score and score.printed else []
        gaps = [later - step for step, later in itertools.pairwise([0, *at]) if later > step]
        has_ended = probe.exit_code == 0 and told
        if self.interval:
            stride = int(self.interval.number or 1)
        elif gaps:
            stride = gaps[-1]
        elif score and score.count > 1 and has_ended and told:
            stride = round(told / score.count)
        else:
            stride = (self.own or 0) // 10
        if stride <= 1:
            return None
        # A loop over range(30) ends before the step 30, at which it would have scored.
        starts_at_0 = any(position_in(line[:300])[1] == 0 for line in probe.lines)
        is_round = gaps and at[-1] % gaps[-1] == 0
        stops_short = is_round and starts_at_0 and not (has_ended and at[-1] == told)
        return {"perEpoch": stride} | ({"plus": 1} if stops_short else {})
