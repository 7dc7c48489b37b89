"""Runs a transformer's matrix products in int8 on oneDNN, for speed on an x86 processor."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from polytag_training.export.quantise import LARGEST_WEIGHT
from polytag_training.network.devices import best_device, has_bfloat16

_ZERO = 128  # oneDNN is quick only with unsigned inputs


def has_int8() -> bool:
    return best_device().type == "cpu" and torch.cpu._is_avx2_supported()


class Int8Linear(nn.Module):
    """A transformer has a few huge channels, and a few huge tokens, which would swamp one scale.

    So each channel is scaled down and its weights up (Xiao et al., 2023), and each row is then
    divided by its own peak. `peaks` has the largest value seen in each channel.
    """

    def __init__(self, linear: nn.Linear, peaks: Tensor) -> None:
        super().__init__()
        self._type = torch.bfloat16 if has_bfloat16(peaks.device) else torch.float32
        weights = linear.weight.detach()
        self._shrink = (weights.abs().amax(0) / (peaks + 1e-3)).sqrt().to(self._type)
        weights = weights / self._shrink
        largest = 127 if torch.cpu._is_vnni_supported() else LARGEST_WEIGHT
        steps = weights.abs().amax(1) / largest
        rounded = (weights / steps[:, None]).round().to(torch.int8)
        packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self._weights = packed, steps, torch.zeros(len(steps), dtype=torch.long)
        self._bias = linear.bias.detach().to(self._type)

    def forward(self, rows: Tensor) -> Tensor:
        rows = rows.to(self._type) * self._shrink
        steps = rows.abs().amax(-1, keepdim=True) / (_ZERO - 2)
        signed = rows.mul_(1 / steps).round_().to(torch.int8)
        stored = signed.view(torch.uint8).add_(_ZERO)  # which wraps around
        product = torch.ops.onednn.qlinear_pointwise(
            stored, 1.0, _ZERO, *self._weights, None, 1.0, 0, self._type, "none", [], ""
        )
        return torch.addcmul(self._bias, product, steps, out=product)


class _Attention(nn.Module):
    """As spaCy's, but it takes bfloat16."""

    def forward(self, keys: Tensor, queries: Tensor, values: Tensor, mask: Any) -> Tensor:
        scores = (queries @ keys.mT).float().mul_(keys.shape[-1] ** -0.5)
        return scores.add_(mask.logit_mask[:, None, None]).softmax(-1).type_as(values) @ values


def quantise_in_place(encoder: nn.Module, run_sample: Callable[[], object]) -> None:
    """Swap each linear layer for an int8 one, fitted to what it sees while `run_sample` runs."""
    layers = {name: each for name, each in encoder.named_modules() if isinstance(each, nn.Linear)}
    peaks: dict[nn.Module, list[Tensor]] = {layer: [] for layer in layers.values()}
    for layer in layers.values():
        layer.register_forward_pre_hook(
            lambda own, rows: peaks[own].append(rows[0].flatten(0, -2).abs().amax(0))
        )
    run_sample()
    for name, layer in layers.items():
        encoder.set_submodule(name, Int8Linear(layer, torch.stack(peaks[layer]).amax(0)))
    for name, _ in list(encoder.named_modules()):
        if name.endswith("mha.attention"):
            encoder.set_submodule(name, _Attention())
