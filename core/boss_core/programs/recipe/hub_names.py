"""Points from a model's name on the Hugging Face hub to the name of its weights in timm."""

import re

_IN_TIMM = {
    r"facebook/dinov2-(small|base|large|giant)": r"vit_\1_patch14_dinov2.lvd142m",
    r"facebook/dinov2-with-registers-(small|base|large)": r"vit_\1_patch14_reg4_dinov2.lvd142m",
    r"facebook/dino-vits(8|16)": r"vit_small_patch\1_224.dino",
    r"facebook/dino-vitb(8|16)": r"vit_base_patch\1_224.dino",
    r"facebook/convnext-(tiny|small|base|large)-224": r"convnext_\1.fb_in1k",
    r"facebook/convnext-(base|large|xlarge)-224-22k": r"convnext_\1.fb_in22k",
    r"facebook/deit-(tiny|small|base)-patch16-224": r"deit_\1_patch16_224.fb_in1k",
    r"google/vit-(base|large)-patch16-224": r"vit_\1_patch16_224.augreg_in21k_ft_in1k",
    r"google/vit-(base|large)-patch16-224-in21k": r"vit_\1_patch16_224.orig_in21k",
    r"google/siglip-base-patch16-224": r"vit_base_patch16_siglip_224.webli",
    r"google/efficientnet-b([0-5])": r"tf_efficientnet_b\1.aa_in1k",
    r"microsoft/resnet-(18|34|50|101|152)": r"resnet\1.a1_in1k",
    r"microsoft/swin-(tiny|small|base)-patch4-window7-224": r"swin_\1_patch4_window7_224.ms_in1k",
    r"openai/clip-vit-(base|large)-patch(14|16|32)": r"vit_\1_patch\2_clip_224.openai",
}
_PREFIXES = r"^(https://)?(huggingface\.co/|hf[-_]hub:)"


def with_advice(name: str) -> str:
    """Return a name that was refused, with the one that would work if that is known."""
    plain = re.sub(_PREFIXES, "", name)
    known = (m.expand(own) for hub, own in _IN_TIMM.items() if (m := re.fullmatch(hub, plain)))
    if found := next(known, None):
        return f"for {name}, write timm/{found}"
    if plain != name and plain.startswith("timm/"):
        return f"for {name}, write {plain}"
    if "/" in plain and not plain.startswith(("timm/", "torchvision/")):
        return f"for {name}, look for the same weights at huggingface.co/timm"
    return f"found {name}"
