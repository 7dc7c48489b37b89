"""Writes a network as a bundle, and reads one back."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from random import Random

import msgspec
import numpy as np
import torch
from msgspec.structs import replace

from polytag.arguments import ARGUMENT_HEAD, PAIR_STATES, RoleTags
from polytag.bundle import MANIFEST, Bundle, Manifest
from polytag.layout import Inputs, pair_inputs
from polytag.pipeline import Pipeline
from polytag.rolesets import candidate_inputs
from polytag_training.augment import Augmentation, augment
from polytag_training.batches import Batch, Batcher
from polytag_training.errors import DataError
from polytag_training.examples import Passage
from polytag_training.export.graph import read_weights
from polytag_training.export.quantise import Scale, activation_scale
from polytag_training.export.similar import similar_graph
from polytag_training.export.translate import Translator
from polytag_training.files import atomic
from polytag_training.live import describe
from polytag_training.network.layers import TensorInputs
from polytag_training.network.network import Network
from polytag_training.network.settings import NetworkSettings
from polytag_training.scoring.evaluate import evaluate
from polytag_training.scoring.metrics import fit_calibration

_SAMPLE_WORDS = 12_000
_CPU = torch.device("cpu")


class _Training(msgspec.Struct):
    network: NetworkSettings
    scales: dict[str, Scale]  # of the bytes that the encoder gives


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
    if settings.transformer or settings.sharing != "convolutions":
        raise DataError("Only a network with one shared convolutional encoder can be exported.")
    network.to(_CPU).eval()
    manifest = describe(network, name)
    batch = _sample(network, sample)
    if base and only_add:
        files = {name: base.read_checked(name) for name in base.manifest.files}
        manifest.heads |= base.manifest.heads
        scales = _training_of(base).scales
    else:
        encoder, scales = _encoder_graph(network, batch)
        files = network.lexicon.files() | {"encoder.onnx": encoder}
    with torch.no_grad():
        stored = scales["states"].quantise(network.encode(batch.inputs).numpy())
    states = torch.from_numpy(scales["states"].restore(stored))
    new_heads = [head for head in manifest.heads if f"{head}.onnx" not in files]
    for head in new_heads:
        files[f"{head}.onnx"] = _head_graph(network, head, batch, states, scales)
    served = replace(settings, heads={h: settings.heads[h] for h in manifest.heads}, labels={})
    manifest.training = msgspec.to_builtins(_Training(served, scales))
    manifest.files = {name: sha256(content).hexdigest() for name, content in sorted(files.items())}

    with atomic(folder) as partial:
        _write(partial, manifest, files)
        tallies = evaluate(Pipeline(Bundle(partial)), held_out)
        for head in new_heads:
            if manifest.heads[head].kind in ("spans", "roles"):
                tally = tallies[head]
                tally.outcomes += tallies["names"].outcomes if head == "ner" else []
                earlier = base.manifest.heads.get(head) if base else None
                curve = fit_calibration(tally) or (earlier.calibration if earlier else [])
                manifest.heads[head].calibration = curve
        _write(partial, manifest, {})


def load_network(bundle: Bundle) -> Network:
    """The network that a bundle was exported from, as nearly as its int8 weights tell."""
    settings = _training_of(bundle).network
    network = Network(replace(settings, labels=bundle.manifest.labels), bundle.lexicon)
    modules = {"encoder": network.encoder} | {name: network.head(name) for name in settings.heads}
    for name, module in modules.items():
        weights = read_weights(bundle.read_checked(f"{name}.onnx"))
        module.load_state_dict({key: torch.tensor(weights[key]) for key in module.state_dict()})
    return network.eval()


def refuse_existing(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise DataError(f"{folder} already exists; name a new folder for the bundle.")


def _training_of(bundle: Bundle) -> _Training:
    """Some bundles name `frozen_layers`, a teacher's setting that never shaped their networks."""
    training = bundle.manifest.training
    network = {key: value for key, value in training["network"].items() if key != "frozen_layers"}
    return msgspec.convert(training | {"network": network}, _Training)


def _sample(network: Network, passages: Sequence[Passage]) -> Batch:
    random = Random(0)
    shuffled = random.sample(list(passages), len(passages))
    varied = (part for passage in shuffled for part in augment(passage, Augmentation(), random))
    batcher = Batcher(network.lexicon.featurizer, _SAMPLE_WORDS)
    return batcher.pack(batcher.group(varied)[0])


def _encoder_graph(network: Network, batch: Batch) -> tuple[bytes, dict[str, Scale]]:
    translator = Translator(network.encoder, {})
    graph, scales = translator.target, {}
    for name, (value, example) in translator.translate(TensorInputs(batch.inputs, _CPU)).items():
        stored, scales[name] = graph.quantise(value, activation_scale(example))
        graph.output(name, stored, scales[name].quantise(example))
    return graph.serialise(), scales


def _head_graph(
    network: Network, name: str, batch: Batch, states: torch.Tensor, scales: Mapping[str, Scale]
) -> bytes:
    task = network.tasks[name]
    if task.kind == "similar":
        return similar_graph(network, scales["word_vectors"])
    translator = Translator(network.head(name), {} if name == ARGUMENT_HEAD else scales)
    graph = translator.target
    outputs = translator.translate(_head_inputs(network, name, batch, states))
    if ARGUMENT_HEAD not in network.tasks:
        outputs.pop(PAIR_STATES, None)
    for output, (value, example) in outputs.items():
        graph.output(
            output, graph.node("Softmax", value) if task.gives_chances(output) else value, example
        )
    return graph.serialise()


@torch.no_grad()
def _head_inputs(network: Network, name: str, batch: Batch, states: torch.Tensor) -> TensorInputs:
    kind, inputs = network.tasks[name].kind, Inputs(batch.sentence_rows)
    if kind in ("roles", "arguments", "rolesets"):
        scores = network.read("predicate", states, inputs)["predicate"]
        likeliest = (scores[:, 0] - scores[:, 1]).argsort()[: 1 + len(batch) // 7]
        predicates = np.sort(likeliest.numpy())
        inputs = (
            candidate_inputs(predicates, [(0, 0)] * len(predicates))
            if kind == "rolesets"
            else pair_inputs(batch.sentence_rows, predicates)
        )
    if kind == "arguments":
        roles = network.read("srl", states, inputs)
        begin_verb = network.settings.labels["role"].index("B-V")
        inputs = RoleTags(roles["role"].softmax(1).numpy(), inputs, begin_verb).argument_inputs()
        states = roles[PAIR_STATES]
    return TensorInputs(inputs, _CPU, states=states)


def _write(folder: Path, manifest: Manifest, files: Mapping[str, bytes]) -> None:
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1))
