"""VGG with batch norm and a single linear layer, as the BOSS authors train it."""

from torch import nn

from boss_trainer.models.layers import Shape, conv_block, halve, he_initialized, named, pooled_to

_STAGES = {
    11: [[64], [128], [256] * 2, [512] * 2, [512] * 2],
    16: [[64] * 2, [128] * 2, [256] * 3, [512] * 3, [512] * 3],
}


def vgg(shape: Shape, classes: int, depth: int) -> nn.Module:
    channels = shape[-1]
    stages = {}
    for number, widths in enumerate(_STAGES[depth], 1):
        inputs, channels = [channels, *widths[:-1]], widths[-1]
        blocks = (conv_block(*pair, bias=True) for pair in zip(inputs, widths, strict=True))
        stages[f"stage{number}"] = nn.Sequential(*blocks, halve())
    head = nn.Linear(channels, classes)
    nn.init.normal_(head.weight, std=0.01)
    nn.init.zeros_(head.bias)
    return he_initialized(named(**stages, pool=pooled_to(1, 1), head=head))
