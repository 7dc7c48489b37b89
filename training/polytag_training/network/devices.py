"""Where and at what precision the network runs."""

import os

import numpy as np
import torch
from torch import Tensor

# oneDNN compiles a kernel for each shape of product that it meets, and by default keeps too few.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def on_device(array: np.ndarray, device: torch.device) -> Tensor:
    """It does not wait for a GPU to finish its earlier work, as `torch.tensor` would."""
    return torch.from_numpy(np.require(array, requirements="W")).to(device, non_blocking=True)


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def fast_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it, and float32 elsewhere."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))
