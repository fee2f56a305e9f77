"""Drafts the manifest of a script."""

import shlex
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from boss_client.errors import BadInputError
from boss_client.init.checkpoint import (
    MODEL_FOLDER,
    Checkpoint,
    find_checkpoint,
    outputs,
    pattern_of,
)
from boss_client.init.command import Command, relative
from boss_client.init.draft import TODO, Draft, scalar
from boss_client.init.length import Length
from boss_client.init.options import Option, Options, read_options
from boss_client.init.probe import Probe
from boss_client.init.ranges import Searched, find_ranges
from boss_client.init.score import Score, choose_score
from boss_client.init.warm_start import WarmStart, find_warm_start
from boss_client.local.search_path import script_path
from boss_client.terminal import Notify
from boss_core.api.known_parameters import LEARNING_RATE

_RUNS_IN_A_BUDGET = 5
_LEAST_BUDGET = 12
_USUAL_LENGTH = 10
_TRIALS = 16
_ENOUGH_SCORES = 3
_OF_A_TEST = "The search selects on what the script calls its test split. Test on other data."
_IN_A_BAR = (
    "The score shows only in a progress bar. If that skips epochs, have the script log to a CSV "
    "file, and run boss init again."
)


def draft_script(words: list[str], out: Path, *, seconds: float, notify: Notify) -> Draft:
    """Run the command's help and a short training, each for at most `seconds`."""
    if out.absolute().parent.resolve() != Path.cwd():
        raise BadInputError(
            f"--out: trials run in the manifest's folder, so give a name in {Path.cwd()}, or run "
            f"boss init in {out.parent}."
        )
    words = [words[0], *map(relative, words[1:])]
    if not shutil.which(words[0], path=script_path()) and not Path(words[0]).is_file():
        raise BadInputError(f"{words[0]} is neither a folder nor a program.")
    with tempfile.TemporaryDirectory(prefix="boss-init-", ignore_cleanup_errors=True) as scratch:

        def run(options: Options, settings: dict[Option, str], *more: str) -> Probe:
            command = Command.of(words, options, settings)
            command = Command([*command.words, *more], command.files)
            notify(f"Running {shlex.join(command.secrets.redact_settings(command.words))}")
            probe = Probe(command, Path(tempfile.mkdtemp(dir=scratch)).resolve())
            # A script that has no --help may train instead, and one that has no length never ends.
            has_a_length = not more and Length.find(options)
            return probe.run(seconds, lambda probe: not has_a_length and _has_shown_enough(probe))

        options = read_options(words, "")
        given = {option: path for option, path in outputs(options).items() if option.given}
        options = read_options(words, "\n".join(run(options, given, "--help").lines))
        length = Length.find(options)
        probe = run(options, outputs(options) | (length.shortened() if length else {}))
        told = length.short if length else None
        if probe.exit_code and length and told != length.own:  # a schedule may need its length
            probe, told = run(options, outputs(options)), length.own
        if probe.exit_code:
            last_lines = probe.secrets.redact(probe.terminal.last_lines())
            raise BadInputError(f"The script exited with {probe.exit_code}:\n{last_lines}")
        return _Drafter(words, options, probe, length, told, seconds).draft()


def _has_shown_enough(probe: Probe) -> bool:
    score = choose_score(probe)[0] if find_checkpoint(probe) else None
    return bool(score and score.count >= _ENOUGH_SCORES)


