"""Lets the serving pipeline run a PyTorch network, to score it or to label text with it."""

import numpy as np
import torch

from polytag.bundle.manifest import FORMAT_VERSION, Head, Manifest
from polytag.indexes import Inputs
from polytag_training.network.devices import fast_precision
from polytag_training.network.network import Network


def describe(network: Network, name: str) -> Manifest:
    """A network's manifest, less its files."""
    settings = network.settings
    heads = {
        each.name: Head(
            str(each.task.kind),
            {x: settings.labels[x] for x in each.task.layers},
            reads=each.also_reads(network),
        )
        for each in network.tasks.values()
    }
    sentence_head = settings.heads.get("sentence")
    radius = network.encoder.radius + sum(sentence_head.dilations if sentence_head else ())
    return Manifest(FORMAT_VERSION, name, network.lexicon.featurizer.settings, radius, heads)


class LiveModel:
    def __init__(self, network: Network) -> None:
        self.network = network.eval()
        self.manifest = describe(network, "live")
        self.lexicon = network.lexicon

    @torch.no_grad()
    def run(self, network: str, inputs: Inputs) -> dict[str, np.ndarray]:
        with fast_precision(self.network.device):
            if network == "encoder":
                outputs = {"states": self.network.encode(inputs)}
            else:
                outputs = self.network.tape().run(network, inputs)
        return {
            name: each.float().cpu().numpy() if isinstance(each, torch.Tensor) else each
            for name, each in outputs.items()
        }
