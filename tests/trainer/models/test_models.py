import pytest
import torch
from torch import nn
from torch.nn import functional

from boss_trainer.models import build_model, default_taps
from boss_trainer.training.distill import activations

NAMES = ["convnet", "alexnet", "vgg11", "vgg16", "resnet20", "resnet56", "cnn13"]
NAMES += ["wrn-10-1", "wrn-16-3", "shake-26-2x4d"]
ODD_WIDTHS = ["shake-26-2x1d", "shake-26-2x3d"]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def parameters_in(name, classes):
    with torch.device("meta"):
        model = build_model(name, (32, 32, 3), classes)
    return sum(tensor.numel() for tensor in model.parameters())


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("alexnet", 2_495_396),
        ("vgg11", 9_277_284),
        ("vgg16", 14_774_436),
        ("resnet20", 278_324),
        ("resnet56", 861_620),
    ],
)
def test_a_model_has_as_many_parameters_as_the_boss_authors_on_cifar100(name, count):
    assert parameters_in(name, 100) == count


def test_cnn13_has_nine_normalised_convolutions_and_averages_a_grid_of_six():
    layers = [(3, 128, 3), *[(128, 128, 3)] * 2, (128, 256, 3), *[(256, 256, 3)] * 2]
    layers += [(256, 512, 3), (512, 256, 1), (256, 128, 1)]
    # Beside its kernel, a channel has a length, a bias, and batch norm's scale and shift.
    convs = sum(width * (inputs * size**2 + 4) for inputs, width, size in layers)
    assert parameters_in("cnn13", 100) == convs + 100 * (128 + 2)
    model = build_model("cnn13", (32, 32, 3), 100)
    assert model.stage3(torch.rand(2, 256, 8, 8)).shape == (2, 128, 6, 6)


@pytest.mark.parametrize("name", NAMES)
def test_default_taps_are_three_stages_and_the_middle_one(name):
    model, images = build_model(name, (32, 32, 3), 7).eval(), torch.rand(1, 3, 32, 32)
    with torch.no_grad():
        maps = activations(model, images, default_taps(name, "attention")).features
    sides = [feature.shape[-1] for feature in maps]
    assert sides[0] > sides[1] > sides[2] > 1
    assert default_taps(name, "fitnets") == default_taps(name, "attention")[1:2]
    assert not name.startswith("vgg") or maps[1].shape[1:] == (256, 8, 8)


@pytest.mark.parametrize(("depth", "k"), [(10, 1), (40, 2), (28, 10), (100, 16)])
def test_a_wide_resnet_has_the_parameters_of_its_layers_and_none_in_its_shortcuts(depth, k):
    convs_in_a_stage = (depth - 4) // 3
    widths = [16] + [width * k for width in (16, 32, 64) for _ in range(convs_in_a_stage)]
    convs = 9 * sum(a * b for a, b in zip([3, *widths], widths, strict=False))
    norms, head = 2 * sum(widths), (64 * k + 1) * 10
    assert parameters_in(f"wrn-{depth}-{k}", 10) == convs + norms + head


@pytest.mark.parametrize("w", [1, 3, 16, 32, 96])
def test_shake_shake_has_the_parameters_of_two_branches_and_its_projections(w):
    count = 9 * 3 * 16 + 2 * 16 + (4 * w + 1) * 10
    for inputs, width in [(16, w), (w, 2 * w), (2 * w, 4 * w)]:
        count += 2 * (9 * inputs * width + 7 * 9 * width**2 + 8 * 2 * width)
        count += (inputs + 2) * width if inputs != width else 0
    assert parameters_in(f"shake-26-2x{w}d", 10) == count


@pytest.mark.parametrize("name", sorted({*NAMES, *ODD_WIDTHS} - {"vgg16", "resnet56"}))
@pytest.mark.parametrize("shape", [(1, 2, 3), (13, 22, 1)], ids=str)
def test_every_model_trains_on_images_of_any_size(name, shape):
    model = build_model(name, shape, 7).to("cpu", memory_format=torch.channels_last)
    logits = model(torch.rand(2, *shape).permute(0, 3, 1, 2))
    logits.sum().backward()
    assert logits.shape == (2, 7)
    assert all(tensor.grad is not None for tensor in model.parameters())


@pytest.mark.parametrize("name", ["wrn-10-2", "shake-26-2x4d"])
def test_under_autocast_features_stay_in_bf16_and_channels_last(name):
    model = build_model(name, (9, 12, 3), 7).to("cpu", memory_format=torch.channels_last)
    features = []
    for module in model.modules():
        module.register_forward_hook(lambda _, __, output: features.append(output))
    with torch.autocast("cpu", torch.bfloat16):
        logits = model(torch.rand(2, 9, 12, 3).permute(0, 3, 1, 2))
    logits.sum().backward()
    assert {feature.dtype for feature in features} == {torch.bfloat16}
    maps = [feature for feature in features if feature.ndim == 4]
    assert all(feature.is_contiguous(memory_format=torch.channels_last) for feature in maps)
    assert all(tensor.grad.isfinite().all() for tensor in model.parameters())