@dataclass(frozen=True)
class _Drafter:
    words: list[str]
    options: Options
    probe: Probe
    length: Length | None
    told: int | None
    seconds: float

    def draft(self) -> Draft:
        score, others = choose_score(self.probe)
        checkpoint = find_checkpoint(self.probe)
        steps = self.length.steps(score, self.probe, self.told) if self.length else None
        searched = [*find_ranges(self.options, counts_steps=bool(steps))]
        folder = f"{{dir}}/{MODEL_FOLDER}" if checkpoint and checkpoint.is_the_whole_folder else ""
        settings = outputs(self.options, folder or "{dir}")
        settings |= {each.option: f"{{{each.option.name}}}" for each in searched}
        if self.length:
            lengths = [self.length.option, *self.length.followers]
            settings |= dict.fromkeys(lengths, "{steps}" if steps else "{epochs}")
        if (seed := self.options.first("(random_)?seed")) and not (seed.value or "").isdigit():
            settings[seed] = "{seed}"  # all trials need the same split
        source = self.probe.source
        warm_start = find_warm_start(self.options, checkpoint, source) if checkpoint else None
        if warm_start and warm_start.option.place and not warm_start.doubt:
            settings[warm_start.option] = "{student}"
        command = Command.of(self.words, self.options, settings)
        script = next((Path(word).stem for word in self.words if word.endswith(".py")), "train")
        draft = Draft(
            Path.cwd().name if script in ("train", "main", "run") else script, command.secrets
        )
        draft.add("script:")
        self._add_command(draft, *command.without_secrets())
        if steps:
            draft.add(f"  steps: {scalar(steps)}", "An epoch is the steps between two scores.")
        if score and score.pattern:
            draft.add(f"  score: {scalar(score.pattern)}")
        if score and score.file:
            path = pattern_of(score.file)
            path = f"{MODEL_FOLDER}/{path}" if folder and not path.startswith("./") else path
            draft.add(f"  scoreFile: {scalar({'path': path})}")
        self._add_checkpoint(draft, checkpoint, warm_start)
        self._add_metric(draft, score, others)
        self._add_parameters(draft, searched)
        self._add_budget(draft, steps, {each.option.name: each.first for each in searched})
        return draft

    @property
    def _if_stopped(self) -> str:
        stopped = f" It was stopped early, and may show more with --seconds {2 * self.seconds:g}."
        return stopped if self.probe.exit_code is None else ""

    def _add_command(self, draft: Draft, command: Command, variables: list[str]) -> None:
        todo = f"Secrets are left out. Set {', '.join(variables)} in the environment."
        note = "For a cluster, add an image that holds the script."
        draft.add_list("  command", command.words, note, todo if variables else "")
        if command.files:
            draft.add("  files:", "Each trial gets this copy, and no longer reads the original.")
        for name, text in command.files.items():
            draft.add(f"    {scalar(name)}: |2")
            for line in text.splitlines():
                draft.add(f"      {line}")

    def _add_checkpoint(
        self, draft: Draft, checkpoint: Checkpoint | None, found: WarmStart | None
    ) -> None:
        if not checkpoint:
            todo = "The script saved no model. Without one, no trial can start from another."
            draft.add("  # checkpoint: model.pt", todo=todo + self._if_stopped)
            return
        draft.add(f"  checkpoint: {scalar(checkpoint.path)}")
        if not found:
            todo = "No option seems to load a checkpoint, so each trial starts from scratch."
            draft.add('  # warmStart: {args: ["--init-from={student}"]}', todo=todo)
        elif found.option.place:
            todo = f"To warm-start, set {found.option.flag} to {{student}} above. {found.doubt}"
            draft.add("  ", todo=todo if found.doubt else "")
        elif found.doubt:
            todo = f"The warm start is switched off. {found.doubt} Then try it with boss check."
            draft.add(f"  # warmStart: {scalar(found.fields)}", todo=todo)
        else:
            note = "Later trials start from the weights of earlier ones."
            draft.add(f"  warmStart: {scalar(found.fields)}", note)

    def _add_metric(self, draft: Draft, score: Score | None, others: list[Score]) -> None:
        names = dict.fromkeys(o.name for o in others if not score or (o.is_held_out and o.goal))
        seen = ", ".join([name for name in names if not score or name != score.name][:6])
        if not score:
            todo = (
                "Fill in the name of the validation score, and Maximize or Minimize. "
                + (f"The script gave {seen}, but " if seen else "In the script's output, ")
                + f"nothing was clearly that.{self._if_stopped}"
            )
            draft.add(f"metric: {{name: {TODO}, goal: {TODO}}}", todo=todo)
            return
        note = f"The script also gives {seen}." if seen else ""
        todos = [_OF_A_TEST] * score.is_of_a_test + [_IN_A_BAR] * score.is_in_a_bar
        metric = scalar({"name": score.name, "goal": score.goal})
        draft.add(f"metric: {metric}", note, " ".join(todos))

    def _add_parameters(self, draft: Draft, searched: list[Searched]) -> None:
        rate, todo = self.options.first(LEARNING_RATE), ""
        if rate and rate.number is None:
            todo = f"{rate.flag} has no known value. Give it to boss init to have it searched."
        elif not searched:
            todo = (
                "No usual setting was found. Add parameters, and put each {name} in the command."
            )
        draft.add("parameters:" if searched else "# parameters: {lr: {min: 0, max: 1}}", todo=todo)
        for each in searched:
            draft.add(f"  {scalar(each.option.name)}: {scalar(each.range)}")

    def _add_budget(
        self, draft: Draft, steps: dict[str, int] | None, first: dict[str, float]
    ) -> None:
        trials: dict[str, object] = {"first": [first]} if first else {}
        todo = ""
        if self.length:
            own = self.length.own and max(1, self.length.own // (steps or {}).get("perEpoch", 1))
            epochs = min(10**6, max(_LEAST_BUDGET, _RUNS_IN_A_BUDGET * (own or _USUAL_LENGTH)))
            note = f"For all trials together. One run of your own is {own}." if own else ""
            draft.add(f"budget: {{epochs: {epochs}}}", note)
        else:
            trials["total"] = _TRIALS
            todo = "No option seems to set the length. With {epochs}, the study can have a budget."
        if trials:
            note = "The first trial has the script's own values." if first else ""
            draft.add(f"trials: {scalar(trials)}", note, todo)
