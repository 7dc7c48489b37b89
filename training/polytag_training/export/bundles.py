"""Writes a network as a bundle, and reads one back."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from random import Random

import msgspec
import torch
from msgspec.structs import replace

from polytag.bundle.loader import Bundle
from polytag.bundle.manifest import MANIFEST, Manifest
from polytag.indexes import Inputs
from polytag.pipeline.run import Pipeline
from polytag_training.data.augment import Augmentation, augment
from polytag_training.data.batches import Batch, Batcher
from polytag_training.data.examples import Passage
from polytag_training.errors import DataError
from polytag_training.export.graph import read_weights
from polytag_training.export.migrate import migrate_settings, migrate_weight_name
from polytag_training.export.quantise import Scale
from polytag_training.export.translate import translate_encoder
from polytag_training.files import atomic
from polytag_training.network.layers import TensorInputs
from polytag_training.network.live import describe
from polytag_training.network.network import Network
from polytag_training.network.settings import NetworkSettings
from polytag_training.scoring.evaluate import evaluate
from polytag_training.scoring.metrics import fit_calibration

_SAMPLE_WORDS = 12_000
_CPU = torch.device("cpu")


class _Training(msgspec.Struct):
    network: NetworkSettings
    scales: dict[str, Scale]  # of the bytes that the encoder gives


@torch.no_grad()
def export_bundle(
    network: Network,
    folder: Path,
    *,
    name: str,
    sample: Sequence[Passage],
    held_out: Sequence[Passage],
    base: Bundle | None = None,
    only_add: bool = False,
) -> None:
    """Write a new bundle, with int8 scales from `sample` and scores calibrated on `held_out`.

    A head with too few spans in `held_out` keeps its calibration from `base`. With `only_add`,
    all of `base`'s files stay as they are, and only new heads are exported.
    """
    refuse_existing(folder)
    settings = network.settings
    if settings.transformer:
        raise DataError("Only a network with one shared convolutional encoder can be exported.")
    network.to(_CPU).eval()
    manifest = describe(network, name)
    batch = _sample(network, sample)
    if base and only_add:
        files = {name: base.read_checked(name) for name in base.manifest.files}
        manifest.heads |= base.manifest.heads
        scales = _training_of(base).scales
    else:
        encoder, scales = translate_encoder(network.encoder, TensorInputs(batch.inputs, _CPU))
        files = network.lexicon.files() | {"encoder.onnx": encoder}
    stored = scales["states"].quantise(network.encode(batch.inputs).numpy())
    sentences = Inputs(batch.sentence_rows, states=scales["states"].restore(stored))
    new_heads = [head for head in manifest.heads if f"{head}.onnx" not in files]
    for head in new_heads:
        files[f"{head}.onnx"] = network.tasks[head].export(network.tape(), sentences, scales)
    manifest.training = msgspec.to_builtins(_Training(replace(settings, labels={}), scales))
    manifest.files = {name: sha256(content).hexdigest() for name, content in sorted(files.items())}

    with atomic(folder) as partial:
        _write(partial, manifest, files)
        tallies = evaluate(Pipeline(Bundle(partial)), held_out)
        for head in new_heads:
            scores = network.tasks[head].calibrated_by()
            curve = fit_calibration([each for score in scores for each in tallies[score].outcomes])
            earlier = base.manifest.heads.get(head) if base else None
            manifest.heads[head].calibration = curve or (earlier.calibration if earlier else [])
        _write(partial, manifest, {})


def load_network(bundle: Bundle) -> Network:
    """The network that a bundle was exported from, as nearly as its int8 weights tell."""
    settings = _training_of(bundle).network
    network = Network(replace(settings, labels=bundle.manifest.labels), bundle.lexicon)
    modules = {"encoder": network.encoder} | {name: network.head(name) for name in settings.heads}
    for name, module in modules.items():
        stored = read_weights(bundle.read_checked(f"{name}.onnx"))
        weights = {migrate_weight_name(key): values for key, values in stored.items()}
        module.load_state_dict({key: torch.tensor(weights[key]) for key in module.state_dict()})
    return network.eval()


def refuse_existing(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise DataError(f"{folder} already exists; name a new folder for the bundle.")


def _training_of(bundle: Bundle) -> _Training:
    stored = bundle.manifest.training
    scales = msgspec.convert(stored["scales"], dict[str, Scale])
    return _Training(migrate_settings(stored["network"]), scales)


def _sample(network: Network, passages: Sequence[Passage]) -> Batch:
    random = Random(0)
    shuffled = random.sample(list(passages), len(passages))
    varied = (part for passage in shuffled for part in augment(passage, Augmentation(), random))
    batcher = Batcher(network.lexicon.featurizer, _SAMPLE_WORDS)
    return batcher.pack(batcher.group(varied)[0])


def _write(folder: Path, manifest: Manifest, files: Mapping[str, bytes]) -> None:
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1))