@pytest.mark.parametrize("name", ["wrn-10-2", "shake-26-2x4d"])
def test_a_model_reads_no_value_back_from_the_device(name):
    model = build_model(name, (9, 12, 3), 7).to("meta", memory_format=torch.channels_last)
    model(torch.empty(2, 3, 9, 12, device="meta")).sum().backward()
    assert all(tensor.grad.is_meta for tensor in model.parameters())


@pytest.mark.parametrize("name", ["wrn-10-2", "shake-26-2x32d"])
def test_first_weights_are_scaled_by_each_layers_outputs(name):
    model = build_model(name, (32, 32, 3), 25)
    assert model.head.weight.abs().max().item() == pytest.approx(1 / 5, rel=0.01)
    assert not model.head.bias.any()
    for conv in (module for module in model.modules() if isinstance(module, nn.Conv2d)):
        fan_out = conv.weight[:, 0].numel()
        assert conv.weight.std().item() == pytest.approx((2 / fan_out) ** 0.5, rel=0.15)


def test_a_wide_resnet_has_shortcuts_around_each_block_each_stage_and_all_stages():
    model = build_model("wrn-16-2", (8, 8, 3), 5).double()
    images = torch.randn(4, 3, 8, 8).double()
    kernels = (module.weight for module in model.modules() if isinstance(module, nn.Conv2d))

    def conv(x, stride=1):
        return functional.conv2d(x, next(kernels), stride=stride, padding=1)

    def activated(x):
        return functional.batch_norm(x, None, None, training=True).relu()

    def plus(x, earlier):
        pooled = functional.adaptive_avg_pool2d(earlier, x.shape[2:])
        zeros = torch.zeros_like(x[:, : (x.shape[1] - earlier.shape[1]) // 2])
        return x + torch.cat([zeros, pooled, zeros], 1)

    x = stem = conv(images)
    for stride in (1, 2, 2):
        start = x
        x = plus(conv(activated(conv(activated(x), stride))), activated(x) if x is stem else x)
        x = x + conv(activated(conv(activated(x))))
        x = plus(x, start)
    expected = model.head(activated(plus(x, stem)).mean((2, 3)))
    torch.testing.assert_close(model(images), expected)


def shake_shares(*, training, count=4000):
    """The left branch's share of each image's output and of its gradient."""
    block = build_model("shake-26-2x2d", (2, 2, 3), 5).stage1[1].train(training)
    left = torch.ones(count, 2, 2, 2, requires_grad=True)
    right = torch.zeros(count, 2, 2, 2, requires_grad=True)
    block.left.register_forward_hook(lambda *_: left)
    block.right.register_forward_hook(lambda *_: right)
    output = block(torch.zeros(count, 2, 2, 2))
    output.sum().backward()
    torch.testing.assert_close(left.grad + right.grad, torch.ones_like(left))
    return output.detach().flatten(1), left.grad.flatten(1)


def test_shake_shake_draws_for_each_image_and_again_for_the_gradient():
    forward, backward = shake_shares(training=True)
    for shares in (forward, backward):
        assert torch.equal(shares, shares[:, :1].expand_as(shares))
        # For t up to a half, u / (u + v) is below t with probability t / (2 - 2t).
        below = [(shares < t).float().mean().item() for t in (0.25, 0.5, 0.75)]
        assert below == pytest.approx([1 / 6, 1 / 2, 5 / 6], abs=0.03)
    assert torch.stack([forward[:, 0], backward[:, 0]]).corrcoef()[0, 1].abs() < 0.06


def test_in_evaluation_shake_shake_takes_half_of_each_branch():
    forward, _ = shake_shares(training=False, count=4)
    assert (forward == 0.5).all()


def test_half_of_a_shake_shake_projection_sees_the_image_shifted_by_a_pixel():
    projection = build_model("shake-26-2x1d", (3, 3, 3), 5).stage2[0].shortcut.eval()
    for conv in projection.convs:
        nn.init.ones_(conv.weight)
    halves = projection(torch.arange(1.0, 10).view(1, 1, 3, 3))[0]
    assert halves.round().tolist() == [[[1, 3], [7, 9]], [[5, 0], [0, 0]]]


@pytest.mark.parametrize("side", [20, 28, 32])
def test_convnet_takes_other_sizes_than_it_was_built_for(side):
    assert build_model("convnet", (28, 28, 3), 10)(torch.randn(2, 3, side, side)).shape == (2, 10)
