"""A small builder for ONNX graphs, with the int8 layers that bundles use."""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from polytag_training.export.quantise import Scale, quantise_weights, span_scale

_OPSETS = {"": 18, "com.microsoft": 1}
_IR_VERSION = 9


class Graph:
    """Values are named by strings. A layer's weights are stored under its PyTorch path."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []
        self._bytes_of: dict[str, tuple[str, Scale]] = {}  # values that exist in quantised form
        self._before_relu: dict[str, str] = {}

    def input(self, name: str, example: np.ndarray, scale: Scale | None = None) -> str:
        """With a scale, the input arrives as bytes and is restored only if something needs it."""
        self._inputs.append(_describe(name, scale.quantise(example) if scale else example))
        return self.restore(name, scale) if scale else name

    def output(self, name: str, value: str, example: np.ndarray) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(_describe(name, example))

    def constant(self, value: Any, name: str = "") -> str:
        name = name or f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        if operator == "Relu":
            self._before_relu[name] = inputs[0]
        return name

    def quantise(self, value: str, scale: Scale) -> tuple[str, Scale]:
        """The value as bytes: as it already exists, or else by the given scale."""
        if value not in self._bytes_of:
            # Bytes that start at zero clip what is negative anyway.
            source = self._before_relu.get(value, value) if scale.zero == 0 else value
            self._bytes_of[value] = self.node("QuantizeLinear", source, *self._pair(scale)), scale
        return self._bytes_of[value]

    def restore(self, stored: str, scale: Scale, path: str = "") -> str:
        value = self.node("DequantizeLinear", stored, *self._pair(scale, path))
        self._bytes_of[value] = stored, scale
        return value

    def gather(self, value: str, rows: str) -> str:
        if value in self._bytes_of:
            stored, scale = self._bytes_of[value]
            return self.restore(self.node("Gather", stored, rows), scale)
        return self.node("Gather", value, rows)

    def table(self, path: str, weights: np.ndarray, rows: str) -> str:
        if weights.size < 20_000:  # small enough to keep whole, which saves restoring each row
            return self.node("Gather", self.constant(weights, f"{path}.weight"), rows)
        scale = span_scale(float(weights.min()), float(weights.max()))
        stored = self.node("Gather", self.constant(scale.quantise(weights), f"{path}.weight"), rows)
        return self.restore(stored, scale, path)

    def neighbourhoods(self, stored: str, scale: Scale, width: int, neighbours: str) -> str:
        """Each row beside its neighbours, with a row of zeros for those past a boundary."""
        zeros = self.constant(np.full((1, width), scale.zero, np.uint8))
        windows = self.node("Gather", self.node("Concat", stored, zeros, axis=0), neighbours)
        return self.node("Flatten", windows, axis=1)

    def dense(
        self,
        path: str,
        stored: str,
        scale: Scale,
        weights: np.ndarray,
        bias: np.ndarray,
        sample: np.ndarray,
    ) -> str:
        """An exact integer product, so that a row's result is the same in any batch."""
        rounded, steps = quantise_weights(weights, sample)
        step, zero = self._pair(scale)
        return self.node(
            "MatMulIntegerToFloat",
            stored,
            self.constant(rounded, f"{path}.weight"),
            step,
            self.constant(steps, f"{path}.step"),
            zero,
            "",
            self.constant(bias, f"{path}.bias"),
            domain="com.microsoft",
        )

    def serialise(self) -> bytes:
        """The model, less whatever no output depends on."""
        needed = {output.name for output in self._outputs}
        nodes = []
        for node in reversed(self._nodes):
            if node.output[0] in needed:
                nodes.append(node)
                needed.update(node.input)
        inputs = [each for each in self._inputs if each.name in needed]
        constants = [each for each in self._constants if each.name in needed]
        graph = helper.make_graph(nodes[::-1], "polytag", inputs, self._outputs, constants)
        opsets = [helper.make_opsetid(*opset) for opset in _OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        return bytes(model.SerializeToString())

    def _pair(self, scale: Scale, path: str = "") -> tuple[str, str]:
        step = self.constant(np.float32(scale.step), path and f"{path}.step")
        return step, self.constant(np.uint8(scale.zero), path and f"{path}.zero")


def read_weights(content: bytes) -> dict[str, np.ndarray]:
    """A graph's layers as float32 weights, in PyTorch's names and shapes."""
    initializers = onnx.load_from_string(content).graph.initializer
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in initializers}
    weights = {}
    for name, values in stored.items():
        path, _, part = name.rpartition(".")
        if part == "weight" and values.dtype == np.int8:
            weights[name] = (values * stored[f"{path}.step"]).T
        elif part == "weight" and values.dtype == np.uint8:
            scale = Scale(float(stored[f"{path}.step"]), int(stored[f"{path}.zero"]))
            weights[name] = scale.restore(values)
        elif part in ("weight", "bias"):
            weights[name] = values
    return weights


def _describe(name: str, example: np.ndarray) -> onnx.ValueInfoProto:
    element = helper.np_dtype_to_tensor_dtype(example.dtype)
    return helper.make_tensor_value_info(name, element, [None, *example.shape[1:]])
