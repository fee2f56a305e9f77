"""What a trial runs: the built-in trainer, a script, or a trainer of the user's own.

The engine knows only the `Program` interface. Each implementation has a folder or a module here,
and is listed in `registry`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self, TypeVar

from boss_core.api.distillation import DistillationLoss
from boss_core.api.export import ExportSettings
from boss_core.api.known_parameters import Ranges, default_alpha
from boss_core.api.parameters import ParameterValues
from boss_core.api.policy import PolicySource
from boss_core.contract import Artifact, Assignment, Checkpoint, TrainingAssignment
from boss_core.contract.earlier_study import Predecessor
from boss_core.documents import Rule
from boss_core.store import Store

if TYPE_CHECKING:
    from boss_core.api.spec import StudySpec
    from boss_core.programs.recipe.training import Training
    from boss_core.programs.registry import AnyExport, AnyPreparation, AnyTraining

AssignmentT = TypeVar("AssignmentT", bound=Assignment)
Fields = dict[str, Any]
"""New values of a spec's top-level fields, for `spec.replace(**fields)`."""


class SplitConflictError(Exception):
    """A study would be scored on data that an earlier one has seen."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


class Container(NamedTuple):
    """What runs one assignment in a pod."""

    image: str | None
    command: list[str] | None = None
    """If left out, the built-in trainer's, unless the chart's pod template has another."""
    launcher: Literal["Injected", "InOperatorImage"] | None = None
    """Where the launcher comes from, if it runs in place of `command`."""


class ExportFiles(NamedTuple):
    """The names of the exported winner's files."""

    weights: str
    card: str
    has_card: bool = True
    """Whether an export without the card is damaged."""


class References(NamedTuple):
    """The user's code and data that a spec names, beside its command."""

    modules: Sequence[str] = ()
    arguments: Sequence[Any] = ()
    """The JSON values that are passed to the user's code. They may name files."""
    data: Mapping[str, str] = {}
    """The address of each file or folder of data, by its field."""


class Traits(NamedTuple):
    """What a search may count on. The defaults assume no more than the trial contract."""

    takes_epochs: bool = True
    """Whether training.epochs decides how long a trial is."""
    tracks_epochs: bool = False
    """Whether it reports every epoch that it spends, and always resumes from its snapshot."""
    times_its_steps: bool = False
    """Whether `boss check` can have it time a few steps in place of training."""
    takes_spare_nodes: bool = False
    """Whether it trains alike on any number of nodes, as far as its batchSize can be split."""
    has_tuned_ranges: bool = False
    """Whether its default ranges are narrow, and their middle is seldom beaten."""
    takes_parents: bool = True
    """Whether a trial can build on another's checkpoint."""
    takes_teacher: bool = True
    """Whether a trial can have a teacher. If not, alpha is a parameter like any other."""
    max_teachers: int = 1
    """How many teachers' probabilities it can average, for the kl loss."""
    parents_must_match: bool = False
    """Whether a student and its teacher must have the same shape and splits."""
    may_restore_settings: bool = False
    """Whether a warm start may take more from its student than the weights."""
    kept_parameters: Sequence[str] = ()
    """The parameters that a warm start restores from its student, whatever it is given."""
    split_parameters: Sequence[str] = ()
    """The parameters that may decide the splits, so that a warm start must keep them."""
    splits_by_seed: bool = True
    """Whether a trial's seed may decide its splits, so that a warm start must keep it."""
    is_told_seed: bool = False
    """Whether its command names the seed, so that another seed may mean other splits."""


