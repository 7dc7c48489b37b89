"""Runs a transformer's matrix products in int8 on ONNX Runtime, for speed on a CPU."""

from collections.abc import Callable

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from polytag.bundle import session_options
from polytag_training.export.graph import Graph
from polytag_training.export.quantise import span_scale

_SAMPLE_ROWS = 4000


class Int8Linear(nn.Module):
    """A transformer has a few huge channels, and a few huge tokens, which would swamp one scale.

    So each channel is scaled down and its weights up (Xiao et al., 2023), and each row is then
    divided by its own peak.
    """

    def __init__(self, linear: nn.Linear, sample: np.ndarray) -> None:
        super().__init__()
        weights, bias = linear.weight.numpy(force=True).T, linear.bias.numpy(force=True)
        shrink = np.sqrt(np.abs(weights).max(1) / (np.abs(sample).max(0) + 1e-3))
        graph = Graph()
        rows = graph.node("Mul", graph.input("rows", sample), graph.constant(shrink))
        peaks = graph.node("ReduceMax", graph.node("Abs", rows), graph.constant([1]))
        stored, scale = graph.quantise(graph.node("Div", rows, peaks), span_scale(-1, 1))
        product = graph.dense(
            "", stored, scale, weights / shrink[:, None], 0 * bias, sample * shrink
        )
        result = graph.node("Add", graph.node("Mul", product, peaks), graph.constant(bias))
        graph.output("result", result, bias[None])
        self._session = onnxruntime.InferenceSession(graph.serialise(), session_options())

    def forward(self, rows: Tensor) -> Tensor:
        [result] = self._session.run(None, {"rows": rows.flatten(0, -2).numpy()})
        return torch.from_numpy(result).unflatten(0, rows.shape[:-1])


def quantise_in_place(encoder: nn.Module, run_sample: Callable[[], object]) -> None:
    """Swap each linear layer for an int8 one, fitted to what it sees while `run_sample` runs."""
    layers = {name: each for name, each in encoder.named_modules() if isinstance(each, nn.Linear)}
    seen: dict[nn.Module, list[Tensor]] = {layer: [] for layer in layers.values()}
    for layer in layers.values():
        layer.register_forward_pre_hook(lambda own, rows: seen[own].append(rows[0].flatten(0, -2)))
    run_sample()
    for name, layer in layers.items():
        sample = torch.cat(seen.pop(layer))[:_SAMPLE_ROWS].numpy()
        encoder.set_submodule(name, Int8Linear(layer, sample))
