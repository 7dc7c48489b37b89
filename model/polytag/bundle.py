"""A bundle: the folder that holds a model. It is checked as it loads, and holds no pickle."""

from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, Protocol

import msgspec
import numpy as np
import onnxruntime

from polytag.errors import BundleError
from polytag.features import FeatureSettings
from polytag.layout import Inputs
from polytag.lexicon import Lexicon

FORMAT_VERSION = 2  # version 1 is the same, but never has a head of the kind `arguments`
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).with_name("shipped")

Kind = Literal["tags", "spans", "roles", "arguments", "rolesets", "fluency", "similar"]


class Head(msgspec.Struct, omit_defaults=True):
    kind: Kind
    labels: dict[str, list[str]] = {}  # the classes of each output
    # Points (confidence, chance of being right) of a rising curve, measured on held-out text.
    calibration: list[tuple[float, float]] = []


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


class Model(Protocol):
    """What the pipeline runs: a bundle, or a network that is being trained."""

    manifest: Manifest
    lexicon: Lexicon

    def run(self, network: str, inputs: Inputs) -> Mapping[str, np.ndarray]: ...


class Bundle:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        content = self._read(MANIFEST)
        self.manifest = _parse_manifest(content, folder / MANIFEST)
        self.hash = sha256(content).hexdigest()
        try:
            self.lexicon = Lexicon.read(self.read_checked, self.manifest.features)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise BundleError(f"A table in {folder} is malformed: {error}.") from error
        self._sessions = {name: self._open(name) for name in ("encoder", *self.manifest.heads)}

    def run(self, network: str, inputs: Inputs) -> dict[str, np.ndarray]:
        session, input_names, output_names = self._sessions[network]
        outputs = session.run(output_names, {name: inputs[name] for name in input_names})
        return dict(zip(output_names, outputs, strict=True))

    def read_checked(self, name: str) -> bytes:
        content = self._read(name)
        if sha256(content).hexdigest() != self.manifest.files.get(name):
            raise BundleError(
                f"{self.folder / name} does not match its hash in {MANIFEST}: it is corrupt or"
                " from another bundle. Copy or export the bundle again."
            )
        return content

    def _read(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except OSError as error:
            raise BundleError(
                f"Cannot read {self.folder / name} ({error.strerror}). A model is a whole bundle"
                " folder, as `polytag-train` writes it."
            ) from error

    def _open(self, name: str) -> tuple[onnxruntime.InferenceSession, list[str], list[str]]:
        path = self.folder / f"{name}.onnx"
        self.read_checked(path.name)
        try:
            session = onnxruntime.InferenceSession(
                path, session_options(), ["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            raise BundleError(f"ONNX Runtime cannot load {path}: {error}") from error
        sizes = {output.name: output.shape[-1] for output in session.get_outputs()}
        head = self.manifest.heads.get(name)
        for layer, labels in head.labels.items() if head else ():
            if sizes.get(layer) != len(labels):
                raise BundleError(
                    f"{path} has {sizes.get(layer, 'no')} classes for {layer}, but {MANIFEST}"
                    f" lists {len(labels)}. Export the bundle again."
                )
        return session, [each.name for each in session.get_inputs()], list(sizes)


def _parse_manifest(content: bytes, path: Path) -> Manifest:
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


@cache
def session_options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # callers bring their own threads, so there is no pool to spin
    options.enable_mem_pattern = False  # it would keep a plan for every input size ever seen
    options.log_severity_level = 4
    return options
