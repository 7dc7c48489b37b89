"""Static int8 quantisation. Scales are fixed at export, so no input affects another's result."""

from typing import NamedTuple

import numpy as np

# Weights take seven bits: without VNNI, x86 adds pairs of products in 16 bits, and eight overflow.
LARGEST_WEIGHT = 63

_BLOCK = 64


class Scale(NamedTuple):
    """value = (byte - zero) * step"""

    step: float
    zero: int

    def quantise(self, values: np.ndarray) -> np.ndarray:
        return (np.rint(values / self.step) + self.zero).clip(0, 255).astype(np.uint8)

    def restore(self, stored: np.ndarray) -> np.ndarray:
        return (stored.astype(np.float32) - self.zero) * np.float32(self.step)


def span_scale(low: float, high: float) -> Scale:
    low, high = min(low, 0.0), max(high, 1e-6)
    step = float(np.float32((high - low) / 255))
    return Scale(step, round(-low / step))


def activation_scale(sample: np.ndarray) -> Scale:
    """Of several ranges that clip the rarest values, the one that loses least on the sample."""
    values = sample.ravel()[:: max(1, sample.size // 1_000_000) | 1]
    low, high = float(values.min()), float(values.max())
    shares = (1.1, 0.9, 0.75, 0.6, 0.45)
    scales = [span_scale(low * down, high * up) for down in shares for up in shares]
    return min(
        set(scales), key=lambda s: (np.square(s.restore(s.quantise(values)) - values).sum(), s)
    )


def quantise_weights(weights: np.ndarray, sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(inputs, outputs) weights -> int8 weights and a step for each output.

    Inputs are rounded one at a time, and each one's error is taken up by those still to come, as
    far as the sample of input rows shows that they move together (Frantar et al., 2023).
    """
    steps = np.maximum(np.abs(weights).max(0), 1e-8) / LARGEST_WEIGHT
    moments = (sample.T @ sample).astype(np.float64)
    moments += np.eye(len(moments)) * (0.01 * np.diag(moments).mean() + 1e-8)
    factor = np.linalg.cholesky(np.linalg.inv(moments)).T
    remaining = weights / steps.astype(np.float64)
    rounded = np.empty(weights.shape, np.int8)
    shares, errors = factor / np.diag(factor)[:, None], np.empty_like(remaining)
    for start in range(0, len(weights), _BLOCK):
        block = slice(start, start + _BLOCK)
        remaining[block] -= shares[:start, block].T @ errors[:start]
        for i, row in enumerate(remaining[block], start):
            row -= shares[start:i, i] @ errors[start:i]
            rounded[i] = np.rint(row).clip(-LARGEST_WEIGHT, LARGEST_WEIGHT)
            errors[i] = row - rounded[i]
    return rounded, steps.astype(np.float32)
