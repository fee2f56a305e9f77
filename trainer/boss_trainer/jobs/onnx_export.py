"""Exports the winner, with its normalisation, as one ONNX file for any batch size."""

import torch
from torch import Tensor
from torch.utils import _pytree as pytree

from boss_trainer.feeds import Feeds
from boss_trainer.tasks.winner import Winner
from boss_trial.errors import MisconfiguredError

_ALTERNATIVE = "Or take onnx out of export.formats."


def to_onnx(winner: Winner, feeds: Feeds) -> bytes:
    # Two items, as the exporter takes a size of 1 to be fixed.
    [(inputs, _)] = feeds.validation().batches([torch.tensor([0, 0])])
    example = pytree.tree_map_only(Tensor, lambda tensor: tensor.cpu().contiguous(), inputs)
    any_batch = pytree.tree_map(lambda _: {0: "batch"}, example)
    try:
        program = torch.onnx.export(
            winner.cpu().eval(),
            (example,),
            input_names=["inputs"],
            output_names=winner.output_names,
            dynamic_shapes=(any_batch,),
            verbose=False,
        )
    except ImportError as error:
        raise MisconfiguredError(f'ONNX needs pip install ".[onnx]". {_ALTERNATIVE}') from error
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:500]
        raise MisconfiguredError(
            f"torch cannot export the model to ONNX ({cause}). Change its code. {_ALTERNATIVE}"
        ) from error
    assert program
    return bytes(program.model_proto.SerializeToString())
