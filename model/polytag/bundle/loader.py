"""Opens a bundle on ONNX Runtime. It is checked against its hashes, and holds no pickle."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import file_digest, sha256
from io import BufferedReader
from pathlib import Path

import msgspec
import numpy as np
import onnxruntime

from polytag.bundle.lexicon import Lexicon
from polytag.bundle.manifest import MANIFEST, parse_manifest
from polytag.errors import BundleError
from polytag.indexes import Inputs

# The variable that `polytag` sets comes too late if the caller imported ONNX Runtime first.
onnxruntime.disable_telemetry_events()

SHIPPED = Path(__file__).parents[1] / "shipped"


class Bundle:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with self._file(MANIFEST) as file:
            content = file.read()
        self.manifest = parse_manifest(content, folder / MANIFEST)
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
        with self._file(name) as file:
            content = file.read()
        self._check(name, sha256(content).hexdigest())
        return content

    def _check(self, name: str, digest: str) -> None:
        if digest != self.manifest.files.get(name):
            raise BundleError(
                f"{self.folder / name} does not match its hash in {MANIFEST}: it is corrupt or"
                " from another bundle. Copy or export the bundle again."
            )

    @contextmanager
    def _file(self, name: str) -> Iterator[BufferedReader]:
        try:
            with (self.folder / name).open("rb") as file:
                yield file
        except OSError as error:
            raise BundleError(
                f"Cannot read {self.folder / name} ({error.strerror}). A model is a whole bundle"
                " folder, as `polytag-train` writes it."
            ) from error

    def _open(self, name: str) -> tuple[onnxruntime.InferenceSession, list[str], list[str]]:
        path = self.folder / f"{name}.onnx"
        with self._file(path.name) as file:
            self._check(path.name, file_digest(file, sha256).hexdigest())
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


@cache
def session_options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # callers bring their own threads, so there is no pool to spin
    options.enable_mem_pattern = False  # it would keep a plan for every input size ever seen
    options.log_severity_level = 4
    return options
