"""A trial's trainable parts, as one module that turns a batch into its loss."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from boss_core.api.distillation import DistillationLoss
from boss_trainer.probes.features import linear_head
from boss_trainer.tasks import Task
from boss_trainer.training import distill
from boss_trainer.training.frozen import HeadInputs


@dataclass(frozen=True)
class Teacher:
    """The teacher networks. It is not a module, so they stay in eval mode and out of snapshots."""

    networks: list[nn.Module]
    """Only the kl loss takes more than one."""
    alpha: float
    loss: DistillationLoss
    example: Any
    """Inputs, to learn the shapes of the taps from."""

    def activations(self, inputs: Any, bf16: bool = False) -> distill.Activations:
        with torch.no_grad():
            each = [
                distill.activations(n, inputs, self.loss.taps or [], bf16) for n in self.networks
            ]
            return distill.ensemble(each, self.loss) if each[1:] else each[0]


class Learner(nn.Module):
    def __init__(
        self, student: nn.Module, task: Task, teacher: Teacher | None = None, *, bf16: bool = False
    ) -> None:
        super().__init__()
        self.student = student
        self._label_loss = task.loss
        self._teacher = teacher
        self._bf16 = bf16
        self._taps = (teacher and teacher.loss.taps) or []
        if teacher:
            for network in teacher.networks:
                network.eval().requires_grad_(False)
            ours = theirs = distill.Activations(None, [])
            if self._taps:
                with torch.no_grad():
                    ours = distill.activations(student.eval(), teacher.example, self._taps)
                theirs = teacher.activations(teacher.example)
            self.imitation = distill.imitation(teacher.loss, task, ours, theirs)

    def forward(self, inputs: Any, targets: Any) -> Tensor:
        """Return the loss. The teacher sees the same augmented batch as the student."""
        if isinstance(inputs, HeadInputs) and (head := linear_head(self.student)):
            return self._label_loss(head(inputs.features), targets)
        ours = distill.activations(self.student, inputs, self._taps, self._bf16)
        label_loss = self._label_loss(ours.outputs, targets)
        if not (teacher := self._teacher):
            return label_loss
        imitation_loss: Tensor = self.imitation(ours, teacher.activations(inputs, self._bf16))
        return teacher.alpha * label_loss + (1 - teacher.alpha) * imitation_loss
