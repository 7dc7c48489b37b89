"""Brings what released bundles say about their networks to today's settings and names."""

from typing import Any

import msgspec

from polytag_training.experiments.variants import with_window
from polytag_training.network.settings import NetworkSettings

# Settings of earlier releases. Of these, only a window shaped a network that could be exported.
_RETIRED = ("frozen_layers", "sharing", "context", "window", "parse")
_ENCODER_NAMES = {"entries.0.": "entry.", "towers.0.": "convolutions."}


def migrate_settings(stored: dict[str, Any]) -> NetworkSettings:
    current = {key: value for key, value in stored.items() if key not in _RETIRED}
    settings = msgspec.convert(current, NetworkSettings)
    return (
        with_window(settings, stored["window"]) if stored.get("context") == "window" else settings
    )


def migrate_weight_name(name: str) -> str:
    for old, new in _ENCODER_NAMES.items():
        if name.startswith(old):
            return new + name.removeprefix(old)
    return name