@dataclass(frozen=True)
class Program(ABC):
    """The part of a spec that says what a trial runs. Get it from `spec.program`."""

    spec: StudySpec
    training: Training

    noun: ClassVar[str]
    """What messages call it."""
    revision_fields: ClassVar[frozenset[str]]
    """Its fields that a user may edit to fix a fault, until a trial has a score."""
    rules: ClassVar[tuple[Rule, ...]] = ()
    """Rules for every BossStudy's manifest. Each must exempt those that it does not concern."""

    @classmethod
    @abstractmethod
    def parse(cls, spec: Any) -> Self | None:
        """Return the spec's program, if it is of this kind."""

    # Its settings

    @property
    @abstractmethod
    def network(self) -> str:
        """A description of the network. Studies with the same one can share checkpoints."""

    @property
    @abstractmethod
    def description(self) -> str:
        """What the program trains, in a few words for a heading."""

    @property
    def selected_on(self) -> Literal["Validation", "Test"]:
        """The split that scores trials."""
        return "Validation"

    @property
    def policy(self) -> PolicySource | None:
        """The augmentation policy that it trains with."""
        return self.training.augmentation.policy

    def with_policy(self, policy: PolicySource | None) -> Fields:
        return {"training": self.training.with_policy(policy)}

    def with_locations(self, locate: Callable[[str], str]) -> Fields:
        """Return its fields with the address of each file or folder passed through `locate`."""
        return {}

    @abstractmethod
    def without_private_fields(self) -> Fields:
        """Return its fields without commands and arguments, which may hold secrets."""

    def relevant_settings(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Return a published spec without the fields that have no effect on this program."""
        return settings

    # Its defaults

    def default_fields(self, frozen: Program | None = None) -> Fields:
        """Return its fields with the defaults that follow from its other fields.

        A study that was `frozen` without one of these defaults does not gain it.
        """
        return {}

    def default_metric(self, *, imbalanced: bool) -> str:
        """Return the metric of a manifest that names none."""
        return self.spec.metric.name

    def default_training(self) -> Training:
        """Return the training that trials are given."""
        return self.training

    @property
    def default_distillation_loss(self) -> DistillationLoss:
        """The loss of a study with a budget."""
        return DistillationLoss()

    def search_space(self, images: int | None = None) -> Ranges:
        """Return the spec's parameters and the default ranges, for that many training images."""
        defaults = (
            {"alpha": default_alpha(self.spec.has_budget)} if self.traits.takes_teacher else {}
        )
        return defaults | self.spec.parameters

    @property
    def has_tuned_defaults(self) -> bool:
        """Whether the default ranges lie around values that are known to be good."""
        return self.spec.has_budget

    # What its baseline chooses

    @property
    def is_open(self) -> bool:
        """Whether the network is yet to be chosen, so that only a baseline can run."""
        return False

    @property
    def choice(self) -> dict[str, Any] | None:
        """Its network, as an open study that continues it takes it over."""
        return None

    def choosing(self, choice: Mapping[str, Any] | None) -> Fields:
        """Return its fields with the choice of its baseline, or of an earlier study."""
        return {}

    # Its assignments

    def assign_baseline(
        self, seed: int, epochs: int | None, seconds: float | None
    ) -> AnyTraining | None:
        """Return the first trial of a budget of that size, if that is to be a baseline."""
        return None

    @abstractmethod
    def assign_trial(self, trial: int, seed: int, parameters: ParameterValues) -> AnyTraining:
        """Return the assignment of a trial from scratch."""

    @abstractmethod
    def assign_parents(
        self,
        assignment: AnyTraining,
        student: Checkpoint | None,
        teachers: Sequence[Checkpoint],
        loss: DistillationLoss,
    ) -> AnyTraining:
        """Return the assignment with these parents in place of its own."""

    @abstractmethod
    def assign_export(
        self, trained: TrainingAssignment, winner: Checkpoint, settings: ExportSettings | None
    ) -> AnyExport:
        """Return the assignment that exports the winner, which was `trained` in that way."""

    def refit_share(self, images: int | None) -> float:
        """Return the share of a budget to keep for `assign_refit`, with that many images."""
        return 0

    def assign_refit(self, export: AnyExport, trained: AnyTraining, epochs: int) -> AnyExport:
        """Return the export, which first trains its winner on the validation data too."""
        return export

    @property
    def preparation(self) -> AnyPreparation | None:
        """The assignment that decodes the data before any trial, if there is to be one."""
        return None

    @property
    def training_images(self) -> int | None:
        """The size of the training split, if that is known without reading the data."""
        return None

    @abstractmethod
    def update(self, assignment: AssignmentT, data: Artifact | None) -> AssignmentT:
        """Return the assignment with the prepared data and the fields that may be edited."""

    @abstractmethod
    def outdates(self, assignment: Any) -> bool:
        """Whether those fields have been edited since the assignment was written."""

    @property
    @abstractmethod
    def export_files(self) -> ExportFiles: ...

    # Where it runs

    @abstractmethod
    def container(self, assignment: Assignment) -> Container: ...

    @property
    @abstractmethod
    def worker(self) -> list[str]:
        """The `python -m` arguments of the process that attempts are forked from."""

    @property
    def user_command(self) -> list[str]:
        """The user's command that a trial runs."""
        return []

    @property
    def references(self) -> References:
        return References()

    @property
    def has_user_code(self) -> bool:
        return bool(self.user_command or self.references.modules)

    # What `boss run` needs to know

    needs_torch: ClassVar[bool] = False
    """Whether it takes the full install, and not only the light one."""
    runs_in_a_copy: ClassVar[bool] = False
    """Whether it runs in a copy of the project's folder, and with the user's own Python.

    Its export then only copies a checkpoint, and reads neither code nor data.
    """

    # What a search may count on

    @property
    def traits(self) -> Traits:
        return Traits()

    def unused_parameter_advice(self, parameter: str) -> tuple[str, str]:
        """Return the reason and the advice of the warning that no trial has read it."""
        return "UnusedParameters", "Read it from `parameters` in your code"

    # What it takes over from earlier studies

    def inherited_parameters(self, best: TrainingAssignment) -> ParameterValues:
        """Return those parameters of an earlier study's best trial that suit this study."""
        return best.parameters

    def has_same_splits(self, earlier: Program) -> bool:
        """Whether it is certain to score on the same images as that study did."""
        return False

    def settle_splits(  # noqa: B027
        self, store: Store, continued: Predecessor | None, search: Predecessor | None
    ) -> None:
        """Keep what earlier studies have seen out of its scores, or raise `SplitConflictError`."""
