"""Which calls CUDA refuses, and which make the host wait for it."""

import torch
from torch.utils import _pytree as pytree

aten = torch.ops.aten

_COPIES = {aten.copy_, aten._to_copy}
_INDEXED = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
_FUSED_OPTIMIZERS = {aten._fused_sgd_, aten._fused_adam_, aten._fused_adamw_}
# Like the pointwise operations, these read a CPU tensor without dimensions as a number.
_TAKE_NUMBERS = {aten.fill_, aten.masked_fill_, aten._foreach_add_, *_FUSED_OPTIMIZERS}
# The host needs values from the device, for the answer or for its shape.
_READ_BACK = {
    aten._local_scalar_dense,
    aten._unique2,
    aten.bincount,
    aten.equal,
    aten.masked_select,
    aten.nonzero,
    aten.unique_consecutive,
    aten.unique_dim,
}


def tensors_in(tree):
    return [leaf for leaf in pytree.tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


def is_pinned(tensor):
    return tensor.is_cpu and hasattr(tensor.untyped_storage(), "pretends_to_be_pinned")


def pinned_copy(tensor):
    if tensor.is_cuda:
        raise RuntimeError("cannot pin a CUDA tensor: only dense CPU tensors can be pinned")
    copy = tensor.clone()
    copy.untyped_storage().pretends_to_be_pinned = True
    return copy


class Call:
    def __init__(self, operation, args, kwargs):
        self._operation, self._family = operation, operation.overloadpacket
        self._args, self._kwargs = args, kwargs
        self._tensors = tensors_in((args, kwargs))
        takes_from_gpu = any(tensor.is_cuda for tensor in self._tensors)
        if self._family is aten.copy_:
            self.ends_on_gpu = args[0].is_cuda
        elif device := kwargs.get("device"):
            self.ends_on_gpu = device.type == "cuda"
        else:
            self.ends_on_gpu = takes_from_gpu
        self.uses_gpu = takes_from_gpu or self.ends_on_gpu

    def refuse_what_cuda_would(self):
        if not all(tensor.is_cuda or self._may_be_on_host(tensor) for tensor in self._tensors):
            raise RuntimeError(
                f"Expected all tensors to be on the same device, but {self._operation} found "
                "cuda:0 and cpu"
            )
        if self._family in _FUSED_OPTIMIZERS:
            for companions in zip(*filter(None, self._args[:4]), strict=True):
                if len(set(map(_layout, companions))) > 1:
                    raise RuntimeError(f"{self._operation} needs the same dtype and layout")

    @property
    def makes_host_wait(self):
        if self._family in _COPIES:
            return self._copy_waits()
        if self._family in _INDEXED:
            return any(index.is_cpu or index.dtype == torch.bool for index in self._indices())
        return self._family in _READ_BACK

    def _may_be_on_host(self, tensor):
        if self._family in _COPIES or self._kwargs.get("device"):  # as in zeros_like
            return True
        if tensor is self._args[0] and self._operation._schema.is_mutable:
            return False
        if self._family in _INDEXED:
            is_index = any(tensor is index for index in self._indices())
            return self._args[0].is_cuda and (is_index or tensor.ndim == 0)
        takes_numbers = (
            torch.Tag.pointwise in self._operation.tags or self._family in _TAKE_NUMBERS
        )
        return takes_numbers and tensor.ndim == 0

    def _copy_waits(self):
        """Whether a copy blocks the host. Only an upload from pinned memory is safely queued."""
        if self._family is aten.copy_:
            _, source, *non_blocking = self._args
        else:
            source, non_blocking = self._args[0], [self._kwargs.get("non_blocking")]
        if not isinstance(source, torch.Tensor) or source.is_cuda == self.ends_on_gpu:
            return False
        return not (any(non_blocking) and is_pinned(source))

    def _indices(self):
        return tensors_in(self._args[1])


def _layout(tensor):
    sides = zip(tensor.shape, tensor.stride(), strict=True)
    return tensor.dtype, tuple(stride for length, stride in sides if length > 1)
