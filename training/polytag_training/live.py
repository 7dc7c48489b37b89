"""Lets the serving pipeline run a PyTorch network, to score it or to label text with it."""

import numpy as np
import torch

from polytag.bundle import FORMAT_VERSION, Head, Manifest
from polytag.layout import Inputs
from polytag_training.devices import fast_precision
from polytag_training.network.network import Network


def describe(network: Network, name: str, *, served_only: bool = True) -> Manifest:
    """A network's manifest, less its files."""
    settings = network.settings
    heads = {
        task_name: Head(task.kind, {layer: settings.labels[layer] for layer in task.layers})
        for task_name, task in network.tasks.items()
        if (task.is_served or not served_only) and task.kind != "hint"
    }
    sentence_head = settings.heads.get("sentence")
    radius = network.encoder.radius + sum(sentence_head.dilations if sentence_head else ())
    return Manifest(FORMAT_VERSION, name, network.lexicon.featurizer.settings, radius, heads)


class LiveModel:
    def __init__(self, network: Network, *, served_only: bool = True) -> None:
        self.network = network.eval()
        self.manifest = describe(network, "live", served_only=served_only)
        self.lexicon = network.lexicon

    @torch.no_grad()
    def run(self, network: str, inputs: Inputs) -> dict[str, np.ndarray]:
        with fast_precision(self.network.device):
            if network == "encoder":
                return {"states": self.network.encode(inputs).float().cpu().numpy()}
            states = torch.from_numpy(inputs["states"]).to(self.network.device)
            outputs = self.network.read(network, states, inputs)
        for name in filter(self.network.tasks[network].gives_chances, outputs):
            outputs[name] = outputs[name].float().softmax(1)
        return {name: each.float().cpu().numpy() for name, each in outputs.items()}
