"""A bundle's manifest, and what the pipeline needs of any model."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol

import msgspec
import numpy as np

from polytag.bundle.lexicon import Lexicon
from polytag.errors import BundleError
from polytag.indexes import Inputs
from polytag.text.features import FeatureSettings

# Each version only adds to the one before: 2 the argument head, and 3 the parser and `reads`.
FORMAT_VERSION = 3
MANIFEST = "manifest.json"
YES = 1  # the class that follows "no", in the sentence and predicate heads


class Head(msgspec.Struct, omit_defaults=True):
    kind: str  # decides how the head is trained and decoded: "tags", "spans", "roles" and so on
    labels: dict[str, list[str]] = {}  # the classes of each output
    # The points (confidence, share right) of its calibration curve, measured on held-out text.
    calibration: list[tuple[float, float]] = []
    reads: tuple[str, ...] = ()  # tasks whose results it takes as inputs, beside the usual ones


class Manifest(msgspec.Struct):
    format_version: int
    name: str
    features: FeatureSettings
    radius: int  # how many tokens away the encoder and the sentence head can see
    heads: dict[str, Head]  # the network of each is in NAME.onnx
    files: dict[str, str] = {}  # the SHA-256 of every other file
    training: dict[str, Any] = {}  # what `polytag-train` needs to rebuild the network

    @property
    def labels(self) -> dict[str, list[str]]:
        """The classes of every head's outputs, by layer."""
        return {layer: each for head in self.heads.values() for layer, each in head.labels.items()}


Run = Callable[[str, Inputs], Mapping[str, Any]]  # runs a network by name, as `Model.run` does


class Model(Protocol):
    """What the pipeline runs: a bundle, or a network that is being trained."""

    manifest: Manifest
    lexicon: Lexicon

    def run(self, network: str, inputs: Inputs) -> Mapping[str, np.ndarray]: ...


def parse_manifest(content: bytes, path: Path) -> Manifest:
    try:
        version = msgspec.json.decode(content, type=dict).get("format_version")
        if version not in range(1, FORMAT_VERSION + 1):
            raise BundleError(
                f"{path} has format version {version}, and this polytag reads up to"
                f" {FORMAT_VERSION}. Upgrade polytag."
            )
        return msgspec.json.decode(content, type=Manifest)
    except msgspec.DecodeError as error:
        raise BundleError(f"{path} is corrupt: {error}. Copy the bundle again.") from error
