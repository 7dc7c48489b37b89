"""A network on disk, with its settings, its lexicon and what is needed to go on training it."""

from pathlib import Path
from typing import Any

import msgspec
import torch

from polytag.bundle.lexicon import Lexicon
from polytag_training.errors import DataError
from polytag_training.files import atomic
from polytag_training.network.network import Network
from polytag_training.network.settings import NetworkSettings


def save_checkpoint(path: Path, network: Network, progress: dict[str, Any]) -> None:
    content = {
        "settings": msgspec.json.encode(network.settings),
        "lexicon": network.lexicon.files(),
        "weights": network.state_dict(),
        "progress": progress,
    }
    with atomic(path) as partial:
        torch.save(content, partial)


def read_checkpoint(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise DataError(f"{path} is missing; run `polytag-train train` to make it.")
    return torch.load(path, map_location="cpu", weights_only=True)


def load_checkpoint(path: Path) -> Network:
    content = read_checkpoint(path)
    settings = msgspec.json.decode(content["settings"], type=NetworkSettings)
    network = Network(settings, Lexicon.read(content["lexicon"].__getitem__))
    network.load_state_dict(content["weights"])
    return network.eval()
