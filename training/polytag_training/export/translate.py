"""Translates a PyTorch module into an int8 graph, by running it on a sample step by step.

The network is so written once, in PyTorch, and the sample's values set every scale.
"""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import fx, nn

from polytag_training.errors import DataError
from polytag_training.export.graph import Graph
from polytag_training.export.quantise import Scale, activation_scale
from polytag_training.network.layers import Dense, Tensors, Translatable, neighbourhoods
from polytag_training.network.recurrence import Recurrence

_SIMPLE_OPERATORS = {operator.add: "Add", operator.mul: "Mul", "relu": "Relu"}


def translate_encoder(encoder: nn.Module, sample: Tensors) -> tuple[bytes, dict[str, Scale]]:
    """The graph, which gives its outputs as bytes, and the scale of each."""
    translator = Translator(encoder, {})
    graph, scales = translator.target, {}
    for name, (value, example) in translator.translate(sample).items():
        stored, scales[name] = graph.quantise(value, activation_scale(example))
        graph.output(name, stored, scales[name].quantise(example))
    return graph.serialise(), scales


def translate_head(
    head: nn.Module,
    sample: Tensors,
    scales: Mapping[str, Scale],
    gives_probabilities: Callable[[str], bool],
) -> bytes:
    translator = Translator(head, scales)
    graph = translator.target
    for name, (value, example) in translator.translate(sample).items():
        graph.output(
            name, graph.node("Softmax", value) if gives_probabilities(name) else value, example
        )
    return graph.serialise()


class _Tracer(fx.Tracer):
    def is_leaf_module(self, module: nn.Module, name: str) -> bool:
        if isinstance(module, Recurrence):
            raise DataError("A recurrent role head is for teachers, and cannot be exported.")
        return isinstance(module, Dense | Translatable) or super().is_leaf_module(module, name)


class Translator(fx.Interpreter):
    """`scales` names the inputs that arrive as bytes."""

    def __init__(self, module: nn.Module, scales: Mapping[str, Scale]) -> None:
        super().__init__(module, garbage_collect_values=False, graph=_Tracer().trace(module))
        self.target = Graph()
        self._scales = scales
        self._names: dict[fx.Node, str] = {}
        self._inputs: dict[str, str] = {}

    @torch.no_grad()
    def translate(self, inputs: Tensors) -> dict[str, tuple[str, np.ndarray]]:
        """Build `target`, and return each output's value in it with the sample's result."""
        self.run(inputs)
        outputs: Any = self.graph.output_node().args[0]
        return {name: (self._names[node], self._value(node)) for name, node in outputs.items()}

    def run_node(self, node: fx.Node) -> Any:
        self.env[node] = result = super().run_node(node)
        if node.op == "call_module" and isinstance(
            layer := self.fetch_attr(str(node.target)), Translatable
        ):
            values: Any = fx.map_arg(node.args, self._names.__getitem__)
            self._names[node] = layer.translate(self.target, str(node.target), *values)
        elif node.op == "call_module":
            self._names[node] = self._layer(str(node.target), *node.all_input_nodes)
        elif node.op in ("call_function", "call_method"):
            self._names[node] = self._operation(node)
        return result

    def _value(self, node: fx.Node) -> np.ndarray:
        return np.asarray(self.env[node].numpy())

    def _operation(self, node: fx.Node) -> str:
        graph = self.target
        arguments: Any = fx.map_arg(node.args, lambda each: self._names.get(each, ""))
        match node.target, arguments:
            case operator.getitem, (_, name):
                if name not in self._inputs:
                    self._inputs[name] = graph.input(
                        name, self._value(node), self._scales.get(name)
                    )
                return self._inputs[name]
            case "index_select", (value, 0, rows):
                return graph.gather(value, rows)
            case "select", (value, axis, index):
                return graph.node("Gather", value, graph.constant(index), axis=axis)
            case "type_as", (value, _):
                return str(value)
            case torch.cat, (values, axis):
                return graph.node("Concat", *values, axis=axis)
            case "sum", (value, axis):
                return graph.node("ReduceSum", value, graph.constant([axis]), keepdims=0)
            case target, _:
                return graph.node(_SIMPLE_OPERATORS[target], *arguments)

    def _layer(self, path: str, source: fx.Node, extra: fx.Node | None = None) -> str:
        graph, layer, value = self.target, self.module.get_submodule(path), self._names[source]
        if isinstance(layer, nn.Embedding):
            return graph.table(path, layer.weight.numpy(force=True), value)
        if isinstance(layer, Dense):
            sample = self._value(source)
            stored, scale = graph.quantise(value, activation_scale(sample))
            if extra:
                stored = graph.neighbourhoods(stored, scale, sample.shape[1], self._names[extra])
                sample = neighbourhoods(self.env[source], self.env[extra]).numpy()
            weights, bias = layer.weight.numpy(force=True).T, layer.bias.numpy(force=True)
            return graph.dense(path, stored, scale, weights, bias, sample)
        assert isinstance(layer, nn.Dropout | nn.Identity), layer
        return value
